// These watch the whole heap, so they have a file, and with it a small heap, of their own.
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';

/** Repeats `work` after a first round that lets the heap settle. A leak of a few bytes each time would grow it. */
async function expectNoLeak(times, work) {
  for (let i = 0; i < 20; i++) await work(i);
  const { heapBytes, numBytes } = tf.memory();
  expect(heapBytes).toBeLessThan(8 * 2 ** 20);
  for (let i = 0; i < times; i++) await work(i);
  expect(tf.memory()).toMatchObject({ heapBytes, numBytes });
}

test('a million refused calls leak neither heap nor stack', async () => {
  const [x, y, zero] = [tf.constant([1, 2]), tf.constant([1, 2, 3]), tf.constant(0)];
  const calls = [() => tf.add(x, y), () => tf.floorDiv(x, zero), () => tf.gather(x, y), () => tf.sqrt(x)];
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  let refused = 0;
  await expectNoLeak(980, () => {
    for (let i = 0; i < 1000; i++) {
      try {
        calls[i % calls.length]();
      } catch (error) {
        if (error instanceof tf.TensorcastError) refused++;
      }
    }
  });
  Error.stackTraceLimit = stackTraceLimit;
  expect(refused).toBe(1_000_000);
  expect(tf.add(x, x).toArray()).toEqual([2, 4]);
});

test('graphs, plans, loops and failed runs leave nothing once they are disposed', () =>
  expectNoLeak(3000, () => {
    const graph = new tf.Graph();
    const x = graph.asDefault(() => tf.placeholder('int32', [], 'x'.repeat(400)));
    const [last] = tf.whileLoop(
      (i) => tf.less(i, 3),
      (i) => [tf.add(i, tf.floorDiv(1, x))],
      [x],
    );
    const session = new tf.Session(graph);
    session.run(last, [[x, 1]]).dispose();
    expect(() => session.run(last, [[x, 0]])).toThrow('division by zero');
    tf.dispose([session, graph]);
  }));

test('nor do models', () =>
  expectNoLeak(150, async () => {
    const model = await tf.loadModel(`${root}/samples/digits-cnn`);
    tf.tidy(() => void model.run(tf.ones([1, 8, 8, 1])));
    model.dispose();
  }));
