// Numbers are spelled one way in every locale, as they are in code.
import type { Comparison } from 'tensorcast';

/** A number to at most `digits` significant digits. */
export function formatNumber(value: number, digits = 6): string {
  if (!Number.isFinite(value)) return String(value);
  const rounded = Number(value.toPrecision(digits));
  const magnitude = Math.abs(rounded);
  return magnitude !== 0 && (magnitude < 1e-4 || magnitude >= 1e9) ? rounded.toExponential() : String(rounded);
}

/** Every digit that tells a number from its neighbours, with the sign of zero. */
export const formatExact = (value: number): string => (Object.is(value, -0) ? '-0' : String(value));

export const formatCount = (count: number): string => count.toLocaleString('en-US');

/** Near the whole it takes more digits, so that only the whole is 100%. */
export function formatPercent(fraction: number): string {
  const gap = Math.abs(1 - fraction);
  const digits = gap > 0 && gap < 1e-3 ? Math.min(16, 4 - Math.ceil(Math.log10(gap))) : 4;
  return `${formatNumber(fraction * 100, digits)}%`;
}

/** A signal-to-noise ratio. */
export function formatSnr({ maxAbsError, snrDb, nonFinite }: Comparison): string {
  if (maxAbsError > 0) return `${snrDb.toFixed(1)} dB`;
  // The values that were left out may all have overflowed.
  return nonFinite ? '–' : 'exact';
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${formatNumber(bytes / 1000 ** power, 3)} ${units[power]}`;
}

export function formatShape(shape: readonly (number | null)[] | null): string {
  return shape ? `[${shape.map((size) => size ?? '?').join(', ')}]` : 'unknown rank';
}
