// Measuring, cutting, joining and converting strings.

import type { Integer, Integers, NameOption, Naming, Operand, Result } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { changeCase } from '../../lib/text/case.js';
import * as digits from '../../lib/text/digits.js';
import * as parts from '../../lib/text/parts.js';
import type { DTypeLike } from '../../runtime/data-type.js';
import { compose } from '../calling/invoke.js';
import { choice, dtypeOr, flag, indexOperand, integer, operand, text } from '../calling/operands.js';

/** The option of a function that counts through strings. */
export interface UnitOptions extends NameOption {
  /** What is counted, `'BYTE'` by default. */
  unit?: 'BYTE' | 'UTF8_CHAR';
}

/** Upper case. Only ASCII letters change, unless the encoding is `'utf-8'`. */
export const upper: <X extends Operand>(
  input: X,
  options?: NameOption & { encoding?: '' | 'utf-8' },
) => Result<X, 'string'> = (...args) =>
  compose('strings.upper', 'input; encoding', args, (input: unknown, { encoding = '' }: { encoding?: string }) =>
    changeCase(operand(input, 'string'), 'upper', encoding),
  );

/** The bytes, or the characters, of each string. */
export const length: <X extends Operand>(input: X, options?: UnitOptions) => Result<X, 'int32'> = (...args) =>
  compose('strings.length', 'input; unit', args, (input: unknown, { unit = 'BYTE' }: UnitOptions) =>
    parts.stringLength(operand(input, 'string'), choice('unit', unit, parts.UNITS)),
  );

/** Takes ASCII white space off both ends of each string. */
export const strip: <X extends Operand>(input: X, options?: Naming) => Result<X, 'string'> = (...args) =>
  compose('strings.strip', 'input', args, (input: unknown) => parts.strip(operand(input, 'string')));

/**
 * Up to `len` bytes or characters of each string, from `pos`, which counts from the end if it is negative.
 * @example tf.strings.substr(['añil'], 0, 2, { unit: 'UTF8_CHAR' }) // ['añ']
 */
export const substr: <X extends Operand>(
  input: X,
  pos: Operand,
  len: Operand,
  options?: UnitOptions,
) => Result<X, 'string'> = (...args) =>
  compose(
    'strings.substr',
    'input pos len; unit',
    args,
    (input: unknown, pos: unknown, len: unknown, { unit = 'BYTE' }: UnitOptions) =>
      parts.substr(operand(input, 'string'), indexOperand(pos), indexOperand(len), choice('unit', unit, parts.UNITS)),
  );

/** Options of `strings.reduceJoin`. */
export interface JoinOptions extends NameOption {
  /** The axes to join along, the one that changes fastest first. The default is all of them, from the last. */
  axis?: Integers | null;
  /** Keeps those axes, with a size of 1. */
  keepdims?: boolean;
  /** What goes between the strings, nothing by default. */
  separator?: string;
}

/** Joins strings along axes. */
export const reduceJoin: <X extends Operand>(inputs: X, axis?: Integers | JoinOptions | null) => Result<X, 'string'> = (
  ...args
) =>
  compose(
    'strings.reduceJoin',
    'inputs; axis keepdims separator',
    args,
    (inputs: unknown, { axis, keepdims, separator = '' }: JoinOptions) => {
      const x = operand(inputs, 'string');
      const axes = axis === undefined ? ops.range(ops.subtract(ops.rank(x), 1), -1, -1) : indexOperand(axis);
      return parts.reduceJoin(x, axes, text('separator', separator), flag('keepdims', keepdims));
    },
  );

/** Joins the rows of `inputs` that have the same id, into `numSegments` rows. */
export const unsortedSegmentJoin: <X extends Operand>(
  inputs: X,
  segmentIds: Operand,
  numSegments: Integer,
  options?: NameOption & { separator?: string },
) => Result<X, 'string'> = (...args) =>
  compose(
    'strings.unsortedSegmentJoin',
    'inputs segmentIds numSegments; separator',
    args,
    (inputs: unknown, ids: unknown, count: unknown, { separator = '' }: JoinOptions) =>
      parts.unsortedSegmentJoin(
        operand(inputs, 'string'),
        indexOperand(ids),
        indexOperand(count),
        text('separator', separator),
      ),
  );

/** Reads each string as a number. `outType` is float32 by default, or a float or an integer of 32 or 64 bits. */
export const toNumber: <X extends Operand>(
  input: X,
  outType?: DTypeLike | (NameOption & { outType?: DTypeLike }),
) => Result<X> = (...args) =>
  compose('strings.toNumber', 'input; outType', args, (input: unknown, { outType }: { outType?: DTypeLike }) =>
    digits.toNumber(operand(input, 'string'), dtypeOr(outType, 'float32')),
  );

/** Writes each number as C's printf does. */
export const asString: <X extends Operand>(
  input: X,
  options?: NameOption & digits.NumberFormat,
) => Result<X, 'string'> = (...args) =>
  compose(
    'strings.asString',
    'input; precision scientific shortest width fill',
    args,
    (input: unknown, format: digits.NumberFormat) =>
      digits.asString(operand(input), {
        precision: integer('precision', format.precision ?? -1),
        scientific: flag('scientific', format.scientific),
        shortest: flag('shortest', format.shortest),
        width: integer('width', format.width ?? -1),
        fill: text('fill', format.fill ?? ''),
      }),
  );

/** The SipHash of each string under `key`, which is two integers, modulo `numBuckets`, as int64. */
export const toHashBucketStrong: <X extends Operand>(
  input: X,
  numBuckets: number,
  key: readonly (number | bigint)[],
  options?: Naming,
) => Result<X, 'int64'> = (...args) =>
  compose(
    'strings.toHashBucketStrong',
    'input numBuckets key',
    args,
    (input: unknown, buckets: unknown, key: unknown) =>
      parts.toHashBucket(operand(input, 'string'), BigInt(integer('numBuckets', buckets, 1)), operand(key, 'uint64')),
  );
