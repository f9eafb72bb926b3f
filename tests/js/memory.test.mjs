import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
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

test('a million refused calls leak neither heap nor stack', () => {
  const [x, y, zero] = [tf.constant([1, 2]), tf.constant([1, 2, 3]), tf.constant(0)];
  const calls = [() => tf.add(x, y), () => tf.floorDiv(x, zero), () => tf.gather(x, y), () => tf.sqrt(x)];
  const [, bytes] = usage();
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  let refused = 0;
  for (let i = 0; i < 1_000_000; i++) {
    try {
      calls[i % calls.length]();
    } catch (error) {
      if (error instanceof tf.TensorcastError) refused++;
    }
  }
  Error.stackTraceLimit = stackTraceLimit;
  expect(refused).toBe(1_000_000);
  expect(usage()[1]).toBeLessThanOrEqual(bytes);
  expect(tf.add(x, x).toArray()).toEqual([2, 4]);
});
