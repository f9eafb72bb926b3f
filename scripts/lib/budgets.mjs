// The sizes that applications pay: all that they fetch, bundled, minified and gzipped.
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { root } from './shell.mjs';

/** @param {string} path */
const running = (path) => `import { loadModel } from 'tensorcast';
  const model = await loadModel(${JSON.stringify(join(root, path))});
  const [{ shape }] = model.inputs;
  const row = (axis) => (axis < shape.length ? Array.from({ length: shape[axis] ?? 1 }, () => row(axis + 1)) : 0);
  Object.values(model.run(row(0)))[0].data();`;

/** In bytes. The benchmark says whether a `budget` is met. A test holds each below its `ceiling`, so that none creeps up. */
export const APPS = [
  {
    title: 'Loading and running a graph model',
    budget: 320_000,
    ceiling: 375_000,
    code: running('samples/digits-cnn'),
  },
  {
    title: 'Loading and running a `.keras` file',
    budget: 380_000,
    ceiling: 380_000,
    code: running('samples/digits.keras'),
  },
  {
    title: 'Loading and running a `.tflite` file',
    budget: 320_000,
    ceiling: 355_000,
    code: running('samples/digits-int8.tflite'),
  },
  {
    title: "The README's dtype example, from `tensorcast/core`",
    budget: 85_000,
    ceiling: 85_000,
    code: `import * as tf from 'tensorcast/core';
      const a = tf.constant([[1, 2, 3], [4, 5, 6]]);
      tf.onesLike(a, 5).dtype + tf.divide(a, tf.size(a)).dtype;
      tf.stochasticCast([0.3, 1.5, 300], 'int8', { seed: [1, 2] }).toArray();`,
  },
];

/**
 * Bundles an application into chunks, runs it, and adds up those that it loaded.
 * @param {string} code
 * @param {string} [folder] where its imports are resolved from
 */
export async function fetchedSize(code, folder = root) {
  const outdir = mkdtempSync(join(tmpdir(), 'tensorcast-size-'));
  try {
    await build({
      stdin: { contents: code, resolveDir: folder },
      bundle: true,
      splitting: true,
      minify: true,
      format: 'esm',
      banner: { js: 'console.log(import.meta.url);' },
      outdir,
      outExtension: { '.js': '.mjs' },
      logLevel: 'error',
    });
    const { stdout } = await promisify(execFile)(process.execPath, [join(outdir, 'stdin.mjs')]);
    const fetched = stdout.trim().split('\n');
    return fetched.reduce((sum, url) => sum + gzipSync(readFileSync(new URL(url)), { level: 9 }).length, 0);
  } finally {
    rmSync(outdir, { recursive: true });
  }
}
