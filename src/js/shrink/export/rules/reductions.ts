import type { Value } from '../../../graph/dispatch/bind.js';
import { knownNumbers } from '../../../graph/dispatch/known.js';
import * as ops from '../../../lib/ops.js';
import { countUpTo, inDType, sizeAlong } from '../../../lib/scalars.js';
import { flat, fromFirst, ints, isInteger, joinShapes, type Rule, type Rules } from './rule.js';

const reduction =
  (op: string): Rule =>
  ([x, given], { keepDims = false }, { emit }) => {
    const axes = given ? fromFirst(flat(given), x) : countUpTo(ops.rank(x));
    const numbers = knownNumbers(axes);
    if (x.shape?.length === 0 || axes.shape?.[0] === 0) return x;
    return emit(op, [x, numbers ? ints([...new Set(numbers)].sort((a, b) => a - b)) : axes], {
      keep_dims: Boolean(keepDims),
    });
  };

/** Its Mean of integers is float32. */
const reduceMean: Rule = ([x, axes], attributes, site) => {
  if (!isInteger(x)) return reduction('Mean')([x, axes], attributes, site);
  const sum = ops.reduceSum(inDType(x, 'int32'), axes, { keepDims: Boolean(attributes.keepDims) });
  return inDType(ops.truncateDiv(sum, ops.floorDiv(ops.size(x), ops.size(sum))), x.dtype);
};

const extreme =
  (op: string): Rule =>
  ([x, axis], _, { emit, results }) =>
    emit(op, [x, fromFirst(axis, x)], { output_type: { type: results[0].dtype } });

/** It scans the wrong axis when that is negative. */
const scan =
  (op: string): Rule =>
  ([x, axis], { exclusive, reverse }, { emit }) =>
    emit(op, [x, fromFirst(axis, x)], { exclusive: Boolean(exclusive), reverse: Boolean(reverse) });

const softmax: Rule = ([x, axis], _, { emit }) => {
  const [along] = knownNumbers(axis) ?? [];
  if (along === -1 || along + 1 === x.shape?.length) return emit('Softmax', [x]);
  const powers = ops.exp(ops.subtract(x, ops.reduceMax(x, axis, { keepDims: true })));
  return ops.divide(powers, ops.reduceSum(powers, axis, { keepDims: true }));
};

const sumNeighbors: Rule = ([x], { radius }): Value => {
  const rows = ops.reshape(x, joinShapes(-1, 1, sizeAlong(x, -1), 1));
  const window = ops.ones([1, 2 * Number(radius) + 1, 1, 1], { dtype: x.dtype });
  return ops.reshape(ops.conv2d(rows, window, { padding: 'SAME' }), ops.shape(x));
};

export const reductionRules = (): Rules => ({
  reduceSum: reduction('Sum'),
  reduceProd: reduction('Prod'),
  reduceMax: reduction('Max'),
  reduceMin: reduction('Min'),
  reduceAll: reduction('All'),
  reduceAny: reduction('Any'),
  reduceMean,
  argMax: extreme('ArgMax'),
  argMin: extreme('ArgMin'),
  cumsum: scan('Cumsum'),
  cumprod: scan('Cumprod'),
  softmax,
  sumNeighbors,
});
