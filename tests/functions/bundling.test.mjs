import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';

test('a bundle has the functions that an app uses and the chained methods, and no others', async () => {
  const contents = `import * as tf from 'tensorcast';
    export const answer = tf.erf(tf.constant([0, 9], 'float32')).add(20.5).reduceSum().item();`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    format: 'esm',
    write: false,
  });
  const [{ text }] = outputFiles;
  for (const unused of ['signal.stft', 'image.resize', 'nn.conv2d', 'searchsorted', 'xlog1py', 'asinh']) {
    expect(text.includes(`"${unused}"`), unused).toBe(false);
  }
  const { answer } = await import(`data:text/javascript;base64,${Buffer.from(text).toString('base64')}`);
  expect(answer).toBe(42);
});
