import type { Converters } from './converter.js';

export const creationConverters = (): Converters => ({});
