// Checks cases through a package's public API. Runs in Node and in browsers.
import { difference, fromBase64 } from './compare.mjs';

/** The cases in the bytes of a `.jsonl.gz` file. */
export async function parseCases(gzipped) {
  const text = await new Response(new Blob([gzipped]).stream().pipeThrough(new DecompressionStream('gzip'))).text();
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** Bytes at an odd offset inside a larger buffer, as Node's pooled Buffers are. There, they are a Buffer. */
function pooled(base64) {
  const bytes = fromBase64(base64);
  const pool = globalThis.Buffer?.alloc(bytes.length + 8) ?? new Uint8Array(bytes.length + 8);
  pool.set(bytes, 3);
  return pool.subarray(3, -5);
}

function decode(tf, value, wrap) {
  if (value === null) return undefined;
  if (typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map((item) => decode(tf, item, wrap));
  if ('$tensor' in value) return wrap(tf.fromBytes(pooled(value.$tensor), value.dtype, value.shape));
  if ('$bytes' in value) return pooled(value.$bytes);
  if ('$bigint' in value) return BigInt(value.$bigint);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, decode(tf, item, wrap)]));
}

function invoke(tf, { call, args }, wrap = (tensor) => tensor) {
  const target = call.split('.').reduce((scope, name) => scope?.[name], tf);
  if (typeof target !== 'function') throw new ReferenceError('the package has no such function');
  return target(...decode(tf, args, wrap));
}

/** Runs a node, or each node of an object such as `quantize` gives, and checks what was inferred for it. */
function evaluate(session, feeds, built) {
  if (typeof built !== 'object') return built;
  if (!('dtype' in built)) {
    return Object.fromEntries(Object.entries(built).map(([key, item]) => [key, evaluate(session, feeds, item)]));
  }
  const result = session.run(built, feeds);
  const [inferred, actual] = [built, result].map(({ dtype, shape }) => `${dtype} [${shape}]`);
  if (inferred !== actual) throw new ReferenceError(`inferred ${inferred}, but the run gave ${actual}`);
  return result;
}

/** The same call with every tensor fed through a placeholder. */
function invokeInGraph(tf, testCase) {
  const graph = new tf.Graph();
  const feeds = new Map();
  let session;
  try {
    const built = invoke(tf, testCase, (tensor) => {
      const input = graph.asDefault(() => tf.placeholder(tensor.dtype, tensor.shape));
      feeds.set(input, tensor);
      return input;
    });
    if (feeds.size === 0) return built;
    session = new tf.Session(graph);
    return evaluate(session, feeds, built);
  } finally {
    session?.dispose();
    graph.dispose();
  }
}

function problemOf(tf, testCase, { graph, onResult }) {
  let result;
  try {
    for (const step of testCase.before ?? []) invoke(tf, step);
    result = graph ? invokeInGraph(tf, testCase) : invoke(tf, testCase);
  } catch (error) {
    const refusal =
      error instanceof Error && !(error instanceof ReferenceError || error instanceof WebAssembly.RuntimeError);
    if (!testCase.error || !refusal) return `threw ${error}`;
    const missing = testCase.error.filter((word) => !error.message.toLowerCase().includes(word));
    return missing.length ? `the message lacks ${missing.join(', ')}: ${error.message}` : undefined;
  }
  onResult?.(result);
  return testCase.error ? 'it should have thrown' : difference(result, testCase.want, testCase.tolerance);
}

/** A line that says why a case fails or leaks, or undefined. `onResult` sees the result before it is freed. */
export function check(tf, testCase, options) {
  const before = tf.memory().numBytes;
  let problem;
  tf.tidy(() => {
    problem = problemOf(tf, testCase, options);
  });
  const leaked = tf.memory().numBytes - before;
  if (leaked > 0) problem ??= `leaked ${leaked} bytes`;
  return problem && `${testCase.id} (${testCase.source}): ${problem}`;
}
