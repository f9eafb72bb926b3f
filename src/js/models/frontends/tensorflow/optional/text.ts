// Unicode, parts of strings, numbers as text, and bytes.

import type { Value } from '../../../../graph/dispatch/bind.js';
import { inDType } from '../../../../lib/scalars.js';
import { decodeBase64, decodeRaw, encodeBase64 } from '../../../../lib/text/binary.js';
import { changeCase } from '../../../../lib/text/case.js';
import { asString, toNumber } from '../../../../lib/text/digits.js';
import { OUTPUT_ENCODINGS } from '../../../../lib/text/encodings.js';
import {
  reduceJoin,
  stringLength,
  strip,
  substr,
  toHashBucket,
  UNITS,
  unsortedSegmentJoin,
} from '../../../../lib/text/parts.js';
import { unicodeScript } from '../../../../lib/text/scripts.js';
import {
  ERROR_POLICIES,
  type Repair,
  unicodeDecode,
  unicodeEncode,
  unicodeTranscode,
} from '../../../../lib/text/unicode.js';
import type { Attrs, Converters } from '../converters/converter.js';

const repairOf = (attrs: Attrs): Repair => ({
  errors: attrs.oneOf('errors', ERROR_POLICIES),
  replacement: attrs.int('replacement_char'),
  replacesControls: attrs.has('replace_control_characters') && attrs.bool('replace_control_characters'),
});

function decode([x]: Value[], attrs: Attrs): Value[] {
  const [splits, ...rest] = unicodeDecode(x, attrs.text('input_encoding'), repairOf(attrs));
  return [inDType(splits, attrs.dtype('Tsplits')), ...rest];
}

export const converters = (): Converters => ({
  AsString: ([x], attrs) =>
    asString(x, {
      precision: attrs.int('precision'),
      scientific: attrs.bool('scientific'),
      shortest: attrs.bool('shortest'),
      width: attrs.int('width'),
      fill: attrs.text('fill'),
    }),
  StringToNumber: ([x], attrs) => toNumber(x, attrs.dtype('out_type')),
  StringLower: ([x], attrs) => changeCase(x, 'lower', attrs.text('encoding')),
  StringUpper: ([x], attrs) => changeCase(x, 'upper', attrs.text('encoding')),
  StringLength: ([x], attrs) => stringLength(x, attrs.oneOf('unit', UNITS)),
  StringStrip: ([x]) => strip(x),
  Substr: ([x, position, length], attrs) => substr(x, position, length, attrs.oneOf('unit', UNITS)),
  ReduceJoin: ([x, axes], attrs) => reduceJoin(x, axes, attrs.text('separator'), attrs.bool('keep_dims')),
  UnsortedSegmentJoin: ([x, ids, count], attrs) => unsortedSegmentJoin(x, ids, count, attrs.text('separator')),
  StringToHashBucket: ([x], attrs) => toHashBucket(x, attrs.bigint('num_buckets')),
  StringToHashBucketStrong: ([x], attrs) =>
    toHashBucket(x, attrs.bigint('num_buckets'), BigUint64Array.from(attrs.bigints('key'))),
  UnicodeDecode: (inputs, attrs) => decode(inputs, attrs).slice(0, 2),
  UnicodeDecodeWithOffsets: decode,
  UnicodeEncode: ([codes, splits], attrs) =>
    unicodeEncode(codes, splits, attrs.oneOf('output_encoding', OUTPUT_ENCODINGS), repairOf(attrs)),
  UnicodeTranscode: ([x], attrs) =>
    unicodeTranscode(
      x,
      attrs.text('input_encoding'),
      attrs.oneOf('output_encoding', OUTPUT_ENCODINGS),
      repairOf(attrs),
    ),
  UnicodeScript: ([codes]) => unicodeScript(codes),
  DecodeBase64: ([x]) => decodeBase64(x),
  EncodeBase64: ([x], attrs) => encodeBase64(x, attrs.bool('pad')),
  DecodeRaw: ([x], attrs) => decodeRaw(x, attrs.dtype('out_type'), attrs.bool('little_endian')),
  DecodePaddedRaw: ([x, length], attrs) => decodeRaw(x, attrs.dtype('out_type'), attrs.bool('little_endian'), length),
});
