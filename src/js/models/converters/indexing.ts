import type { Converters } from './converter.js';

export const indexingConverters = (): Converters => ({});
