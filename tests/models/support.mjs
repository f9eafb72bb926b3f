// The generated models and graphs, and checks of them against TensorFlow's recorded outputs.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import * as tf from 'tensorcast';
import { expect, onTestFinished } from 'vitest';
import { difference, fromBase64, valuesOf } from '../conformance/compare.mjs';
import { decodeAll } from './cases.mjs';

export * from './cases.mjs';
export const readSample = (name) => readFileSync(new URL(`../../samples/${name}`, import.meta.url));

/** Floats may be off by 1e-5 of the largest value; all else is exact, unless an `absolute` error is allowed. */
export function expectOutputs(got, wants, absolute) {
  for (const [name, want] of Object.entries(wants)) {
    if (want.$strings) {
      expect({ shape: got[name].shape, strings: got[name].data() }, name).toEqual({
        shape: want.shape,
        strings: want.$strings,
      });
      continue;
    }
    const sizes = Array.from(valuesOf(fromBase64(want.$tensor), want.dtype), Math.abs).filter(Number.isFinite);
    const tolerance = /float|complex/.test(want.dtype)
      ? { absolute: 1e-5 * Math.max(0, ...sizes), relative: 0 }
      : absolute && { absolute, relative: 0 };
    expect(difference(got[name], want, tolerance), name).toBeUndefined();
  }
}

/** Makes a case's calls in order, and disposes of the model. */
export function expectCalls(model, { calls }) {
  onTestFinished(() => model.dispose());
  for (const { signature, inputs, want } of calls) {
    tf.tidy(() => expectOutputs(model.run(decodeAll(inputs), { signature, outputs: Object.keys(want) }), want));
  }
}

/** Expects a promise to be refused with this code, and a message that has each of the texts. */
export async function expectRejection(promise, code, ...texts) {
  const error = await promise.then(
    () => undefined,
    (caught) => caught,
  );
  expect(error).toBeInstanceOf(tf.TensorcastError);
  expect(error.code, error.message).toBe(code);
  for (const text of texts) expect(error.message).toContain(text);
  return error;
}

/** A folder with these files, which lasts for one test. */
export function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), 'tensorcast-models-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, bytes] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
  return folder;
}

/** A copy of `files` with some replaced, or removed if their value is undefined. */
export function changed(files, changes) {
  const entries = [...new Map([...files, ...Object.entries(changes)])].filter(([, data]) => data !== undefined);
  return new Map(entries.map(([path, data]) => [path, Buffer.from(data)]));
}

/** A TensorFlow.js model whose model.json has been through `edit`. */
export function edited(files, edit) {
  const json = JSON.parse(Buffer.from(files.get('model.json')));
  edit(json);
  return changed(files, { 'model.json': JSON.stringify(json) });
}

export const prefixed = (files, prefix) => new Map([...files].map(([path, bytes]) => [prefix + path, bytes]));
