// Reads what generator/ wrote.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import * as tf from 'tensorcast';

export function readCases(suite) {
  const lines = gunzipSync(readFileSync(new URL(`cases/${suite}.jsonl.gz`, import.meta.url)));
  return lines.toString().trim().split('\n').map(JSON.parse);
}

export const bytesOf = (base64) => new Uint8Array(Buffer.from(base64, 'base64'));

function decode(value) {
  if ('$bytes' in value) return bytesOf(value.$bytes);
  if ('$strings' in value) return tf.constant(value.$strings, 'string', value.shape);
  return tf.fromBytes(bytesOf(value.$tensor), value.dtype, value.shape);
}

export const decodeAll = (values) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, decode(value)]));

function withFiles(testCase) {
  return { ...testCase, files: new Map(Object.entries(testCase.files).map(([path, data]) => [path, bytesOf(data)])) };
}

/** Each has `files`, a Map from path to bytes, and `calls`. */
export const models = Object.fromEntries(readCases('models').map((testCase) => [testCase.id, withFiles(testCase)]));

export const foreignFiles = withFiles(readCases('foreign')[0]).files;
