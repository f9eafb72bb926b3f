import { apply } from '../graph/dispatch/bind.js';
import { eagerly } from '../graph/dispatch/context.js';
import { readInput } from '../graph/dispatch/inputs.js';
import { type TensorLike, toTensor } from '../graph/dispatch/to-tensor.js';
import { opNamed } from '../runtime/core/op-table.js';
import { typeNamed } from '../runtime/dtypes.js';
import { tidy } from '../runtime/scope.js';
import type { Tensor } from '../runtime/tensor.js';

/** What {@link compare} gives. An error is `other - reference`. */
export interface Comparison {
  /** The largest magnitude of an error. */
  maxAbsError: number;
  /** The bias. */
  meanError: number;
  /** The root of the mean squared error. */
  rmse: number;
  /** The power of the reference over that of the error, in decibels. It is Infinity if there is no error. */
  snrDb: number;
  /** How many pairs hold a NaN or an infinity. The other figures leave them out. */
  nonFinite: number;
}

/** Totals that add up over the pieces of a tensor. */
export interface ErrorSums {
  count: number;
  nonFinite: number;
  maxAbsError: number;
  sumError: number;
  sumSquaredError: number;
  sumSquaredReference: number;
}

export function errorSums(reference: TensorLike, other: TensorLike): ErrorSums {
  return tidy(() => {
    const types = [reference, other].map((value) => readInput('compare', value).type);
    // Plain numbers in a narrow dtype would hide the very error that is asked for.
    const plain = typeNamed(types.some((type) => type?.name === 'float32') ? 'float32' : 'float64');
    const tensors = [reference, other].map((value, i) => toTensor('compare', value, types[i] ?? plain));
    const sums = eagerly(() => apply<Tensor>(opNamed('compare'), tensors)).data<Float64Array>();
    const [nonFinite, maxAbsError, sumError, sumSquaredError, sumSquaredReference] = sums;
    return { count: tensors[0].size, nonFinite, maxAbsError, sumError, sumSquaredError, sumSquaredReference };
  });
}

export function summarizeError(sums: ErrorSums): Comparison {
  const { count, nonFinite, maxAbsError, sumError, sumSquaredError, sumSquaredReference } = sums;
  const finite = Math.max(count - nonFinite, 1);
  return {
    maxAbsError,
    meanError: sumError / finite,
    rmse: Math.sqrt(sumSquaredError / finite),
    snrDb: sumSquaredError === 0 ? Infinity : 10 * Math.log10(sumSquaredReference / sumSquaredError),
    nonFinite,
  };
}

/** How far `other` is from `reference`, measured in float64. They have one shape, and any real dtypes. */
export function compare(reference: TensorLike, other: TensorLike): Comparison {
  return summarizeError(errorSums(reference, other));
}
