export {
  type ComparedLayer,
  type ComparedOutput,
  type CompareModelsOptions,
  type ComparisonInputs,
  compareModels,
  type ModelComparison,
} from './models/compare-models.js';
export { type ConvertModelOptions, convertModel } from './models/convert-model.js';
export * from './weights/index.js';
