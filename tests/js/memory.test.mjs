import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';
import { expectRefusal, inGraph } from './support.mjs';

const MIB = 2 ** 20;
const usage = () => [tf.memory().numTensors, tf.memory().numBytes];

describe('dispose', () => {
  test('frees at once, is harmless twice, and refuses later use', () => {
    const [tensors, bytes] = usage();
    const x = tf.ones([10]);
    expect(usage()).toEqual([tensors + 1, bytes + 40]);
    x[Symbol.dispose]();
    x.dispose();
    expect(usage()).toEqual([tensors, bytes]);
    for (const use of [() => x.data(), () => x.bytes(), () => tf.add(x, 1), () => tf.writeNpy(x)])
      expectRefusal(use, 'DISPOSED');
  });

  test('leaves a shared buffer to its views', () => {
    const x = tf.range(6);
    const [, bytes] = usage();
    const view = tf.bitcast(tf.squeeze(tf.expandDims(tf.reshape(x, [2, 3]), 0)), 'uint32');
    x.dispose();
    expect(usage()[1]).toBe(bytes);
    expect(view.toArray()).toEqual([
      [0, 1, 2],
      [3, 4, 5],
    ]);
  });
});

describe('tidy', () => {
  test('spares what is returned or kept', () => {
    let dropped;
    let kept;
    const { list, map } = tf.tidy(() => {
      dropped = tf.tidy(() => tf.ones([1]));
      kept = tf.keep(tf.ones([1]));
      return { list: [tf.ones([1])], map: new Map([['x', tf.ones([1])]]) };
    });
    expect([dropped, kept, list[0], map.get('x')].map((x) => x.isDisposed)).toEqual([true, false, false, false]);
  });

  test('frees when its function throws', () => {
    const before = usage();
    expectRefusal(() => tf.tidy(() => tf.add(tf.ones([2]), tf.ones([3]))), 'INVALID_SHAPE');
    expect(usage()).toEqual(before);
  });
});

describe('forgotten tensors', () => {
  test('leave the heap, while those that are held stay intact', () => {
    const held = tf.range(1000);
    const view = tf.reshape(held, [10, 100]);
    const words = tf.constant(['kept']);
    const { session, fed } = inGraph(() => ({ fed: tf.placeholder('int32') }));
    tf.resetPeakMemory();
    for (let i = 0; i < 1250; i++) tf.ones([MIB]);
    expect(tf.memory().peakBytes).toBeLessThan(300 * MIB);
    expect([held.data()[999], words.toArray()]).toEqual([999, ['kept']]);
    expect(session.run(tf.reduceSum(fed), [[fed, view]]).item()).toBe(499_500);
    expect(tf.reduceMax(held).item()).toBe(999);
  });

  test('are bounded in number, however small', () => {
    for (let i = 0; i < 700_000; i++) tf.constant(i);
    expect(tf.memory().numTensors).toBeLessThan(600_000);
  });
});

describe('forgotten graphs and sessions', () => {
  const counter = () =>
    inGraph(() => {
      const v = new tf.Variable(tf.ones([MIB]));
      return { v, step: tf.reduceMax(v.assignAdd(v)), draw: tf.random.uniform([2], 0, 1, 'float32', 1) };
    });

  test('leave the heap, while those that are held keep their state', () => {
    const [held, twin] = [counter(), counter()];
    for (const { session, v, step, draw } of [held, twin]) session.run([v.initializer, step, draw]);
    const expected = twin.session.run(twin.draw).toArray();
    tf.resetPeakMemory();
    for (let i = 0; i < 1500; i++) new tf.Session(twin.graph).run(twin.v.initializer);
    for (let i = 0; i < 300; i++) tf.tidy(() => new tf.Graph().asDefault(() => tf.constant(new Float32Array(MIB))));
    expect(tf.memory().peakBytes).toBeLessThan(400 * MIB);
    expect(held.session.run(tf.add(held.step, 1)).item()).toBe(5);
    expect(held.session.run(held.draw).toArray()).toEqual(expected);
  });

  test('a model comes back with its packed weights', async () => {
    const model = await tf.loadModel(`${root}/samples/digits-cnn`);
    const scores = () =>
      model.run(tf.reshape(tf.range(64, undefined, undefined, 'float32'), [1, 8, 8, 1])).scores.data();
    const before = scores();
    for (let i = 0; i < 300; i++) tf.ones([MIB]);
    expect(scores()).toEqual(before);
  });

  test('fetches share the constants that they fold', () => {
    const { session, fetches, x } = inGraph(() => {
      const [x, large] = [tf.placeholder('int32', []), tf.range(4 * MIB)];
      return { x, fetches: Array.from({ length: 50 }, (_, i) => tf.gather(large, tf.add(x, i))) };
    });
    const [, before] = usage();
    expect(fetches.map((fetch) => session.run(fetch, [[x, 1]]).item())).toEqual(fetches.map((_, i) => i + 1));
    expect(usage()[1] - before).toBeLessThan(20 * MIB);
  });
});
