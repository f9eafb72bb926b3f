export {
  type ComparedLayer,
  type ComparedOutput,
  type CompareModelsOptions,
  type ComparisonInputs,
  compareModels,
  type ModelComparison,
} from './compare-models.js';
export { type ConvertModelOptions, convertModel } from './convert-model.js';
