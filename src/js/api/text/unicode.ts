import type { Value } from '../../graph/dispatch/bind.js';
import type { NameOption, Naming, Operand, Result } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { countUpTo } from '../../lib/scalars.js';
import { OUTPUT_ENCODINGS, type OutputEncoding } from '../../lib/text/encodings.js';
import * as scripts from '../../lib/text/scripts.js';
import * as unicode from '../../lib/text/unicode.js';
import { compose } from '../calling/invoke.js';
import { choice, flag, indexOperand, integer, operand, rankOf, text } from '../calling/operands.js';

/** Rows of unequal lengths. Row `i` is the values from `rowSplits[i]` up to `rowSplits[i + 1]`. */
export interface RaggedValue<T = Operand> {
  /** All the rows, one after another. */
  values: T;
  /** Rises from 0 to the number of values. */
  rowSplits: T;
}

/** What becomes of a malformed character. */
export interface UnicodeOptions extends NameOption {
  /** It is replaced by default. `'ignore'` drops it, and `'strict'` refuses the call. */
  errors?: 'replace' | 'ignore' | 'strict';
  /** U+FFFD by default. */
  replacementChar?: number;
  /** In decoding, replaces or drops the codes below 32 too. */
  replaceControlCharacters?: boolean;
}

const REPAIR = 'errors replacementChar replaceControlCharacters';

const repairOf = ({
  errors = 'replace',
  replacementChar = 0xfffd,
  replaceControlCharacters,
}: UnicodeOptions): unicode.Repair => ({
  errors: choice('errors', errors, unicode.ERROR_POLICIES),
  replacement: integer('replacementChar', replacementChar),
  replacesControls: flag('replaceControlCharacters', replaceControlCharacters),
});

/** The int32 code points of one string; or for a vector of strings, a ragged value with a row for each. */
export const unicodeDecode: <X extends Operand>(
  input: X,
  inputEncoding: string,
  options?: UnicodeOptions,
) => X extends string
  ? Result<X, 'int32'>
  : X extends readonly unknown[]
    ? RaggedValue<Result<X>>
    : Result<X, 'int32'> | RaggedValue<Result<X>> = (...args) =>
  compose(
    'strings.unicodeDecode',
    `input inputEncoding; ${REPAIR}`,
    args,
    (input: unknown, encoding: unknown, options: UnicodeOptions) => {
      const x = operand(input, 'string');
      const [rowSplits, values] = unicode.unicodeDecode(x, text('inputEncoding', encoding), repairOf(options));
      return rankOf('input', x, 0, 1) === 0 ? values : { values, rowSplits };
    },
  );

function encode(input: unknown, outputEncoding: unknown, options: UnicodeOptions): Value {
  const encodeRows = (codes: Value, splits: Value): Value =>
    unicode.unicodeEncode(codes, splits, choice('outputEncoding', outputEncoding, OUTPUT_ENCODINGS), repairOf(options));
  const { values, rowSplits } = (input ?? {}) as Partial<RaggedValue>;
  if (rowSplits !== undefined) return encodeRows(operand(values, 'int32'), indexOperand(rowSplits));
  const codes = operand(input, 'int32');
  const [rows, width] = ops.split(ops.shape(codes), 0, [-1, 1], { count: 2 });
  const splits = ops.multiply(countUpTo(ops.add(ops.reduceProd(rows), 1)), width);
  return ops.reshape(encodeRows(ops.reshape(codes, [-1]), splits), rows);
}

/** A string from the code points along the last axis, or from each row of a ragged value. */
export const unicodeEncode: <X extends Operand>(
  input: X | RaggedValue<X>,
  outputEncoding: OutputEncoding,
  options?: Omit<UnicodeOptions, 'replaceControlCharacters'>,
) => Result<X, 'string'> = (...args) =>
  compose('strings.unicodeEncode', 'input outputEncoding; errors replacementChar', args, encode);

/** Each string in another encoding. From UTF-8 to UTF-8, it mends what is malformed. */
export const unicodeTranscode: <X extends Operand>(
  input: X,
  inputEncoding: string,
  outputEncoding: OutputEncoding,
  options?: UnicodeOptions,
) => Result<X, 'string'> = (...args) =>
  compose(
    'strings.unicodeTranscode',
    `input inputEncoding outputEncoding; ${REPAIR}`,
    args,
    (input: unknown, from: unknown, to: unknown, options: UnicodeOptions) =>
      unicode.unicodeTranscode(
        operand(input, 'string'),
        text('inputEncoding', from),
        choice('outputEncoding', to, OUTPUT_ENCODINGS),
        repairOf(options),
      ),
  );

/** ICU's number for the writing system of each code point, such as 25 for Latin. */
export const unicodeScript: <X extends Operand>(input: X, options?: Naming) => Result<X, 'int32'> = (...args) =>
  compose('strings.unicodeScript', 'input', args, (input: unknown) => scripts.unicodeScript(operand(input, 'int32')));
