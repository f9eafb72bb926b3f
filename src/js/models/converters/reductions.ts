import type { Converters } from './converter.js';

export const reductionsConverters = (): Converters => ({});
