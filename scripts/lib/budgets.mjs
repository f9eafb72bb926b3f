// The sizes that applications pay, bundled, minified and gzipped.
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { root } from './shell.mjs';

/** Budgets are in bytes. */
export const APPS = [
  {
    title: 'Loading and running a model',
    budget: 250_000,
    code: `import { loadModel } from 'tensorcast';
      const model = await loadModel('model');
      console.log(model.run(new Float32Array(4)).scores.data());`,
  },
  {
    title: "The README's dtype example, from `tensorcast/core`",
    budget: 77_000,
    code: `import * as tf from 'tensorcast/core';
      const a = tf.constant([[1, 2, 3], [4, 5, 6]]);
      console.log(tf.onesLike(a, 5).dtype, tf.divide(a, tf.size(a)).dtype);
      console.log(tf.stochasticCast([0.3, 1.5, 300], 'int8', { seed: [1, 2] }).toArray());`,
  },
];

/** @param {string} code @param {string} [folder] where its imports are resolved from */
export async function bundledSize(code, folder = root) {
  const stdin = { contents: code, resolveDir: folder };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, format: 'esm', write: false });
  return gzipSync(outputFiles[0].contents, { level: 9 }).length;
}
