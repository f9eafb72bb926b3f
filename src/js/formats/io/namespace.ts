// Python's `tf.io`: the functions that decode strings.
export {
  decodeBase64,
  decodeImage,
  decodeJpeg,
  decodePng,
  decodeRaw,
  encodeBase64,
  extractJpegShape,
} from './decoding.js';
export { FixedLenFeature, parseExample, parseSingleExample, VarLenFeature } from './features.js';
