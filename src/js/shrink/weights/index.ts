export { type ComparedTensor, compareWeights, type WeightsComparison } from './compare.js';
export type { WeightsOptions, WeightsWarning } from './context.js';
export { type Conversion, type ConvertedTensor, convertWeights } from './convert.js';
export type { ReadableFile, WeightsSource } from './input/source.js';
export { type InspectedTensor, inspectWeights, type WeightsContents } from './inspect.js';
export type { ConvertOptions } from './options.js';
export type { WritableFile } from './output/writable-file.js';
