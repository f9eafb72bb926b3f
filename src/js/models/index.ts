export { importGraphDef, supportedOps } from './import-graph.js';
export { loadModel } from './load-model.js';
export { Model, type ModelInputs, type ModelRunOptions } from './model.js';
export type { LoadOptions } from './read-model.js';
export type { ModelPort, ModelSignature } from './signatures.js';
export type { ProgressListener } from './sources/loader.js';
export type { ModelSource } from './sources/source.js';
