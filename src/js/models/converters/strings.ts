import type { Converters } from './converter.js';

export const stringsConverters = (): Converters => ({});
