// The shared memory that requests and replies pass through. src/bindings/channel.h is its other end.
import { type ErrorCode, refuse } from '../errors.js';
import { core } from './core.js';

/** In the order of the core's ErrorCode, which starts at 1. */
const CODES: readonly ErrorCode[] = [
  'INVALID_ARGUMENT',
  'INVALID_DTYPE',
  'INVALID_SHAPE',
  'INVALID_VALUE',
  'LIMIT_EXCEEDED',
  'OUT_OF_MEMORY',
  'INVALID_GRAPH',
  'INVALID_FEED',
  'UNINITIALIZED_VARIABLE',
];
export const OUT_OF_MEMORY = CODES.indexOf('OUT_OF_MEMORY') + 1;
export const MAX_RANK = 32;
export const MAX_ELEMENTS = 2 ** 31 - 1;
/** The most words that one tensor takes in a request or a reply. */
export const TENSOR_WORDS = MAX_RANK + 4;

const textAddress = core.textAddress();
const encoder = new TextEncoder();
const decoder = new TextDecoder();
let capacity = 1024;
let wordsAddress = core.reserveWords(capacity);
let view: Float64Array = new Float64Array(0);

/** The words of a request or a reply. The view lasts until the next call into the core. */
export function words(): Float64Array {
  if (view.length === 0) view = new Float64Array(core.HEAPU8.buffer, wordsAddress, capacity);
  return view;
}

/** Makes room for a request or a reply of `count` words, and says whether there was any. */
export function reserveWords(count: number): boolean {
  if (count <= capacity) return true;
  const address = core.reserveWords(Math.min(count, MAX_ELEMENTS));
  if (address === 0) {
    setText(`out of memory: cannot allocate ${8 * count} bytes for the arguments`);
    return false;
  }
  [wordsAddress, capacity, view] = [address, count, new Float64Array(0)];
  return true;
}

/** Writes a count and then the items at word `at`, and gives the next free word. */
export function writeList(request: Float64Array, at: number, items: readonly number[]): number {
  request[at] = items.length;
  for (let i = 0; i < items.length; i++) request[at + 1 + i] = items[i];
  return at + 1 + items.length;
}

export function text(): string {
  const rest = core.HEAPU8.subarray(textAddress);
  return decoder.decode(rest.subarray(0, rest.indexOf(0)));
}

/** Takes up to 600 characters. */
export function setText(value: string): void {
  const { written } = encoder.encodeInto(value, core.HEAPU8.subarray(textAddress, textAddress + 2047));
  core.HEAPU8[textAddress + written] = 0;
}

/** Throws the refusal that a status other than 0 stands for. */
export function check(caller: string, status: number): void {
  if (status !== 0) refuse(CODES[status - 1], caller, text());
}
