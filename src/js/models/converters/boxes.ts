import type { Converters } from './converter.js';

export const boxesConverters = (): Converters => ({});
