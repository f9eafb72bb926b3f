// Checks cases and hashes their results, so that two engines can be compared bit for bit: a case with a tolerance
// passes on both even when they differ. Runs in Node and in browsers.
import { check } from './check.mjs';
import { valuesOf } from './compare.mjs';

/** Text that is equal exactly when the bits are, NaN payloads aside. */
function spell(tf, value) {
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);
  if (value instanceof tf.Tensor)
    return `${value.dtype} [${value.shape}] ${spell(tf, valuesOf(value.bytes(), value.dtype))}`;
  return `(${Array.from(Symbol.iterator in value ? value : Object.entries(value), (item) => spell(tf, item))})`;
}

export async function sha256(text) {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Runs each `{ suite, graph }` of `plan`. Gives the failures, and a line with a hash for each result. */
export async function survey(tf, plan, readCases) {
  const failures = [];
  const hashes = [];
  for (const { suite, graph } of plan) {
    for (const testCase of await readCases(suite)) {
      let bits = 'refused';
      const onResult = (result) => {
        bits = spell(tf, result);
      };
      const problem = check(tf, testCase, { graph, onResult });
      if (problem) failures.push(problem);
      hashes.push(`${testCase.id}${graph ? ' in a graph' : ''}: ${await sha256(bits)}`);
    }
  }
  return { failures, hashes };
}
