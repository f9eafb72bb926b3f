export {
  adjustBrightness,
  adjustContrast,
  adjustHue,
  adjustSaturation,
  hsvToRgb,
  rgbToHsv,
} from '../image/adjustments.js';
export {
  combinedNonMaxSuppression,
  cropAndResize,
  nonMaxSuppression,
  nonMaxSuppressionOverlaps,
  nonMaxSuppressionWithScores,
} from '../image/boxes.js';
export { convertImageDtype, perImageStandardization, rgbToGrayscale } from '../image/color.js';
export {
  centralCrop,
  cropToBoundingBox,
  flipLeftRight,
  flipUpDown,
  padToBoundingBox,
  resize,
  resizeWithCropOrPad,
  resizeWithPad,
} from '../image/geometry.js';
export { fromPixels, toPixels } from '../image/pixels.js';
export { extractPatches } from '../nn/morphology.js';
