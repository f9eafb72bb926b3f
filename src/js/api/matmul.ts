import type { Arg } from '../graph/dispatch/bind.js';
import { bind, type Value } from '../graph/dispatch/bind.js';
import type { Alike, Asked, DTypeOf, NameOption, Operand, Result } from '../graph/operand-types.js';
import * as ops from '../lib/ops.js';
import { inDType } from '../lib/scalars.js';
import type { DTypeLike } from '../runtime/dtypes.js';
import { tidy } from '../runtime/scope.js';
import { compose, invoke } from './calling/invoke.js';
import { dtypeOr, flag, operand, operandsAlike, reject } from './calling/operands.js';

/** Options of `linalg.matvec`. */
export interface MatvecOptions extends NameOption {
  /** Swaps the last two axes of `a` first, with no copy. */
  transposeA?: boolean;
  /** Transposes and conjugates `a` first. */
  adjointA?: boolean;
}

/** Options of {@link matmul}. */
export interface MatmulOptions<D extends DTypeLike = DTypeLike> extends MatvecOptions {
  /** Swaps the last two axes of `b` first, with no copy. */
  transposeB?: boolean;
  /** Transposes and conjugates `b` first. */
  adjointB?: boolean;
  /** The dtype that is summed in. With int32, two int8, uint8 or int16 operands are multiplied as they are, and others are cast. */
  outputType?: D | null;
}

function product(a: Arg, b: Arg, options: MatmulOptions): Value {
  const { transposeA, transposeB, adjointA, adjointB, outputType } = options;
  if (adjointA === undefined && adjointB === undefined && outputType === undefined) {
    return ops.matmul(a, b, { transposeA, transposeB });
  }
  if (transposeA && adjointA) reject('adjointA', 'false when transposeA is true', adjointA);
  if (transposeB && adjointB) reject('adjointB', 'false when transposeB is true', adjointB);
  const adjoint = [flag('adjointA', adjointA), flag('adjointB', adjointB)];
  return tidy(() => {
    const given = outputType === undefined ? operandsAlike([a, b]) : [operand(a), operand(b)];
    const flips = { transposeA: adjoint[0] || transposeA, transposeB: adjoint[1] || transposeB };
    const [first, second] = given;
    const areCodes = first.dtype === second.dtype && ['int8', 'uint8', 'int16'].includes(first.dtype);
    if (areCodes && dtypeOr(outputType, first.dtype) === 'int32') {
      return ops.quantizedMatmul(first, second, { ...flips, dtype: 'int32' });
    }
    const inputs = given.map((x, i) => inDType(adjoint[i] ? ops.conj(x) : x, dtypeOr(outputType, x.dtype)));
    return bind('matmul', inputs, flips);
  });
}

/**
 * The matrix product over the last two axes. The axes before them are a batch, and broadcast.
 * @param a - [..., m, k]
 * @param b - [..., k, n]
 * @example
 * ```js
 * tf.matmul([[1, 2]], [[3], [4]]).toArray(); // => [[11]]
 * ```
 */
export const matmul: <A extends Operand, B extends Operand, D extends DTypeLike = never>(
  a: A,
  b: B,
  transposeA?: boolean | MatmulOptions<D>,
  transposeB?: boolean | MatmulOptions<D>,
) => Result<A | B, Asked<D, DTypeOf<A | B>>> = (...args) =>
  invoke('matmul', 'a b; transposeA transposeB adjointA adjointB; outputType', args, product);

/** The product of a matrix and a vector, or of batches of them. */
export const matvec: <A extends Operand, B extends Operand>(a: A, b: B, options?: MatvecOptions) => Alike<A | B> = (
  ...args
) =>
  compose('linalg.matvec', 'a b; transposeA adjointA', args, (a: unknown, b: unknown, options: MatvecOptions) => {
    const [matrix, vector] = operandsAlike([a, b]);
    return ops.squeeze(product(matrix, ops.expandDims(vector, -1), options), { axes: [-1] });
  });
