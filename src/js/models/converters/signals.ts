import type { Converters } from './converter.js';

export const signalsConverters = (): Converters => ({});
