// String functions that the core calls while it runs an op. src/bindings/host.cpp is the other end.
import { core } from './core.js';

/** It must not throw, nor call into the core. */
export type Transform = (bytes: Uint8Array) => Uint8Array;

const transforms: Transform[] = [];
const numbers = new Map<string, number>();

function transform(number: number, from: number, length: number, to: number, room: number): number {
  const result = transforms[number](core.HEAPU8.slice(from, from + length));
  if (result.length <= room) core.HEAPU8.set(result, to);
  return result.length;
}

/** The number by which the core calls the function that `key` stands for, which is made at its first use. */
export function transformNumber(key: string, make: () => Transform): number {
  Object.assign(core, { transform });
  if (!numbers.has(key)) numbers.set(key, transforms.push(make()) - 1);
  return numbers.get(key) as number;
}
