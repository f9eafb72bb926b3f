export { type ReadNpyOptions, readNpy, writeNpy } from './npy.js';
export { type ReadNpzOptions, readNpz, type WriteNpzOptions, writeNpz } from './npz.js';
export { readSafetensors, type SafetensorsFile, writeSafetensors } from './safetensors.js';
export type { NamedTensors } from './tensors.js';
