export type { ProgressListener, SourceOptions } from '../formats/sources/options.js';
export type { ModelSource } from '../formats/sources/source.js';
export type { LoadOptions } from './frontend.js';
export { importGraphDef, supportedOps } from './frontends/tensorflow/import-graph.js';
export { loadModel } from './load-model.js';
export { Model, type ModelInputs, type ModelRunOptions } from './model.js';
export type { ModelMetadata, ModelPort, ModelSignature } from './program.js';
