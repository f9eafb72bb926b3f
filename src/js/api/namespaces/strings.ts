import type { Value } from '../../graph/dispatch/bind.js';
import type { NameOption, Naming, Operand, Result } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { changeCase } from '../../lib/text/case.js';
import * as regex from '../../lib/text/regex.js';
import { compose, invoke } from '../calling/invoke.js';
import { flag, integer, listOf, operand } from '../calling/operands.js';

/** A pattern that is given as text is checked at once, even in a graph. */
function patternOf(pattern: unknown): Value {
  if (typeof pattern === 'string') regex.compile(pattern);
  return operand(pattern, 'string');
}

/** Lower case. Only ASCII letters change, unless the encoding is `'utf-8'`. */
export const lower: <X extends Operand>(
  input: X,
  options?: NameOption & { encoding?: '' | 'utf-8' },
) => Result<X, 'string'> = (...args) =>
  compose('strings.lower', 'input; encoding', args, (input: unknown, { encoding = '' }: { encoding?: string }) =>
    changeCase(operand(input, 'string'), 'lower', encoding),
  );

/** Joins the strings at each position of tensors that have one shape, or are scalars. */
export const join: <const Xs extends readonly Operand[]>(
  tensors: Xs,
  separator?: string | (NameOption & { separator?: string }),
) => Result<Xs[number], 'string'> = (...args) =>
  invoke('strings.join', 'tensors; separator', args, (tensors: unknown, { separator }: { separator?: string }) =>
    ops.stringsJoin(listOf('tensors', tensors), { separator }),
  );

/** Replaces each match of a pattern in RE2's syntax, or only the first. `\1` in the rewrite stands for the first group. */
export const regexReplace: <X extends Operand>(
  input: X,
  pattern: string,
  rewrite: string,
  options?: NameOption & { replaceGlobal?: boolean },
) => Result<X, 'string'> = (...args) =>
  compose(
    'strings.regexReplace',
    'input pattern rewrite; replaceGlobal',
    args,
    (input: unknown, pattern: unknown, rewrite: unknown, { replaceGlobal = true }: { replaceGlobal?: boolean }) =>
      regex.regexReplace(
        operand(input, 'string'),
        patternOf(pattern),
        operand(rewrite, 'string'),
        flag('replaceGlobal', replaceGlobal),
      ),
  );

/** TensorFlow's hash of each string, modulo `numBuckets`, as int64. */
export const toHashBucketFast: <X extends Operand>(
  input: X,
  numBuckets: number | bigint,
  options?: Naming,
) => Result<X, 'int64'> = (...args) =>
  compose('strings.toHashBucketFast', 'input numBuckets', args, (input: unknown, buckets: unknown) =>
    ops.stringsToHashBucketFast(operand(input, 'string'), { buckets: integer('numBuckets', buckets, 1) }),
  );

/** Whether each whole string matches a pattern in RE2's syntax. */
export const regexFullMatch: <X extends Operand>(input: X, pattern: string, options?: Naming) => Result<X, 'bool'> = (
  ...args
) =>
  compose('strings.regexFullMatch', 'input pattern', args, (input: unknown, pattern: unknown) =>
    regex.regexFullMatch(operand(input, 'string'), patternOf(pattern)),
  );

export {
  asString,
  length,
  reduceJoin,
  strip,
  substr,
  toHashBucketStrong,
  toNumber,
  unsortedSegmentJoin,
  upper,
} from '../text/parts.js';
export { unicodeDecode, unicodeEncode, unicodeScript, unicodeTranscode } from '../text/unicode.js';
