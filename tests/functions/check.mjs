// Makes Python's calls through the public API, and compares the results with TensorFlow's.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import * as tf from 'tensorcast';
import { difference } from '../conformance/compare.mjs';

/** How a call gets its tensors: as they are, or through placeholders with their shapes, or with their ranks alone. */
export const MODES = ['eager', 'graph', 'ranks'];

const SPECIALS = { None: null, inf: Infinity, '-inf': -Infinity };

export function readCases(suite, folder = fileURLToPath(new URL('cases', import.meta.url))) {
  const lines = gunzipSync(readFileSync(join(folder, `${suite}.jsonl.gz`))).toString();
  return lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

function decode(value) {
  if (typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map(decode);
  if ('$special' in value) return SPECIALS[value.$special];
  if ('$tensor' in value) return tf.fromBytes(Buffer.from(value.$tensor, 'base64'), value.dtype, value.shape);
  if ('$strings' in value) return tf.constant(value.$strings, 'string', value.shape);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, decode(item)]));
}

function nestedDifference(got, want) {
  if ('$tensor' in want) return difference(got, want, want.tolerance);
  if ('$strings' in want) {
    const [gotText, wantText] = [
      [got.shape, got.data()],
      [want.shape, want.$strings],
    ].map((parts) => JSON.stringify(parts));
    return gotText === wantText ? undefined : `${gotText}, want ${wantText}`;
  }
  if (Array.isArray(want) && got?.length !== want.length) return `${got?.length} results, want ${want.length}`;
  return Object.entries(want)
    .map(([key, item]) => nestedDifference(got?.[key], item))
    .find(Boolean);
}

function inGraph(target, args, mode) {
  const graph = new tf.Graph();
  const feeds = new Map();
  const fed = (value) => {
    if (Array.isArray(value)) return value.map(fed);
    if (!(value instanceof tf.Tensor)) return value;
    const input = tf.placeholder(value.dtype, mode === 'ranks' ? value.shape.map(() => null) : value.shape);
    feeds.set(input, value);
    return input;
  };
  const session = new tf.Session(graph);
  try {
    const fetches = graph.asDefault(() => target(...args.map(fed)));
    const results = session.run(fetches, feeds);
    const unknown = fetches.shape?.some((size, axis) => size !== null && size !== results.shape[axis]);
    if (unknown) throw new Error(`the node has shape ${fetches.shape}, and its value ${results.shape}`);
    return results;
  } finally {
    session.dispose();
    graph.dispose();
  }
}

/** Says how a case fails, or returns undefined. */
export function check({ call, args, want }, mode, scope = tf) {
  const target = call.split('.').reduce((namespace, name) => namespace[name], scope);
  return tf.tidy(() =>
    nestedDifference(mode === 'eager' ? target(...decode(args)) : inGraph(target, decode(args), mode), want),
  );
}

/** The tensors that a call leaves behind once its results and arguments are disposed of. */
export function leakedBytes({ call, args }) {
  const target = call.split('.').reduce((namespace, name) => namespace[name], tf);
  const before = tf.memory().numBytes;
  const inputs = decode(args);
  tf.dispose([target(...inputs), inputs]);
  return tf.memory().numBytes - before;
}

/** Whether the number of a case's results depends on a size, so that it cannot be built without it. */
export const needsSizes = ({ call, args }) => call === 'unstack' && args.at(-1).num === undefined;
