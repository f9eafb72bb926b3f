// Measuring, cutting and joining strings.
import type { Arg, Value } from '../../graph/dispatch/bind.js';
import { sizeOf } from '../../runtime/core/stored.js';
import { formatShape } from '../../runtime/errors.js';
import {
  checkEntryCount,
  expectDType,
  type HostArray,
  hostOp,
  type Integers,
  numbersIn,
  rejectShape,
  rejectValue,
  type Strings,
} from '../host-op.js';
import * as ops from '../ops.js';
import { inDType } from '../scalars.js';
import { ravel, unravel } from '../sparse/rows.js';
import { characterWidth, checkByteCount, isContinuation, joinBytes, quoteBytes } from './bytes.js';

export const UNITS = ['BYTE', 'UTF8_CHAR'] as const;
export type Unit = (typeof UNITS)[number];

const text = (x: Value): Value => expectDType('the input', x, 'string');
const whole = (name: string, x: Value): Value => expectDType(name, x, 'int32', 'int64');

const lengthOp = /* @__PURE__ */ hostOp('stringLength', ([{ shape, data }]: Strings[], unit: Unit) => {
  const characters = (bytes: Uint8Array): number =>
    bytes.reduce((count, byte) => count + Number(!isContinuation(byte)), 0);
  return [{ shape, data: Int32Array.from(data, (bytes) => (unit === 'BYTE' ? bytes.length : characters(bytes))) }];
});

export const stringLength = (x: Value, unit: Unit): Value => lengthOp([text(x)], [['int32', x.shape]], unit)[0];

function stripped(bytes: Uint8Array): Uint8Array {
  const isSpace = (byte: number): boolean => byte === 0x20 || (byte >= 0x09 && byte <= 0x0d);
  let [start, end] = [0, bytes.length];
  while (isSpace(bytes[start])) start++;
  while (end > start && isSpace(bytes[end - 1])) end--;
  return bytes.subarray(start, end);
}

const stripOp = /* @__PURE__ */ hostOp('stringStrip', ([{ shape, data }]: Strings[]) => [
  { shape, data: data.map(stripped) },
]);

/** Takes ASCII white space off both ends. */
export const strip = (x: Value): Value => stripOp([text(x)], [['string', x.shape]])[0];

function part(bytes: Uint8Array, position: number, length: number, unit: Unit): Uint8Array {
  const starts: number[] = [];
  for (let at = 0; unit !== 'BYTE' && at < bytes.length; at += characterWidth(bytes, at)) starts.push(at);
  const count = unit === 'BYTE' ? bytes.length : starts.length;
  if (Math.abs(position) > count) rejectValue(`the position ${position} is outside ${quoteBytes(bytes)}`);
  const first = position < 0 ? count + position : position;
  if (unit === 'BYTE') return bytes.subarray(first, length < 0 ? count : first + length);
  return bytes.subarray(starts[first] ?? bytes.length, starts[first + Math.max(length, 0)] ?? bytes.length);
}

const substrOp = /* @__PURE__ */ hostOp(
  'substr',
  ([texts, positions, lengths]: [Strings, Integers, Integers], unit: Unit) => [
    {
      shape: texts.shape,
      data: texts.data.map((bytes, i) => part(bytes, Number(positions.data[i]), Number(lengths.data[i]), unit)),
    },
  ],
);

/** A negative position counts from the end. All three inputs broadcast. */
export function substr(x: Value, position: Value, length: Value, unit: Unit): Value {
  const inputs = [text(x), whole('the position', position), whole('the length', length)];
  const shape = inputs.map((input) => ops.shape(input)).reduce((a, b) => ops.broadcastShapes(a, b));
  const spread = inputs.map((input) => ops.broadcastTo(input, shape));
  return substrOp(
    spread,
    [['string', position.shape?.length === 0 && length.shape?.length === 0 ? x.shape : spread[0].shape]],
    unit,
  )[0];
}

