import { createHash } from 'node:crypto';
import { reject } from './refusal.js';

export interface RoundingOptions {
  rounding: 'nearest' | 'stochastic';
  seed?: number;
}

export function checkRounding({ rounding, seed }: RoundingOptions): void {
  if (seed !== undefined && rounding !== 'stochastic') reject('--seed has no effect without --rounding stochastic');
}

/**
 * The seed of a tensor's own random stream, or undefined when rounding to nearest.
 * Released files are reproduced from this rule, so it must not change.
 */
export function tensorSeed(name: string, { rounding, seed = 0 }: RoundingOptions): [number, number] | undefined {
  if (rounding === 'nearest') return undefined;
  const digest = createHash('sha256').update(`${seed}:${name}`).digest();
  return [digest.readInt32LE(0), digest.readInt32LE(4)];
}
