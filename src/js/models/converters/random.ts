import type { Converters } from './converter.js';

export const randomConverters = (): Converters => ({});
