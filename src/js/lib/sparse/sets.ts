// Sets along the last axis of dense or sparse tensors.

import type { Value } from '../../graph/dispatch/bind.js';
import type { SparseValue } from '../../graph/sparse-value.js';
import { sizeOf } from '../../runtime/core/stored.js';
import { formatShape } from '../../runtime/errors.js';
import {
  checkEntryCount,
  expectDType,
  type HostArray,
  hostOp,
  type Integers,
  int64s,
  numbersIn,
  rejectShape,
  rejectValue,
} from '../host-op.js';
import * as ops from '../ops.js';
import { asLatin1 } from '../text/bytes.js';
import { ravel, sparseTypes, unravel } from './rows.js';

export type Sets = Value | SparseValue<Value>;
export const SET_OPERATIONS = ['a-b', 'b-a', 'intersection', 'union'] as const;
type Operation = (typeof SET_OPERATIONS)[number];
type Member = string | number | bigint;

/** Each set that has members, by its flat position, with where in the values each member is. */
interface Groups {
  readonly shape: readonly number[];
  readonly sets: Map<number, Map<Member, number>>;
}

function readGroups([values, indices, denseShape]: HostArray[], offset: number, isOrdered: boolean): Groups {
  const whole = indices ? numbersIn(denseShape as Integers) : values.shape;
  const [rank, shape] = [whole.length, whole.slice(0, -1)];
  if (rank < 2 || whole.some((size) => size < 0))
    rejectShape(`the sets have shape ${formatShape(whole)}, but must have two axes or more`);
  const places = indices && numbersIn(indices as Integers);
  if (places && places.length !== rank * values.data.length)
    rejectShape('there must be a row of indices for each value');
  const sets: Groups['sets'] = new Map();
  for (let i = 0, latest = -1; i < values.data.length; i++) {
    const place = places?.slice(i * rank, (i + 1) * rank) ?? unravel(i, whole);
    if (place.some((index, axis) => index < 0 || index >= whole[axis]))
      rejectValue(`the indices ${formatShape(place)} are outside ${formatShape(whole)}`);
    if (isOrdered && ravel(place, whole) <= latest)
      rejectValue(`the indices ${formatShape(place)} are repeated, or out of order`);
    latest = ravel(place, whole);
    const [group, value] = [ravel(place, shape), values.data[i]];
    const members = sets.get(group) ?? new Map();
    sets.set(group, members.set(typeof value === 'object' ? asLatin1(value) : value, offset + i));
  }
  return { shape, sets };
}

/** Gives the result's indices and dense shape, and where its values are among those of both inputs. */
function combine(inputs: HostArray[], [operation, firstParts, isOrdered]: [Operation, number, boolean]): HostArray[] {
  const a = readGroups(inputs.slice(0, firstParts), 0, isOrdered);
  const b = readGroups(inputs.slice(firstParts), inputs[0].data.length, isOrdered);
  if (String(a.shape) !== String(b.shape))
    rejectShape(`there are ${formatShape(a.shape)} sets on one side, and ${formatShape(b.shape)} on the other`);
  const [indices, picks]: number[][] = [[], []];
  let largest = 0;
  for (const group of Float64Array.from(new Set([...a.sets.keys(), ...b.sets.keys()])).sort()) {
    const [left = new Map<Member, number>(), right = new Map<Member, number>()] = [
      a.sets.get(group),
      b.sets.get(group),
    ];
    const isKept = ([member]: [Member, number]): boolean =>
      ({
        'a-b': !right.has(member),
        'b-a': !left.has(member),
        intersection: left.has(member) && right.has(member),
        union: true,
      })[operation];
    const members = [...new Map([...left, ...right])].filter(isKept).sort(([x], [y]) => (x < y ? -1 : 1));
    members.forEach(([, pick], i) => {
      indices.push(...unravel(group, a.shape), i);
      picks.push(pick);
    });
    largest = Math.max(largest, members.length);
  }
  return [int64s(indices, [picks.length, a.shape.length + 1]), int64s(picks), int64s([...a.shape, largest])];
}

function countMembers(inputs: HostArray[], isOrdered: boolean): HostArray[] {
  const { shape, sets } = readGroups(inputs, 0, isOrdered);
  const data = new Int32Array(checkEntryCount(sizeOf(shape)));
  for (const [group, members] of sets) data[group] = members.size;
  return [{ shape, data }];
}

const combineOp = /* @__PURE__ */ hostOp('combineSets', combine);
const sizeOp = /* @__PURE__ */ hostOp('setSize', countMembers);

function partsOf(sets: Sets): Value[] {
  const [values, ...layout] = 'denseShape' in sets ? [sets.values, sets.indices, sets.denseShape] : [sets];
  return [
    expectDType('the sets', values, 'int8', 'int16', 'int32', 'int64', 'uint8', 'uint16', 'string'),
    ...layout.map((part) => expectDType('the indices and the dense shape', part, 'int64')),
  ];
}

/** Each set of the result is in ascending order. With `isOrdered`, sparse indices must be in row-major order. */
export function combineSets(operation: Operation, a: Sets, b: Sets, isOrdered: boolean): SparseValue<Value> {
  const [left, right] = [partsOf(a), partsOf(b)];
  const all = ops.concat(
    [left[0], right[0]].map((values) => ops.reshape(values, [-1])),
    0,
  );
  const rank = (left.length === 1 ? left[0].shape?.length : left[2].shape?.[0]) ?? null;
  const [indices, picks, denseShape] = combineOp([...left, ...right], sparseTypes('int64', rank), [
    operation,
    left.length,
    isOrdered,
  ]);
  return { indices, values: ops.gather(all, picks, 0), denseShape };
}

export function setSizes(sets: Sets, isOrdered: boolean): Value {
  return sizeOp(partsOf(sets), [['int32', null]], isOrdered)[0];
}
