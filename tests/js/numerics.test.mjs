// Rules that the conformance cases are too small to show.
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { expectRefusal } from './support.mjs';

describe('sums', () => {
  const count = 2 ** 22;

  test.each([
    [[count], 0],
    [[count, 2], 0],
    [[count / 8, 40], 0],
    [[2, count], 1],
    [[2, count / 4, 3], 1],
  ])('stay accurate in float32 over %j along axis %i', (shape, axis) => {
    tf.tidy(() => {
      const exact = Math.fround(0.1) * shape[axis];
      for (const sum of tf.reduceSum(tf.fill(shape, 0.1), axis).data())
        expect(Math.abs(sum / exact - 1)).toBeLessThan(1e-6);
    });
  });

  test('of float16 are taken in float32', () => {
    expect(tf.reduceSum(tf.ones([8192], 'float16')).item()).toBe(8192);
  });

  test('of integers do not overflow on the way to a mean', () => {
    expect(tf.reduceMean(tf.constant([2 ** 31 - 1, 2 ** 31 - 2])).item()).toBe(2 ** 31 - 2);
    for (const dtype of ['int8', 'uint8', 'int16', 'uint16', 'int32', 'uint32']) {
      const { min, max, bits } = tf.dtypeInfo(dtype);
      // Around the count at which a sum outgrows int32.
      for (const count of [1, 2 ** (31 - bits) - 1, 2 ** (31 - bits) + 1, 2 ** (32 - bits) + 1].filter(
        (n) => n % 1 === 0,
      )) {
        expect([min, max].map((value) => tf.reduceMean(tf.fill([count], value, dtype)).item())).toEqual([min, max]);
      }
    }
  });
});

describe('integer division', () => {
  test('by zero is an infinity or NaN for divide, and refused by floorDiv', () => {
    expect(tf.divide([1, -1, 0], 0).toArray()).toEqual([Infinity, -Infinity, Number.NaN]);
    expectRefusal(() => tf.floorDiv([1, 2], [1, 0]), 'INVALID_VALUE', 'zero');
    expectRefusal(() => tf.floorMod([1n], [0n]), 'INVALID_VALUE', 'zero');
  });

  test('of the least integer by -1 wraps', () => {
    expect(tf.floorDiv(tf.constant(-(2 ** 31)), -1).item()).toBe(-(2 ** 31));
    expect(tf.floorDiv(tf.constant(-(2n ** 63n)), -1n).item()).toBe(-(2n ** 63n));
  });
});

describe('stochasticCast', () => {
  test.each([
    ['bfloat16', 20.25, 'int8'],
    ['float16', -0.125, 'int4'],
    ['float32', 1.001, 'bfloat16'],
    ['float32', 0.0007, 'float8_e4m3fn'],
    ['float32', 4.5, 'float4_e2m1fn'],
    ['float64', 2 ** 40 + 0.75, 'int64'],
  ])('has no bias from %s %d to %s', (from, value, to) => {
    for (const alg of ['philox', 'threefry']) {
      tf.tidy(() => {
        const x = tf.fill([2 ** 20], value, from);
        const { meanError, rmse } = tf.compare(x, tf.stochasticCast(x, to, { seed: [1, 2], alg }));
        expect(rmse).toBeGreaterThan(0);
        expect(Math.abs(meanError)).toBeLessThan((4 * rmse) / 2 ** 10);
      });
    }
  });

  test('allocates only its output', () => {
    tf.tidy(() => {
      const x = tf.fill([2 ** 20], 0.5);
      tf.resetPeakMemory();
      const before = tf.memory().numBytes;
      tf.stochasticCast(x, 'int8', { seed: 1 });
      expect(tf.memory().peakBytes - before).toBeLessThan(2 ** 20 + 1024);
    });
  });

  test('reads a seed alike in every form', () => {
    const cast = (seed) => tf.stochasticCast(tf.fill([64], 0.5), 'int8', { seed }).toArray();
    for (const seed of [-5, -5n, [-5n, 0], Int32Array.of(-5, 0), tf.constant([-5n, 0n])]) {
      expect(cast(seed)).toEqual(cast([-5, 0]));
    }
    expect(cast([-5, 1])).not.toEqual(cast([-5, 0]));
  });
});

describe('random', () => {
  const draw = (seed) => tf.random.uniform([4], 0, 1, 'float32', seed).toArray();

  test('goes on in its stream, until setSeed starts it over', () => {
    tf.random.setSeed(7);
    const first = [draw(), draw(3), draw(), draw(3)];
    expect(new Set(first.flat()).size).toBe(16);
    tf.random.setSeed(7);
    expect([draw(), draw(3), draw(), draw(3)]).toEqual(first);
  });

  test('is unpredictable with no seed', () => {
    tf.random.setSeed(null);
    const first = draw();
    tf.random.setSeed(null);
    expect(draw()).not.toEqual(first);
  });

  test('broadcasts bounds that are tensors', () => {
    const x = tf.random.statelessUniform([1000, 2], 1, tf.constant([0, 10], 'float32'), [1, 20]);
    expect(tf.floor(tf.reduceMin(x, 0)).toArray()).toEqual([0, 10]);
    expect(tf.ceil(tf.reduceMax(x, 0)).toArray()).toEqual([1, 20]);
  });

  test('refuses integers without a range', () => {
    expectRefusal(() => tf.random.uniform([1], 0, undefined, 'int32'), 'INVALID_ARGUMENT', 'maxval');
    expectRefusal(() => tf.random.uniform([1], 3, 3, 'int32'), 'INVALID_VALUE', 'minval 3');
    expectRefusal(() => tf.random.uniform([1], 0, 3, 'int8'), 'INVALID_DTYPE', 'int8', 'int32');
  });
});
