import type { Converters } from './converter.js';

export const sparseConverters = (): Converters => ({});
