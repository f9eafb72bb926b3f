export type { DecodeImageOptions, DecodeJpegOptions, DecodeRawOptions, PictureDecoder } from './io/decoding.js';
export type { ExampleParser } from './io/features.js';
export * as io from './io/namespace.js';
export { type ReadNpyOptions, readNpy, writeNpy } from './npy/npy.js';
export { type ReadNpzOptions, readNpz, type WriteNpzOptions, writeNpz } from './npy/npz.js';
export type { Selection } from './patterns.js';
export {
  type NamedWeights,
  type QuantizedFile,
  readQuantized,
  readSafetensors,
  type SafetensorsFile,
  writeSafetensors,
} from './safetensors/safetensors.js';
export type { NamedTensors } from './tensors.js';
