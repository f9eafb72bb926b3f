// Square matrices lie along the last two axes. Each function computes in double precision, and rounds once.
import type { Value } from '../../graph/dispatch/bind.js';
import type { Alike, NameOption, Naming, Operand, UnaryFunction } from '../../graph/operand-types.js';
import * as matrices from '../../lib/matrices.js';
import * as ops from '../../lib/ops.js';
import { compose } from '../calling/invoke.js';
import { choice, flag, floatOperand, operand, operandsAlike } from '../calling/operands.js';

/** The option of a function that inverts. */
export interface AdjointOptions extends NameOption {
  /** Uses the conjugate transpose of the matrix. */
  adjoint?: boolean;
}

/** Gives `x` for `matmul(matrix, x) = rhs`. */
export type SolveOp<Options> = <X extends Operand, Y extends Operand>(
  matrix: X,
  rhs: Y,
  options?: Options,
) => Alike<X | Y>;

const asAsked = (matrix: Value, { adjoint }: AdjointOptions): Value =>
  flag('adjoint', adjoint) ? matrices.adjoint(matrix) : matrix;

/** The inverse. A singular matrix is refused. */
export const inv: <X extends Operand>(input: X, options?: AdjointOptions) => Alike<X> = (...args) =>
  compose('linalg.inv', 'input; adjoint', args, (input: unknown, options: AdjointOptions) =>
    matrices.inverse(asAsked(floatOperand(input), options)),
  );

/**
 * Solves by Gaussian elimination with partial pivoting. A singular matrix is refused.
 * @example tf.linalg.solve([[2, 1], [1, 3]], [[3], [4]]) // [[1], [1]]
 */
export const solve: SolveOp<AdjointOptions> = (...args) =>
  compose('linalg.solve', 'matrix rhs; adjoint', args, (matrix: unknown, rhs: unknown, options: AdjointOptions) => {
    const [a, b] = operandsAlike([matrix, rhs], 'float32');
    return ops.matrixSolve(asAsked(a, options), b);
  });

/** Solves by the matrix's lower triangle, or with `lower: false` its upper one. The batch axes broadcast. */
export const triangularSolve: SolveOp<AdjointOptions & { lower?: boolean }> = (...args) =>
  compose(
    'linalg.triangularSolve',
    'matrix rhs; lower adjoint',
    args,
    (matrix: unknown, rhs: unknown, { lower = true, adjoint }: AdjointOptions & { lower?: boolean }) => {
      const [a, b] = operandsAlike([matrix, rhs], 'float32');
      return matrices.triangularSolve(a, b, flag('lower', lower), flag('adjoint', adjoint));
    },
  );

/** Solves `matmul(a, x) = rhs`, given `chol`, which is `cholesky(a)`. */
export const choleskySolve: SolveOp<Naming> = (...args) =>
  compose('linalg.choleskySolve', 'chol rhs', args, (chol: unknown, rhs: unknown) => {
    const [factor, b] = operandsAlike([chol, rhs], 'float32');
    return matrices.triangularSolve(factor, matrices.triangularSolve(factor, b, true, false), true, true);
  });

/** Options of `linalg.lstsq`. */
export interface LeastSquaresOptions extends NameOption {
  /** The weight of the solution's squared norm, 0 by default. */
  l2Regularizer?: Operand;
  /** Only the normal equations are used, so a matrix that is not regularized must have full rank. */
  fast?: true;
}

/** The least-squares solution for a matrix of any shape; or with fewer equations than unknowns, the least solution. */
export const lstsq: SolveOp<LeastSquaresOptions> = (...args) =>
  compose(
    'linalg.lstsq',
    'matrix rhs; l2Regularizer fast',
    args,
    (matrix: unknown, rhs: unknown, { l2Regularizer = 0, fast = true }: LeastSquaresOptions) => {
      choice('fast', fast, [true]);
      const [a, b] = operandsAlike([matrix, rhs], 'float32');
      return matrices.leastSquares(a, b, operand(l2Regularizer, 'float64'));
    },
  );

/** The lower triangle whose product with its adjoint is the input. It is NaN if the input is not positive definite. */
export const cholesky: UnaryFunction = (...args) =>
  compose('linalg.cholesky', 'input', args, (input: unknown) => ops.cholesky(floatOperand(input)));

/** The determinant. */
export const det: UnaryFunction = (...args) =>
  compose('linalg.det', 'input', args, (input: unknown) => ops.matrixDeterminant(floatOperand(input))[0]);

/** The determinant in two parts, which do not overflow. */
export const slogdet: <X extends Operand>(
  input: X,
  options?: Naming,
) => { sign: Alike<X>; logAbsDeterminant: Alike<X> } = (...args) =>
  compose('linalg.slogdet', 'input', args, (input: unknown) => {
    const [, sign, logAbsDeterminant] = ops.matrixDeterminant(floatOperand(input));
    return { sign, logAbsDeterminant };
  });
