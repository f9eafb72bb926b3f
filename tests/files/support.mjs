import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';
import { expect } from 'vitest';

export const sample = (name) => readFileSync(new URL(`../../samples/${name}`, import.meta.url));

/** A tensor, or a collection of them, as data that `toEqual` compares bit for bit. */
export function plain(value) {
  if (value instanceof tf.Tensor)
    return `${value.dtype} [${value.shape}] ${Buffer.from(value.bytes()).toString('hex')}`;
  return new Map([...(value instanceof Map ? value : Object.entries(value))].map(([name, x]) => [name, plain(x)]));
}

/** A version 2.0 .npy file with any header. */
export function npyFile(header, data = []) {
  const text = Buffer.from(`${header}\n`);
  return Buffer.concat([
    Buffer.from('\x93NUMPY\x02\x00', 'latin1'),
    new Uint8Array(Uint32Array.of(text.length).buffer),
    text,
    Buffer.from(data),
  ]);
}

/** The .npy file that NumPy writes for a Fortran-order, big-endian copy of a float32 tensor. */
export function reversedNpyFile(x) {
  const data = Buffer.from(tf.transpose(x).bytes()).swap32();
  return npyFile(`{'descr': '>f4', 'fortran_order': True, 'shape': (${x.shape},), }`, data);
}

/** A .safetensors file with any header, given as an object or as text. */
export function safetensorsFile(header, data = []) {
  const text = Buffer.from(typeof header === 'string' ? header : JSON.stringify(header));
  return Buffer.concat([new Uint8Array(BigUint64Array.of(BigInt(text.length)).buffer), text, Buffer.from(data)]);
}

export const entry = (dtype, shape, start, end) => ({ dtype, shape, data_offsets: [start, end] });

/** Expects a refusal that leaves no tensor behind. */
export function expectRefusal(call, message, code = 'INVALID_FILE') {
  const { numTensors, numBytes } = tf.memory();
  expect(call).toThrow(expect.objectContaining({ code, message: expect.stringMatching(message) }));
  expect(tf.memory()).toMatchObject({ numTensors, numBytes });
}
