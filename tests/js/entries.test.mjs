// tensorcast/core and tensorcast/threads, beside the main entry.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as tf from 'tensorcast';
import * as core from 'tensorcast/core';
import * as threads from 'tensorcast/threads';
import { describe, expect, onTestFinished, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';
import { chromiumPath, launchChromium, serveFolder } from '../support/browser.mjs';

/** The code and message of a refusal, or else the result's dtype and values. */
function outcome(call) {
  try {
    const result = call();
    return [result.dtype, result.toArray()];
  } catch (error) {
    return [error.code, error.message];
  }
}

describe('tensorcast/core', () => {
  test('runs the dtype example', () => {
    const a = core.constant([[1, 2, 3]]);
    expect(core.onesLike(a, 5).dtype).toBe('int16');
    expect(core.divide(a, core.size(a)).dtype).toBe('float64');
    expect(core.stochasticCast([0.3, 1.5, 300], 'int8', { seed: [1, 2] }).toArray()).toEqual([1, 2, 127]);
    expect(core.explain('divide', 'int8', 'int8')).toEqual(tf.explain('divide', 'int8', 'int8'));
  });

  test('has the ops behind each of its functions', () => {
    const [small, full] = [{ ...core }, { ...tf, ...tf.math }];
    const names = Object.keys(small).filter((name) => typeof small[name] === 'function' && /^[a-z]/.test(name));
    expect(names).toEqual(expect.arrayContaining(['add', 'cast', 'exp', 'range', 'tidy', 'zeros']));
    for (const name of names.filter((name) => !/memory|explain/i.test(name))) {
      for (const args of [[[0.5, 2]], [[1, 2], 3], [[0.5, 2], 1.5], [[true], 1, 2]]) {
        expect(
          outcome(() => small[name](...args)),
          name,
        ).toEqual(outcome(() => full[name](...args)));
      }
    }
  });

  test('leaves out the rest', () => {
    expect([core.Graph, core.loadModel, core.matmul]).toEqual([undefined, undefined, undefined]);
  });
});

/** Work of every kind that is shared among threads, as a digest of its bits. A page runs this too. */
async function digestOfWork(tf) {
  const sample = (...shape) => tf.random.statelessNormal(shape, [1, shape.length]);
  const [image, square] = [sample(3, 41, 43, 17), sample(301, 301)];
  const results = [
    tf.matmul(square, square),
    tf.matmul(sample(2, 301), sample(301, 999)),
    tf.stochasticCast(image, 'bfloat16', { seed: [3, 4] }),
    tf.add(image, sample(17)),
    tf.tanh(image),
    tf.softmax(square),
    tf.nn.conv2d(image, sample(3, 3, 17, 21), 1, 'SAME'),
    tf.nn.depthwiseConv2d(image, sample(3, 3, 17, 1), [1, 1, 1, 1], 'SAME'),
    tf.nn.conv2dTranspose(image, sample(3, 3, 5, 17), [3, 82, 86, 5], 2),
    tf.nn.maxPool2d(image, 3, 2, 'SAME'),
    tf.image.resize(image, [70, 50]),
    tf.constant('text that is long enough to be decoded in bulk'),
  ];
  const bytes = await new Blob(results.map((x) => (x.dtype === 'string' ? x.item() : x.data()))).arrayBuffer();
  return new Uint8Array(await crypto.subtle.digest('SHA-256', bytes)).join();
}

describe('tensorcast/threads', () => {
  test('has all of the main entry', () => {
    expect(Object.keys(threads).sort()).toEqual([...Object.keys(tf), 'startThreads'].sort());
  });

  test('gives the same bits on any number of threads, also after the heap has grown', async () => {
    const expected = await digestOfWork(tf);
    for (const count of [1, 2, 3]) {
      expect(await threads.startThreads(count)).toBe(count);
      const ballast = threads.zeros([count * 8e6]);
      expect(await digestOfWork(threads)).toBe(expected);
      ballast.dispose();
    }
    expect(await threads.startThreads(2)).toBe(3);
  });

  test('runs a model, and writes and reads a file', async () => {
    await threads.startThreads(2);
    const [ours, theirs] = await Promise.all(
      [threads, tf].map(async (library) => {
        const model = await library.loadModel(`${root}samples/digits-cnn`);
        const { scores } = model.run(library.random.statelessUniform([500, 8, 8, 1], [1, 2]));
        return library.readNpy(library.writeNpy(scores)).data();
      }),
    );
    expect(ours).toEqual(theirs);
  });

  test('refuses as one thread does', async () => {
    await threads.startThreads(2);
    const divide = (library) =>
      outcome(() => library.floorDiv(library.range(200_000), library.range(-150_000, 50_000)));
    expect(divide(threads)).toEqual(divide(tf));
    for (const count of [0, 1.5, 65, '2']) {
      await expect(threads.startThreads(count)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    }
  });

  test('lets Node exit', async () => {
    const script = `import * as tf from 'tensorcast/threads';
      console.log(await tf.startThreads(2), tf.reduceSum(tf.add(tf.ones([1e6]), 1)).item());`;
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
      cwd: root,
    });
    expect(stdout).toBe('2 2000000\n');
  });

  const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

  test.skipIf(!chromiumPath).each([
    ['starts threads on an isolated page', ISOLATION, /^2$/],
    ['names the missing headers on any other, and still works', {}, /Opener-Policy: same-origin.*require-corp/],
  ])('in Chromium, %s', async (_, headers, started) => {
    const server = await serveFolder(`${root}dist`, { headers });
    onTestFinished(server.close);
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(`${server.url}core.js`);
    const [count, digest] = await page.evaluate(`import('./threads.js').then(async (tf) =>
      [await tf.startThreads(2).then(String, String), await (${digestOfWork})(tf)])`);
    expect(count).toMatch(started);
    expect(digest).toBe(await digestOfWork(tf));
  });
});
