// Ordering, joining, cutting and summing sparse tensors, whose indices and shapes are int64.
import type { Value } from '../../graph/dispatch/bind.js';
import type { SparseValue } from '../../graph/sparse-value.js';
import * as ops from '../ops.js';
import { countUpTo, inDType } from '../scalars.js';

type Sparse = SparseValue<Value>;

/** The row-major position of each row of indices. */
function positionsIn(shape: Value, indices: Value): Value {
  return ops.reduceSum(ops.multiply(indices, ops.cumprod(shape, 0, { exclusive: true, reverse: true })), 1);
}

/** A bool for each axis of a shape. Negative axes count from the last. */
function isAmong(axes: Value, shape: Value): Value {
  const rank = ops.size(shape);
  return ops.reduceAny(ops.equal(countUpTo(rank), ops.reshape(ops.floorMod(inDType(axes, 'int32'), rank), [-1, 1])), 0);
}

const truePlaces = (mask: Value): Value => ops.reshape(ops.nonZero(mask), [-1]);

function picked({ indices, values, denseShape }: Sparse, rows: Value): Sparse {
  return { indices: ops.gather(indices, rows, 0), values: ops.gather(values, rows, 0), denseShape };
}

/** Puts the values in row-major order. */
export function sparseReorder(x: Sparse): Sparse {
  const positions = positionsIn(x.denseShape, x.indices);
  return picked(x, ops.topK(ops.negative(positions), ops.size(positions))[1]);
}

export function sparseConcat(parts: readonly Sparse[], axis: number): Sparse {
  const isJoined = isAmong(ops.identity(axis), parts[0].denseShape);
  const shapes = ops.stack(parts.map(({ denseShape }) => denseShape));
  const offsets = ops.where(isJoined, ops.cumsum(shapes, 0, { exclusive: true }), 0);
  return sparseReorder({
    indices: ops.concat(
      parts.map(({ indices }, i) => ops.add(indices, ops.gather(offsets, i, 0))),
      0,
    ),
    values: ops.concat(
      parts.map(({ values }) => values),
      0,
    ),
    denseShape: ops.where(isJoined, ops.reduceSum(shapes, 0), ops.reduceMax(shapes, 0)),
  });
}

/** A block that sticks out is cut at the edge. */
export function sparseSlice(x: Sparse, start: Value, size: Value): Sparse {
  const indices = ops.subtract(x.indices, start);
  const isInside = ops.reduceAll(ops.logicalAnd(ops.greaterEqual(indices, 0), ops.less(indices, size)), 1);
  const denseShape = ops.maximum(ops.minimum(size, ops.subtract(x.denseShape, start)), 0);
  return picked({ indices, values: x.values, denseShape }, truePlaces(isInside));
}

/** The result is dense. */
export function sparseReduceSum({ indices, values, denseShape }: Sparse, axes: Value, keepDims: boolean): Value {
  const isSummed = isAmong(axes, denseShape);
  const shape = ops.where(isSummed, 1, denseShape);
  const sums = ops.unsortedSegmentSum(
    values,
    positionsIn(shape, ops.where(isSummed, 0, indices)),
    ops.reduceProd(shape),
  );
  return ops.reshape(sums, keepDims ? shape : ops.gather(shape, truePlaces(ops.logicalNot(isSummed)), 0));
}
