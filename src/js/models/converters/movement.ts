import type { Converters } from './converter.js';

export const movementConverters = (): Converters => ({});
