export * from '../weights/index.js';
export { type ReadNpyOptions, readNpy, writeNpy } from './npy.js';
export { type ReadNpzOptions, readNpz, type WriteNpzOptions, writeNpz } from './npz.js';
export type { Selection } from './patterns.js';
export {
  type NamedWeights,
  type QuantizedFile,
  readQuantized,
  readSafetensors,
  type SafetensorsFile,
  writeSafetensors,
} from './safetensors.js';
export type { NamedTensors } from './tensors.js';
