import type { Converters } from './converter.js';

export const elementwiseConverters = (): Converters => ({});
