// The small models that generator/ saved with Keras 3 and Keras 2, with Keras's answers.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import * as tf from 'tensorcast';
import { difference } from '../conformance/compare.mjs';
import { bytesOf } from '../models/cases.mjs';

export const readFixture = (name) => new Uint8Array(readFileSync(new URL(`cases/${name}`, import.meta.url)));

const readSuite = (suite) =>
  gunzipSync(readFixture(`${suite}.jsonl.gz`))
    .toString()
    .trim()
    .split('\n')
    .map(JSON.parse);

export const cases = ['keras3', 'keras2', 'variants3', 'variants2']
  .flatMap(readSuite)
  .map((testCase) => ({ ...testCase, file: bytesOf(testCase.file) }));

export const caseNamed = (id) => cases.find((testCase) => testCase.id === id);

export const decode = (value) =>
  value.$strings
    ? tf.constant(value.$strings, 'string', value.shape)
    : tf.fromBytes(bytesOf(value.$tensor), value.dtype, value.shape);

/** One tensor, or a list of them if there are several, as a Keras model takes and gives them. */
export const decodeOneOrAll = (values) => (values.length > 1 ? values.map(decode) : decode(values[0]));

export function expectAnswers(got, wants) {
  const tensors = [got].flat();
  assert.equal(tensors.length, wants.length);
  for (const [i, want] of wants.entries()) assert.equal(difference(tensors[i], want, want.tolerance), undefined);
}

/** Runs a model from `tf.loadModel` on a case's inputs, and gives its outputs in order. */
export function runCase(model, { inputs }) {
  return Object.values(model.run(Object.fromEntries(inputs.map((value, i) => [model.inputs[i]?.name, decode(value)]))));
}
