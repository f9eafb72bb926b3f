import type { Comparison } from '../../api/compare.js';

export const ERROR_HEADINGS = ['max error', 'bias', 'rmse', 'SNR dB'];

/** The cells under `ERROR_HEADINGS`. */
export function errorCells(error: Comparison | undefined): string[] {
  if (!error) return ERROR_HEADINGS.map(() => '');
  const { maxAbsError, meanError, rmse, snrDb, nonFinite } = error;
  const sizes = [maxAbsError, meanError, rmse].map((value) => (value === 0 ? '0' : value.toExponential(2)));
  if (maxAbsError > 0) return [...sizes, snrDb.toFixed(1)];
  // The values that were left out may all have overflowed.
  return [...sizes, nonFinite ? '-' : 'exact'];
}

/** Says what the figures leave out. */
export function errorNote(error: Comparison | undefined): string {
  return error?.nonFinite ? `${error.nonFinite} not finite` : '';
}
