import { compose } from '../../api/calling/invoke.js';
import { choice, dtypeOr, flag, indexOperand, integer, operand, tensorOrConstant } from '../../api/calling/operands.js';
import type { Value } from '../../graph/dispatch/bind.js';
import type { Integer, NameOption, Naming, Operand, Result } from '../../graph/operand-types.js';
import * as binary from '../../lib/text/binary.js';
import { release } from '../../runtime/core/cells.js';
import type { DTypeLike } from '../../runtime/data-type.js';
import { typeOfArray } from '../../runtime/values/arrays.js';
import { storeStrings } from '../../runtime/values/strings.js';
import { decodePicture, jpegShape } from './pictures.js';

/** As in a feed, bytes stand for one string. */
export function stringOperand(value: unknown): Value {
  if (typeOfArray(value)?.name !== 'uint8') return operand(value, 'string');
  const stored = storeStrings('', [value as Uint8Array], []);
  try {
    return tensorOrConstant(stored, stored.shape);
  } finally {
    release(stored.cell);
  }
}

/** Options of the decoders of pictures. */
export interface DecodeImageOptions extends NameOption {
  /** 1 for grey, 3 for RGB or 4 for RGBA. The default, 0, is the file's own. */
  channels?: number | null;
  /** uint8 by default; uint16; or float32, from 0 to 1. */
  dtype?: DTypeLike;
}

/** Gives `[height, width, channels]` from a string or the bytes of a file, of up to 2^26 pixels. */
export type PictureDecoder<Options> = <X extends Operand>(contents: X, channels?: number | Options) => Result<X>;

const decodeAny = (contents: unknown, { channels, dtype }: DecodeImageOptions): Value =>
  decodePicture(stringOperand(contents), {
    channels: integer('channels', channels ?? 0),
    dtype: dtypeOr(dtype, 'uint8'),
  });

/**
 * Decodes a JPEG or a PNG. `expandAnimations` has no effect, as neither is animated.
 * @example tf.io.decodeImage(await readFile('cat.jpg'), { channels: 3 })
 */
export const decodeImage: PictureDecoder<DecodeImageOptions & { expandAnimations?: boolean }> = (...args) =>
  compose('io.decodeImage', 'contents; channels dtype; expandAnimations', args, decodeAny);

/** Decodes a PNG. */
export const decodePng: PictureDecoder<DecodeImageOptions> = (...args) =>
  compose('io.decodePng', 'contents; channels dtype', args, decodeAny);

/** Options of `io.decodeJpeg`. */
export interface DecodeJpegOptions extends Omit<DecodeImageOptions, 'dtype'> {
  /** Makes the picture 2, 4 or 8 times smaller. */
  ratio?: number;
  /** Interpolates colour that is stored at half the size, which is the default. */
  fancyUpscaling?: boolean;
  /** Which of libjpeg's transforms to come closest to. The default is the fast one, as in TensorFlow. */
  dctMethod?: '' | 'INTEGER_FAST' | 'INTEGER_ACCURATE';
}

/** Decodes a JPEG, as uint8. */
export const decodeJpeg: PictureDecoder<DecodeJpegOptions> = (...args) =>
  compose(
    'io.decodeJpeg',
    'contents; channels ratio fancyUpscaling; dctMethod',
    args,
    (contents: unknown, { channels, ratio = 1, fancyUpscaling = true, dctMethod = '' }: DecodeJpegOptions) =>
      decodePicture(stringOperand(contents), {
        channels: integer('channels', channels ?? 0),
        dtype: 'uint8',
        ratio: integer('ratio', ratio),
        isFancy: flag('fancyUpscaling', fancyUpscaling),
        isFast: choice('dctMethod', dctMethod, ['', 'INTEGER_FAST', 'INTEGER_ACCURATE']) !== 'INTEGER_ACCURATE',
      }),
  );

/** The height, width and channels of a JPEG, from its header alone. `outputType` is int32 by default. */
export const extractJpegShape: <X extends Operand>(
  contents: X,
  options?: NameOption & { outputType?: DTypeLike },
) => Result<X> = (...args) =>
  compose(
    'io.extractJpegShape',
    'contents; outputType',
    args,
    (contents: unknown, { outputType }: { outputType?: DTypeLike }) =>
      jpegShape(stringOperand(contents), dtypeOr(outputType, 'int32')),
  );

/** Decodes web-safe base64, which has `-` and `_` in place of `+` and `/`, with or without padding. */
export const decodeBase64: <X extends Operand>(input: X, options?: Naming) => Result<X, 'string'> = (...args) =>
  compose('io.decodeBase64', 'input', args, (input: unknown) => binary.decodeBase64(stringOperand(input)));

/** Encodes as web-safe base64. With `pad`, `=` fills each string to a multiple of four. */
export const encodeBase64: <X extends Operand>(
  input: X,
  options?: NameOption & { pad?: boolean },
) => Result<X, 'string'> = (...args) =>
  compose('io.encodeBase64', 'input; pad', args, (input: unknown, { pad }: { pad?: boolean }) =>
    binary.encodeBase64(stringOperand(input), flag('pad', pad)),
  );

/** Options of `io.decodeRaw`. */
export interface DecodeRawOptions extends NameOption {
  /** True by default. */
  littleEndian?: boolean;
  /** Cuts each string to this many bytes, or pads it with zeros. Without it, they must have one length. */
  fixedLength?: Integer | null;
}

/** Reads the bytes of each string as numbers of `outType`, along a new last axis. */
export const decodeRaw: <X extends Operand>(
  inputBytes: X,
  outType: DTypeLike,
  options?: DecodeRawOptions,
) => Result<X> = (...args) =>
  compose(
    'io.decodeRaw',
    'inputBytes outType; littleEndian fixedLength',
    args,
    (input: unknown, outType: unknown, { littleEndian = true, fixedLength }: DecodeRawOptions) =>
      binary.decodeRaw(
        stringOperand(input),
        dtypeOr(outType, 'uint8'),
        flag('littleEndian', littleEndian),
        fixedLength === undefined ? undefined : indexOperand(fixedLength),
      ),
  );
