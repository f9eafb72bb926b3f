// The shared memory that requests and replies pass through. src/bindings/channel.h is its other end.
import { type ErrorCode, refuse } from '../errors.js';
import { core } from './core.js';

export const MAX_RANK = 32;
export const MAX_ELEMENTS = 2 ** 31 - 1;
/** The most words that one tensor takes in a request or a reply. */
export const TENSOR_WORDS = 2 * MAX_RANK + 4;

const textAddress = core.textAddress();
const TEXT_BYTES = 2048;
let capacity = 1024;
let wordsAddress = core.reserveWords(capacity);
let view: Float64Array = new Float64Array(0);

/** The words of a request or a reply. The view lasts until the next call into the core. */
export function words(): Float64Array {
  if (view.length === 0) view = new Float64Array(core.HEAPU8.buffer, wordsAddress);
  return view;
}

/** The words of a reply for which the core may have made more room. */
export function replyWords(): Float64Array {
  const address = core.reserveWords(0);
  if (address !== wordsAddress) [wordsAddress, view] = [address, new Float64Array(0)];
  return words();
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

/** It is decoded from a copy, since a browser's decoder refuses a view of a shared heap. */
export function text(): string {
  return core.UTF8ArrayToString(core.HEAPU8.slice(textAddress, core.HEAPU8.indexOf(0, textAddress)));
}

/** Takes up to 600 characters. */
export function setText(value: string): void {
  core.stringToUTF8(value, textAddress, TEXT_BYTES);
}

core.describeErrorCodes();
/** In the order of the core's ErrorCode, which starts at 1. */
const CODES = text().split(' ') as ErrorCode[];
export const OUT_OF_MEMORY = CODES.indexOf('OUT_OF_MEMORY') + 1;

/** The status for a code. To the core, a file that an op decodes is one more value. */
export const statusOf = (code: ErrorCode): number => CODES.indexOf(CODES.includes(code) ? code : 'INVALID_VALUE') + 1;

/** Throws the refusal that a status other than 0 stands for. */
export function check(caller: string, status: number): void {
  if (status !== 0) refuse(CODES[status - 1], caller, text());
}
