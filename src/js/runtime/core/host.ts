// The functions that the core calls while it runs the op `host.call`. src/bindings/host.cpp is the other end.

import { typeByNumber } from '../dtypes.js';
import { TensorcastError } from '../errors.js';
import { decodeText, encodeText } from '../text.js';
import { arrayOver, type TypedArray } from '../values/arrays.js';
import { byteStringsIn, packedLength, packStrings } from '../values/strings.js';
import { statusOf } from './channel.js';
import { core } from './core.js';

/** A copy of a tensor: the bytes of each string, or a typed array of the elements as they are stored. */
export interface HostArray<Data = TypedArray | readonly Uint8Array[]> {
  readonly shape: readonly number[];
  readonly data: Data;
}

/** It may refuse, and must not call into the core. */
export type HostFunction = (inputs: HostArray[], options: never) => HostArray[];

const functions = new Map<string, HostFunction>();
/** The results of the latest call that the core has yet to take. */
let pending: HostArray[] = [];

function readCall(address: number): { request: string; inputs: HostArray[] } {
  const words = new Uint32Array(core.HEAPU8.buffer, address);
  let at = 0;
  const nextBytes = (): Uint8Array => core.HEAPU8.slice(words[at], words[at++] + words[at++]);
  const request = decodeText(nextBytes());
  const inputs = Array.from({ length: words[at++] }, (): HostArray => {
    const [type, bytes] = [typeByNumber(words[at++]), nextBytes()];
    const shape = Array.from({ length: words[at++] }, () => words[at++]);
    return { shape, data: type.name === 'string' ? byteStringsIn(bytes, shape) : arrayOver(bytes, type) };
  });
  return { request, inputs };
}

const host = {
  run(address: number, message: number, room: number): number {
    const { request, inputs } = readCall(address);
    const [name, options] = JSON.parse(request);
    try {
      pending = (functions.get(name) as HostFunction)(inputs, options as never);
      return 0;
    } catch (error) {
      if (!(error instanceof TensorcastError)) throw error;
      core.HEAPU8.set([...encodeText(error.detail).subarray(0, room - 1), 0], message);
      return statusOf(error.code);
    }
  },
  describe(address: number): number {
    const [{ shape, data }] = pending;
    new Float64Array(core.HEAPU8.buffer, address).set([shape.length, ...shape]);
    return ArrayBuffer.isView(data) ? data.byteLength : packedLength(data);
  },
  take(address: number): void {
    const { data } = pending.shift() as HostArray;
    if (ArrayBuffer.isView(data))
      core.HEAPU8.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), address);
    else packStrings(data, core.HEAPU8.subarray(address));
  },
};

export function registerHostFunction(name: string, run: HostFunction): void {
  Object.assign(core, { host });
  functions.set(name, run);
}
