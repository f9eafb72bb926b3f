// Fused multiply-add in loaded models, and nowhere else.
import { execFileSync } from 'node:child_process';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';
import { expectRejection } from './support.mjs';

/** Node 20 has relaxed SIMD only behind this flag, and later ones do not know it. */
const FLAGS = process.versions.node.startsWith('20.') ? ['--experimental-wasm-relaxed-simd'] : [];

function countsIn(entry) {
  const script = `
    import * as tf from '${entry}';
    import { countRoundedOnce } from './tests/models/rounded-once.mjs';
    await tf.startThreads?.(2);
    console.log(JSON.stringify(await countRoundedOnce(tf)));`;
  const output = execFileSync(process.execPath, [...FLAGS, '--input-type=module', '-e', script], { cwd: root });
  return JSON.parse(output);
}

test.each(['tensorcast', 'tensorcast/threads'])('in %s, only a model that may round otherwise does', (entry) => {
  const each = (share) => ({ dense: share, depthwise: share, batched: share });
  expect(countsIn(entry)).toEqual({ model: each(1), reproducible: each(0), graph: each(0) });
});

test('`reproducible` must be a boolean', async () => {
  const loading = tf.loadModel(`${root}samples/digits-cnn`, { reproducible: 'yes' });
  await expectRejection(loading, 'INVALID_ARGUMENT', 'reproducible must be true or false');
});
