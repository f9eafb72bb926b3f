export {
  type ComparedLayer,
  type CompareModelsOptions,
  type ComparisonInputs,
  compareModels,
  type ModelComparison,
} from './models/compare-models.js';
export { type ConvertModelOptions, convertModel } from './models/convert-model.js';
export type { KeptLayer, ModelConversion } from './models/model-report.js';
export type { ComparedOutput } from './models/output-errors.js';
export type { SamplePort } from './models/samples/made-up.js';
export type { PictureInput, PixelRange } from './models/samples/pictures.js';
export type { SampleReport } from './models/samples/samples.js';
export type { Calibration, Measuring } from './models/shrink-program.js';
export * from './weights/index.js';
