import type { Converters } from './converter.js';

export const layersConverters = (): Converters => ({});
