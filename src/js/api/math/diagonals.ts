import type { Arg } from '../../graph/dispatch/bind.js';
import { bind, type Value } from '../../graph/dispatch/bind.js';
import { settingInput, shapeInput } from '../../graph/dispatch/integers.js';
import type {
  Alike,
  Asked,
  DTypeOptions,
  Integer,
  Integers,
  NameOption,
  Naming,
  Operand,
  Result,
  UnaryFunction,
} from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { countUpTo, inDType } from '../../lib/scalars.js';
import type { OpName } from '../../runtime/core/op-table.js';
import type { DTypeLike } from '../../runtime/dtypes.js';
import { compose, invoke } from '../calling/invoke.js';
import { dtypeOr, flag, operand, rankOf } from '../calling/operands.js';

/** Options of `linalg.diagPart`. */
export interface DiagonalOptions extends NameOption {
  /** Which diagonal: 0, the main one, by default, and above it if positive. A pair is the first and last of a band. */
  k?: Integers;
  /** What fills the places that have no element, 0 by default. */
  paddingValue?: Operand;
  /** Which end a band's short diagonals keep to, above the main one and then below. It is `'RIGHT_LEFT'` by default. */
  align?: 'RIGHT_LEFT' | 'LEFT_RIGHT' | 'LEFT_LEFT' | 'RIGHT_RIGHT';
}

/** Options of `linalg.diag`. */
export interface DiagOptions extends DiagonalOptions {
  /** By default, as few as hold the diagonals. */
  numRows?: Integer;
  /** By default, as few as hold the diagonals. */
  numCols?: Integer;
}

function diagonalOp(op: OpName, x: Arg, { k = 0, paddingValue = 0, align }: DiagonalOptions, sizes: Arg[] = []): Value {
  return bind(op, [x, paddingValue, settingInput('', 'k', k), ...sizes], { align });
}

/** Matrices with the vectors along the last axis on their diagonals. */
export const diag: <X extends Operand>(diagonal: X, options?: DiagOptions) => Alike<X> = (...args) =>
  invoke('linalg.diag', 'diagonal; ; k numRows numCols paddingValue align', args, (x: Arg, options: DiagOptions) =>
    diagonalOp('matrixDiag', x, options, [
      settingInput('', 'numRows', options.numRows ?? -1),
      settingInput('', 'numCols', options.numCols ?? -1),
    ]),
  );

/** The diagonals of the matrices in the last two axes. */
export const diagPart: <X extends Operand>(input: X, options?: DiagonalOptions) => Alike<X> = (...args) =>
  invoke('linalg.diagPart', 'input; ; k paddingValue align', args, (x: Arg, options: DiagonalOptions) =>
    diagonalOp('matrixDiagPart', x, options),
  );

/** The sum of the main diagonal of each matrix in the last two axes. */
export const trace: UnaryFunction = (...args) =>
  compose('linalg.trace', 'x', args, (x: Arg) => ops.reduceSum(diagonalOp('matrixDiagPart', x, {}), -1));

/** Zeroes all but `numLower` diagonals below the main one and `numUpper` above it. A negative number keeps all. */
export const bandPart: <X extends Operand>(
  input: X,
  numLower: Integer,
  numUpper: Integer,
  options?: Naming,
) => Alike<X> = (...args) =>
  invoke('linalg.bandPart', 'input numLower numUpper', args, (x: Arg, lower: unknown, upper: unknown) =>
    ops.bandPart(x, settingInput('', 'numLower', lower), settingInput('', 'numUpper', upper)),
  );

/** Swaps the last two axes. */
export const matrixTranspose: <X extends Operand>(a: X, options?: NameOption & { conjugate?: boolean }) => Alike<X> = (
  ...args
) =>
  compose('linalg.matrixTranspose', 'a; ; conjugate', args, (a: unknown, { conjugate }: { conjugate?: boolean }) => {
    const x = operand(a);
    const batch = Array.from({ length: rankOf('a', x) - 2 }, (_, axis) => axis);
    const order = settingInput('', 'perm', [...batch, batch.length + 1, batch.length]);
    return ops.transpose(flag('conjugate', conjugate) ? ops.conj(x) : x, order);
  });

/** Options of {@link eye}. */
export interface EyeOptions<D extends DTypeLike = DTypeLike> extends DTypeOptions<D> {
  /** As many as the rows by default. */
  numColumns?: Integer | null;
  /** The axes to repeat it along, which come first. */
  batchShape?: Integers | null;
}

/** The identity matrix, float32 by default. */
export const eye: <N extends Integer, D extends DTypeLike = never>(
  numRows: N,
  numColumns?: Integer | EyeOptions<D>,
  options?: EyeOptions<D>,
) => Result<N, Asked<D, 'float32'>> = (...args) =>
  compose(
    'eye',
    'numRows; numColumns batchShape dtype',
    args,
    (numRows: unknown, { numColumns, batchShape, dtype }: EyeOptions) => {
      const [rows, columns] = [numRows, numColumns ?? numRows].map((size) =>
        countUpTo(inDType(operand(shapeInput('', size)), 'int32')),
      );
      const identity = inDType(ops.equal(ops.expandDims(rows, 1), columns), dtypeOr(dtype, 'float32'));
      if (batchShape === undefined) return identity;
      const batch = ops.reshape(inDType(operand(shapeInput('', batchShape)), 'int32'), [-1]);
      return ops.broadcastTo(identity, ops.concat([batch, ops.shape(identity)], 0));
    },
  );