function joinGroups(groups: Uint8Array[][], separator: Uint8Array): Uint8Array[] {
  checkByteCount(groups.reduce((sum, { length }) => sum + length * separator.length, 0));
  return groups.map((group) => joinBytes(group.flatMap((bytes) => [separator, bytes]).slice(1)));
}

const emptyGroups = (shape: readonly number[]): Uint8Array[][] =>
  Array.from({ length: checkEntryCount(sizeOf(shape)) }, () => []);

function joinAlong([{ shape, data }, given, separator]: [Strings, Integers, Strings], keepDims: boolean): HostArray[] {
  // The axis that is named first changes fastest.
  const axes = numbersIn(given)
    .map((axis) => (axis < 0 ? axis + shape.length : axis))
    .reverse();
  if (new Set(axes).size < axes.length || axes.some((axis) => !(axis in shape))) {
    rejectValue(`${formatShape(numbersIn(given))} are not distinct axes of ${formatShape(shape)}`);
  }
  const [outer, inner] = [shape.map((size, axis) => (axes.includes(axis) ? 1 : size)), axes.map((axis) => shape[axis])];
  const groups = emptyGroups(outer);
  data.forEach((bytes, i) => {
    const place = unravel(i, shape);
    const group = ravel(
      place.map((index, axis) => (axes.includes(axis) ? 0 : index)),
      outer,
    );
    groups[group][
      ravel(
        axes.map((axis) => place[axis]),
        inner,
      )
    ] = bytes;
  });
  return [
    { shape: outer.filter((_, axis) => keepDims || !axes.includes(axis)), data: joinGroups(groups, separator.data[0]) },
  ];
}

function joinSegments([texts, ids, counts, separator]: [Strings, Integers, Integers, Strings]): HostArray[] {
  const [count] = numbersIn(counts);
  if (!(count >= 0) || String(texts.shape.slice(0, ids.shape.length)) !== String(ids.shape)) {
    rejectShape(`${count} segments and ids of shape ${formatShape(ids.shape)} do not fit ${formatShape(texts.shape)}`);
  }
  const row = texts.shape.slice(ids.shape.length);
  const [groups, width] = [emptyGroups([count, ...row]), sizeOf(row)];
  numbersIn(ids).forEach((id, i) => {
    if (id < 0 || id >= count) rejectValue(`the id ${id} is not one of ${count} segments`);
    for (let j = 0; j < width; j++) groups[id * width + j].push(texts.data[i * width + j]);
  });
  return [{ shape: [count, ...row], data: joinGroups(groups, separator.data[0]) }];
}

const reduceOp = /* @__PURE__ */ hostOp('reduceJoin', joinAlong);
const segmentsOp = /* @__PURE__ */ hostOp('unsortedSegmentJoin', joinSegments);

export function reduceJoin(x: Value, axes: Value, separator: string, keepDims: boolean): Value {
  const { shape } = ops.reduceAny(ops.equal(text(x), ''), axes, { keepDims });
  return reduceOp([x, whole('the axes', axes), ops.identity(separator)], [['string', shape]], keepDims)[0];
}

export function unsortedSegmentJoin(x: Value, ids: Value, count: Value, separator: string): Value {
  const shape = x.shape && ids.shape && [null, ...x.shape.slice(ids.shape.length)];
  return segmentsOp(
    [text(x), whole('the ids', ids), whole('the count', count), ops.identity(separator)],
    [['string', shape]],
  )[0];
}

/** TensorFlow's oldest hash of each string, or given a key of two words its strong one, modulo `buckets`. */
export function toHashBucket(x: Value, buckets: bigint, key?: Arg): Value {
  if (buckets < 1) rejectValue(`the number of buckets is ${buckets}, but must be 1 or more`);
  const hashes = ops.stringsHash(x, key, { algorithm: key ? 'sip' : 'murmur' });
  return inDType(ops.floorMod(hashes, buckets), 'int64');
}
