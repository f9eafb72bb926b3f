// The text files from which TensorFlow fills a table: an entry on each line, in bytes that need not be UTF-8.

import type { Fail } from '../../../../formats/failure.js';
import { checkLimit, MOST_FIELDS } from '../../../../formats/limits.js';
import type { TensorDef } from '../../../../formats/tensor-def.js';
import type { DType } from '../../../../runtime/data-type.js';
import { describe } from '../../../../runtime/errors.js';
import { decodeText } from '../../../../runtime/text.js';

/** In place of a column's index. */
const WHOLE_LINE = -2;
const LINE_NUMBER = -1;
const NEWLINE = 10;
const CARRIAGE_RETURN = 13;

export interface Column {
  readonly index: number;
  readonly dtype: DType;
  /** The byte between columns. */
  readonly delimiter: number;
  /** The number of the first line. */
  readonly offset: number;
}

/** Up to `most` parts. */
function split(bytes: Uint8Array, separator: number, most: number): Uint8Array[] {
  const parts: Uint8Array[] = [];
  for (let start = 0; start <= bytes.length && parts.length < most; ) {
    const found = bytes.indexOf(separator, start);
    const end = found < 0 ? bytes.length : found;
    parts.push(bytes.subarray(start, end));
    start = end + 1;
  }
  return parts;
}

/** The first `count` lines, or all of them if that is -1. */
export function readLines(bytes: Uint8Array, count: number, fail: Fail): Uint8Array[] {
  const text = bytes.includes(CARRIAGE_RETURN) ? bytes.filter((byte) => byte !== CARRIAGE_RETURN) : bytes;
  const lines = split(text, NEWLINE, Math.min(count < 0 ? Number.POSITIVE_INFINITY : count + 1, MOST_FIELDS + 1));
  checkLimit(lines.length, MOST_FIELDS, 'lines', fail);
  if (lines.at(-1)?.length === 0 || (count >= 0 && lines.length > count)) lines.pop();
  if (lines.length < count) fail(`it has ${lines.length} lines, but the table needs ${count}`);
  const empty = lines.findIndex(({ length }) => length === 0);
  return empty < 0 ? lines : fail(`its line ${empty + 1} is empty`);
}

function parseNumbers(texts: readonly string[], dtype: DType, fail: Fail): ArrayBufferView {
  const isInteger = dtype === 'int32' || dtype === 'int64';
  const pattern = isInteger ? /^\s*-?\d{1,19}\s*$/ : /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i;
  const wrong = texts.findIndex((text) => !pattern.test(text));
  if (wrong >= 0) fail(`${describe(texts[wrong])}, on its line ${wrong + 1}, is not ${dtype}`);
  if (dtype === 'int64') return BigInt64Array.from(texts, BigInt);
  if (dtype === 'int32') return Int32Array.from(texts, Number);
  if (dtype === 'float32') return Float32Array.from(texts, Number);
  return dtype === 'float64' ? Float64Array.from(texts, Number) : fail(`a table cannot read ${dtype} from it`);
}

/** A table's keys, or its values. */
export function readColumn(
  lines: readonly Uint8Array[],
  { index, dtype, delimiter, offset }: Column,
  fail: Fail,
): TensorDef {
  const shape = [lines.length];
  const cells = (): Uint8Array[] =>
    lines.map((line, i) =>
      index === WHOLE_LINE
        ? line
        : (split(line, delimiter, index + 1)[index] ?? fail(`its line ${i + 1} has no column ${index}`)),
    );
  if (dtype === 'string') return { dtype, shape, data: cells() };
  const texts =
    index === LINE_NUMBER ? lines.map((_, i) => String(i + offset)) : cells().map((cell) => decodeText(cell));
  return { dtype, shape, data: new Uint8Array(parseNumbers(texts, dtype, fail).buffer) };
}
