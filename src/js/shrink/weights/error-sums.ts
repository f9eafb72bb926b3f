import type { ErrorSums } from '../../api/compare.js';

export const NO_ERROR: ErrorSums = {
  count: 0,
  nonFinite: 0,
  maxAbsError: 0,
  sumError: 0,
  sumSquaredError: 0,
  sumSquaredReference: 0,
};

export function addErrors(a: ErrorSums, b: ErrorSums): ErrorSums {
  return {
    count: a.count + b.count,
    nonFinite: a.nonFinite + b.nonFinite,
    maxAbsError: Math.max(a.maxAbsError, b.maxAbsError),
    sumError: a.sumError + b.sumError,
    sumSquaredError: a.sumSquaredError + b.sumSquaredError,
    sumSquaredReference: a.sumSquaredReference + b.sumSquaredReference,
  };
}
