// The rules of ops that move elements.

import type { Arg } from '../../graph/dispatch/bind.js';
import { bind, bindAll, type Value } from '../../graph/dispatch/bind.js';
import { knownNumbers } from '../../graph/dispatch/known.js';
import { minus, negative, plus, times, zerosLike } from '../../lib/algebra.js';
import * as ops from '../../lib/ops.js';
import { countUpTo, sizeAlong } from '../../lib/scalars.js';
import type { OpName } from '../../runtime/core/op-table.js';
import { opNamed } from '../../runtime/core/op-table.js';
import type { Call, Partial, Rule, Rules } from './rule.js';
import { asIndices, flattened, integers, shapedLike, shapeOf, unbroadcast } from './shapes.js';

/** The row-major position of each element. */
export const positionsOf = (x: Value): Value => shapedLike(countUpTo(ops.size(x)), x);

/** Adds each element of `g` to the position in `x` that it came from. A negative position is none. */
export function sumInto(x: Value, g: Value, positions: Value): Value {
  return shapedLike(ops.unsortedSegmentSum(g, positions, ops.size(x)), x);
}

/** Serves any op that only moves elements: it moves their positions instead, to learn where each came from. */
export const byPositions: Rule = (_, { op, inputs, attributes, gradients }) => {
  const operands = inputs.slice(0, op.operands);
  const result = gradients.findIndex((gradient) => gradient !== undefined);
  return operands.map((x, own) => () => {
    // They count from 1, since an op may fill gaps with 0.
    const marks = operands.map((operand, i) =>
      i === own ? plus(positionsOf(x), 1) : ops.zeros(shapeOf(operand), { dtype: 'int32' }),
    );
    const moved = bindAll(op, [...marks, ...inputs.slice(op.operands)], attributes)[result];
    return sumInto(x, gradients[result] as Value, minus(moved, 1));
  });
};

const passed: Rule = (g) => [() => g];
const reshaped: Rule = (g, { inputs: [x] }) => [() => shapedLike(g, x)];

/** The rule of an op that `inverse` undoes, given the same settings. */
export const undoneBy =
  (inverse: OpName): Rule =>
  (g, { inputs, attributes }) => [() => bind(opNamed(inverse), [g, ...inputs.slice(1)], attributes)];

const allGradients = ({ gradients, outputs }: Call): Value[] => outputs.map((y, i) => gradients[i] ?? zerosLike(y));

/** A partial for each input, from one op that gives all their gradients. */
function parts(inputs: readonly Value[], divide: () => Value[]): Partial[] {
  let all: Value[] | undefined;
  return inputs.map((_, i) => () => {
    all ??= divide();
    return all[i];
  });
}

const concat: Rule = (g, { inputs }) => {
  const [xs, axis] = [inputs.slice(0, -1), inputs[inputs.length - 1]];
  return parts(xs, () => {
    const known = knownNumbers(axis)?.[0];
    const sizes = xs.map((x) =>
      known === undefined
        ? ops.gather(ops.shape(x), ops.floorMod(asIndices(axis), ops.rank(x)), 0)
        : (x.shape?.at(known) ?? sizeAlong(x, known)),
    );
    return ops.split(g, axis, sizes, { count: xs.length });
  });
};

const slice: Rule = (g, { inputs: [x, begin], outputs: [y] }) => [
  () => {
    const before = flattened(asIndices(begin));
    const after = minus(minus(ops.shape(x), ops.shape(y)), before);
    return ops.pad(g, 0, ops.stack([before, after], { axis: 1 }));
  },
];

const pad: Rule = (g, call) => {
  const [x, , paddings] = call.inputs;
  return [() => ops.slice(g, ops.gather(paddings, 0, 1), shapeOf(x)), byPositions(g, call)[1]];
};

/** Splits each axis into its copies and their elements, and sums over the copies. */
const tile: Rule = (g, { inputs: [x, multiples] }) => [
  () => {
    const pairs = flattened(ops.stack([asIndices(multiples), shapeOf(x)], { axis: 1 }));
    const copies = times(countUpTo(ops.rank(x)), 2);
    return shapedLike(ops.reduceSum(ops.reshape(g, pairs), copies), x);
  },
];

export const movementRules = (): Rules => ({
  identity: passed,
  ensureShape: passed,
  checkNumerics: undoneBy('checkNumerics'),
  reshape: reshaped,
  expandDims: reshaped,
  squeeze: reshaped,
  transpose: (g, { inputs: [, order] }) => [
    () => bind('transpose', order ? [g, ops.invertPermutation(nonNegative(order))] : [g]),
  ],
  broadcastTo: (g, { inputs: [x] }) => [() => unbroadcast(g, x)],
  fill: (g, { inputs: [value] }) => [() => unbroadcast(g, value)],
  concat,
  stack: (g, { inputs, attributes: { axis } }) => parts(inputs, () => ops.unstack(g, { axis, count: inputs.length })),
  split: (_, call) => [() => ops.concat(allGradients(call), call.inputs[1])],
  unstack: (_, call) => [() => ops.stack(allGradients(call), { axis: call.attributes.axis })],
  slice,
  stridedSlice: byPositions,
  pad,
  mirrorPad: byPositions,
  tile,
  roll: (g, { inputs: [, shifts, axes] }) => [() => ops.roll(g, negative(shifts), axes)],
  reverse: undoneBy('reverse'),
  reverseSequence: undoneBy('reverseSequence'),
  bandPart: undoneBy('bandPart'),
  matrixDiag: byPositions,
  matrixDiagPart: byPositions,
  spaceToDepth: undoneBy('depthToSpace'),
  depthToSpace: undoneBy('spaceToDepth'),
  spaceToBatch: undoneBy('batchToSpace'),
  batchToSpace: undoneBy('spaceToBatch'),
});

/** A permutation whose axes may count from the last. */
function nonNegative(order: Value): Arg {
  const known = knownNumbers(order);
  if (known) return integers(known.map((axis) => (axis < 0 ? axis + known.length : axis)));
  return ops.floorMod(asIndices(order), ops.size(order));
}
