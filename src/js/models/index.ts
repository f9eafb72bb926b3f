export type { ProgressListener, SourceOptions } from '../formats/sources/options.js';
export type { ModelSource } from '../formats/sources/source.js';
export { importGraphDef, supportedOps } from './frontends/tensorflow/import-graph.js';
export type { ModelPort, ModelSignature } from './frontends/tensorflow/signatures.js';
export { loadModel } from './load-model.js';
export { Model, type ModelInputs, type ModelRunOptions } from './model.js';
export type { LoadOptions } from './read-model.js';
