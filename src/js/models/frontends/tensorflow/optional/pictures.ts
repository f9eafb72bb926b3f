import { cropPicture, decodePicture, jpegShape } from '../../../../formats/io/pictures.js';
import type { Value } from '../../../../graph/dispatch/bind.js';
import type { Attrs, Converter, Converters } from '../converters/converter.js';

/** A truncated file is refused, whatever `try_recover_truncated` says. */
const jpeg = ([contents]: Value[], attrs: Attrs): Value =>
  decodePicture(contents, {
    channels: attrs.int('channels'),
    dtype: 'uint8',
    ratio: attrs.int('ratio'),
    isFancy: attrs.bool('fancy_upscaling'),
    isFast: attrs.text('dct_method') !== 'INTEGER_ACCURATE',
  });

const anyDepth: Converter = ([contents], attrs) =>
  decodePicture(contents, { channels: attrs.int('channels'), dtype: attrs.dtype('dtype') });

export const converters = (): Converters => ({
  DecodeJpeg: jpeg,
  DecodeAndCropJpeg: (inputs, attrs) => cropPicture(jpeg(inputs, attrs), inputs[1]),
  ExtractJpegShape: ([contents], attrs) => jpegShape(contents, attrs.dtype('output_type')),
  DecodePng: anyDepth,
  DecodeImage: anyDepth,
});
