// What the rules of an export are made of. Each says one of our ops in forms that TensorFlow.js 4.22 gets right.
import type { Attributes, Value } from '../../../graph/dispatch/bind.js';
import { knownNumbers } from '../../../graph/dispatch/known.js';
import * as ops from '../../../lib/ops.js';
import { inDType } from '../../../lib/scalars.js';
import type { Op } from '../../../runtime/core/op-table.js';
import type { DType } from '../../../runtime/dtypes.js';
import type { ListFamily } from '../list-families.js';
import type { Attribute, TfNode, ValueType } from '../nodes.js';

/** One use of an op. */
export interface Site {
  readonly op: Op['name'];
  readonly results: readonly ValueType[];
  /** The family of the list that it reads or makes. */
  readonly list: ListFamily | undefined;
  readonly isInLoop: boolean;
  /** Adds one of TensorFlow's ops. Its results have the types of the site's, unless others are given. */
  emit(
    op: string,
    inputs: readonly Value[],
    attributes?: Record<string, Attribute>,
    results?: readonly ValueType[],
  ): Value[];
  /** The node of TensorFlow's that gives a value. */
  nodeOf(value: Value): TfNode;
}

/** Gives the op's results. It may use any op, its own too, as long as that leads to a simpler form. */
export type Rule = (inputs: Value[], attributes: Attributes, site: Site) => Value | Value[];

export type Rules = Readonly<Record<string, Rule>>;

/** Ends a rule. The message completes the op's name, as "with groups" does. */
export class Lacking extends Error {}

export function lacks(variant: string): never {
  throw new Lacking(variant);
}

/** TensorFlow.js holds int64, int8 and uint8 as int32, which differs only where they would wrap. */
export const isHeld = (dtype: DType): boolean =>
  /^(float32|int32|bool|string|complex64|int64|u?int8|resource|variant)$/.test(dtype);

export const isInteger = ({ dtype }: ValueType): boolean => dtype.includes('int');

/** TensorFlow's op with the same inputs. */
export const native =
  (op: string): Rule =>
  (inputs, _, { emit }) =>
    emit(op, inputs);

export const rankOf = (x: ValueType): number => x.shape?.length ?? lacks('of unknown rank');

export const known = (value: Value, what: string): number[] => knownNumbers(value) ?? lacks(`with computed ${what}`);

export const ints = (values: readonly number[]): Value => ops.identity(Int32Array.from(values));

export const scalarOf = (value: number | boolean, dtype: DType): Value => ops.cast(value, { dtype });

export const asInt32 = (x: Value): Value => inDType(x, 'int32');

export const flat = (x: Value): Value => (x.shape?.length === 1 ? x : ops.reshape(x, [-1]));

/** A shape out of sizes and runs of sizes. */
export const joinShapes = (...parts: (Value | number)[]): Value =>
  ops.concat(
    parts.map((part) => (typeof part === 'number' ? ints([part]) : flat(asInt32(part)))),
    0,
  );

/** The sizes of the axes from `first` up to `end`, either of which may count from the last. */
export const sizesOf = (x: Value, first: number, end?: number): Value =>
  ops.stridedSlice(ops.shape(x), [first], [end ?? 0], [1], { endMask: Number(end === undefined) });

/** An axis, counted from the first. */
export function fromFirst(axis: Value, x: Value): Value {
  const given = knownNumbers(axis);
  return given?.every((each) => each >= 0) ? axis : ops.floorMod(asInt32(axis), ops.rank(x));
}
