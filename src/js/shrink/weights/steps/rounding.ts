import type { Fail } from '../../../formats/failure.js';
import { encodeText } from '../../../runtime/text.js';
import type { Settings } from '../options.js';

/**
 * The seed of a tensor's own random stream, or undefined when rounding to nearest.
 * Released files are reproduced from this rule, so it must not change.
 */
export async function tensorSeed(
  name: string,
  { rounding, seed = 0 }: Pick<Settings, 'rounding' | 'seed'>,
  fail: Fail,
): Promise<[number, number] | undefined> {
  if (rounding !== 'stochastic') return undefined;
  if (!crypto.subtle) {
    fail('stochastic rounding takes SHA-256, which browsers offer only on https or localhost', 'UNSUPPORTED_ENGINE');
  }
  const text = encodeText(`${seed}:${name}`) as Uint8Array<ArrayBuffer>;
  const digest = new DataView(await crypto.subtle.digest('SHA-256', text));
  return [digest.getInt32(0, true), digest.getInt32(4, true)];
}
