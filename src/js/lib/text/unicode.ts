// Between strings and code points.
import type { Value } from '../../graph/dispatch/bind.js';
import {
  expectDType,
  type HostArray,
  hostOp,
  type Integers,
  int64s,
  numbersIn,
  rejectValue,
  type Strings,
} from '../host-op.js';
import { readSplits, splitsOf } from '../sparse/rows.js';
import { quoteBytes } from './bytes.js';
import { encodeCodes, isScalarValue, MALFORMED, type OutputEncoding, readerFor } from './encodings.js';

export const ERROR_POLICIES = ['replace', 'ignore', 'strict'] as const;

/** What becomes of a malformed character. */
export interface Repair {
  readonly errors: (typeof ERROR_POLICIES)[number];
  readonly replacement: number;
  /** Treats the codes below 32 as malformed, though never as an error. */
  readonly replacesControls?: boolean;
}

function decodeAll(texts: Strings, encoding: string, repair: Repair): { codes: number[]; starts: number[] }[] {
  const read = readerFor(encoding);
  return texts.data.map((bytes) => {
    const [codes, starts]: number[][] = [[], []];
    for (let at = 0; at < bytes.length; ) {
      const [code, width] = read(bytes, at);
      if (code === MALFORMED && repair.errors === 'strict') rejectValue(`${quoteBytes(bytes)} is not ${encoding}`);
      const isBad = code === MALFORMED || (repair.replacesControls && code < 0x20);
      if (!isBad || repair.errors !== 'ignore') {
        codes.push(isBad ? repair.replacement : code);
        starts.push(at);
      }
      at += width;
    }
    return { codes, starts };
  });
}

const decodeOp = /* @__PURE__ */ hostOp('unicodeDecode', ([texts]: Strings[], [encoding, repair]: [string, Repair]) => {
  const rows = decodeAll(texts, encoding, repair);
  const data = Int32Array.from(rows.flatMap(({ codes }) => codes));
  const splits = splitsOf(rows.map(({ codes }) => codes.length));
  return [int64s(splits), { shape: [data.length], data }, int64s(rows.flatMap(({ starts }) => starts))];
});

const transcodeOp = /* @__PURE__ */ hostOp(
  'unicodeTranscode',
  ([texts]: Strings[], [from, to, repair]: [string, OutputEncoding, Repair]) => [
    { shape: texts.shape, data: decodeAll(texts, from, repair).map(({ codes }) => encodeCodes(codes, to)) },
  ],
);

function encodeRows([values, splits]: Integers[], [encoding, repair]: [OutputEncoding, Repair]): HostArray[] {
  const codes = numbersIn(values);
  const ends = readSplits(splits, codes.length);
  const repaired = (code: number): number | never[] => {
    const isNoncharacter = (code & 0xfffe) === 0xfffe || (code >= 0xfdd0 && code <= 0xfdef);
    if (isScalarValue(code) && !isNoncharacter) return code;
    if (repair.errors === 'strict') rejectValue(`${code} is not the code point of a character`);
    return repair.errors === 'ignore' ? [] : repair.replacement;
  };
  const data = ends.slice(1).map((end, row) => encodeCodes(codes.slice(ends[row], end).flatMap(repaired), encoding));
  return [{ shape: [data.length], data }];
}

const encodeOp = /* @__PURE__ */ hostOp('unicodeEncode', encodeRows);

function checked(repair: Repair, encoding = 'UTF-8'): Repair {
  readerFor(encoding);
  return isScalarValue(repair.replacement)
    ? repair
    : rejectValue(`the replacement ${repair.replacement} is not a code point`);
}

/** Gives the int64 row splits of the strings in row-major order, their code points, and the byte at which each starts. */
export function unicodeDecode(x: Value, encoding: string, repair: Repair): Value[] {
  const rows = x.shape?.reduce((count, size) => (count === null || size === null ? null : count * size), 1) ?? null;
  const types = [
    ['int64', [rows === null ? null : rows + 1]],
    ['int32', [null]],
    ['int64', [null]],
  ] as const;
  return decodeOp([expectDType('the input', x, 'string')], types, [encoding, checked(repair, encoding)]);
}

/** A string for each row of code points. */
export function unicodeEncode(codes: Value, splits: Value, encoding: OutputEncoding, repair: Repair): Value {
  const inputs = [
    expectDType('the code points', codes, 'int32'),
    expectDType('the row splits', splits, 'int32', 'int64'),
  ];
  const ends = splits.shape?.[0];
  return encodeOp(inputs, [['string', [ends ? ends - 1 : null]]], [encoding, checked(repair)])[0];
}

export function unicodeTranscode(x: Value, from: string, to: OutputEncoding, repair: Repair): Value {
  return transcodeOp(
    [expectDType('the input', x, 'string')],
    [['string', x.shape]],
    [from, to, checked(repair, from)],
  )[0];
}
