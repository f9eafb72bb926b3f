import type { Converters } from './converter.js';

export const matricesConverters = (): Converters => ({});
