import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { READ } from './mutations.mjs';
import { expectRefusal } from './support.mjs';

const FILES = {
  readNpy: tf.writeNpy([1, 2, 3]),
  readNpz: tf.writeNpz({ a: [1, 2, 3] }, { compress: true }),
  readSafetensors: tf.writeSafetensors({ a: [1, 2, 3] }),
};

describe.each(Object.entries(READ))('%s', (reader, read) => {
  test.each([
    [/empty/, ''],
    [/Git LFS pointer/, 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n'],
    [/error page/, '\n<!DOCTYPE html><title>404</title>'],
    [/error page/, '<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>'],
    [/error page.*Entry not found/, 'Entry not found'],
    [/error page.*Invalid credentials/, '{"error":"Invalid credentials"}'],
    [/pickle/, Buffer.from('\x80\x04\x95\x05\0\0\0\0\0\0\0]\x94K\x01a.', 'latin1')],
    [/pickle/, zipSync({ 'archive/data.pkl': new Uint8Array(5) })],
    [/gzip/, gzipSync('weights')],
    [/GGUF/, 'GGUF\x03\0\0\0\0\0\0\0'],
  ])('says what it was given: %s', (message, content) => {
    expectRefusal(() => read(Buffer.from(content)), message);
  });

  test('names the reader of another format', () => {
    for (const [other, file] of Object.entries(FILES)) {
      if (other !== reader) expectRefusal(() => read(file), new RegExp(`for ${other}$`));
    }
  });

  test('says that a file is truncated, wherever it is cut', () => {
    for (let length = 1; length < FILES[reader].length; length++) {
      expectRefusal(() => read(FILES[reader].subarray(0, length)), /truncated/);
    }
  });

  test('takes any view of the bytes, and leaves them alone', () => {
    const pool = new Uint8Array(FILES[reader].length + 9);
    pool.set(FILES[reader], 3);
    const copy = pool.slice();
    expect(read(new DataView(pool.buffer, 3, FILES[reader].length))).toBeTruthy();
    expect(read(pool.slice(3, -6).buffer)).toBeTruthy();
    expect(pool).toEqual(copy);
  });

  test('refuses a path, or a detached buffer', () => {
    expectRefusal(() => read('model.bin'), /expected an ArrayBuffer/, 'INVALID_ARGUMENT');
    const buffer = new ArrayBuffer(8);
    structuredClone(buffer, { transfer: [buffer] });
    expectRefusal(() => read(buffer), /detached/, 'INVALID_ARGUMENT');
  });
});
