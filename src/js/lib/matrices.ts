// Square matrices, in batches along the leading axes.

import { cond } from '../graph/control-flow.js';
import type { Value } from '../graph/dispatch/bind.js';
import { conjugate, isComplex } from './algebra.js';
import * as ops from './ops.js';
import { inDType, sizeAlong } from './scalars.js';

export const adjoint = (x: Value): Value => conjugate(ops.einsum([x], { equation: '...ij->...ji' }));

export const identityLike = (x: Value): Value => ops.bandPart(ops.onesLike(x), 0, 0);

export const inverse = (x: Value): Value => ops.matrixSolve(x, identityLike(x));

/** Solves by one triangle of each matrix, or of its adjoint. The batch axes broadcast. */
export function triangularSolve(matrix: Value, sides: Value, isLower: boolean, isAdjoint: boolean): Value {
  const shapeParts = (x: Value): Value[] => ops.split(ops.shape(x), 0, [-1, 2], { count: 2 });
  const batch = ops.broadcastShapes(shapeParts(matrix)[0], shapeParts(sides)[0]);
  const spread = (x: Value): Value => ops.broadcastTo(x, ops.concat([batch, shapeParts(x)[1]], 0));
  return ops.matrixSolve(spread(isAdjoint ? adjoint(matrix) : matrix), spread(sides), {
    part: isLower === isAdjoint ? 'upper' : 'lower',
  });
}

/**
 * The least-squares solution, or with fewer equations than unknowns the least one. The normal equations are formed in
 * double precision. The matrix must have full rank, unless it is regularized.
 */
export function leastSquares(matrix: Value, sides: Value, regularizer: Value): Value {
  const wide = isComplex(matrix) ? 'complex128' : 'float64';
  const [a, b, weight] = [matrix, sides, regularizer].map((x) => inDType(x, wide));
  const solve = (gram: Value, right: Value): Value =>
    ops.matrixSolve(ops.add(gram, ops.multiply(identityLike(gram), weight)), right);
  const overdetermined = (): Value => solve(ops.matmul(adjoint(a), a), ops.matmul(adjoint(a), b));
  const underdetermined = (): Value => ops.matmul(adjoint(a), solve(ops.matmul(a, adjoint(a)), b));
  const [rows, columns] = matrix.shape?.slice(-2) ?? [];
  if (rows && columns) return inDType(rows < columns ? underdetermined() : overdetermined(), matrix.dtype);
  return inDType(cond(ops.less(sizeAlong(a, -2), sizeAlong(a, -1)), underdetermined, overdetermined), matrix.dtype);
}
