import { inspect } from 'node:util';
import { runInNewContext } from 'node:vm';
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { contentsOf, expectRefusal } from './support.mjs';

describe('constant', () => {
  test.each([
    [true, 'bool'],
    [[1, 2], 'int32'],
    [[1, 2 ** 31], 'int64'],
    [[1n], 'int64'],
    [[1, 2.5], 'float32'],
    [[], 'float32'],
    [Number.NaN, 'float32'],
    [{ re: 1, im: 2 }, 'complex128'],
    ['text', 'string'],
    [new Float64Array(2), 'float64'],
    [[new Uint16Array(2), new Uint16Array(2)], 'uint16'],
    [Buffer.from('ab'), 'uint8'],
    [runInNewContext('new Int8Array(2)'), 'int8'],
  ])('infers the dtype of %o', (values, dtype) => {
    expect(tf.constant(values).dtype).toBe(dtype);
  });

  test('keeps 64-bit integers whole', () => {
    const limits = [-(2n ** 63n), 2n ** 63n - 1n];
    expect(tf.constant(limits).toArray()).toEqual(limits);
    expect(tf.add(tf.constant(2n ** 53n), 1).item()).toBe(2n ** 53n + 1n);
  });

  test('rounds a BigInt to float32 once', () => {
    expect(tf.constant(2n ** 60n + 2n ** 36n + 1n, 'float32').item()).toBe(2 ** 60 + 2 ** 37);
  });

  test.each([
    [1.5, 'int32'],
    [Number.NaN, 'int32'],
    [300, 'uint8'],
    [-1, 'uint64'],
    [8, 'int4'],
    [2n ** 63n, 'int64'],
    [Float32Array.of(0.5), 'int8'],
  ])('refuses %o as %s', (value, dtype) => {
    expectRefusal(() => tf.constant(value, dtype), 'INVALID_VALUE', `does not fit ${dtype}`);
  });

  test('takes a shape', () => {
    expect(tf.constant([1, 2, 3, 4], undefined, [2, 2]).toArray()).toEqual([
      [1, 2],
      [3, 4],
    ]);
    expectRefusal(() => tf.constant([1, 2, 3], 'int32', [2, 2]), 'INVALID_SHAPE', '3 values', '[2, 2]');
  });

  test('stacks the tensors in an array', () => {
    expect(contentsOf(tf.constant([tf.constant(1, 'int8'), 2]))).toEqual({ dtype: 'int8', shape: [2], values: [1, 2] });
  });

  test('explains 2.0 when dtypes are mixed', () => {
    expectRefusal(() => tf.add(tf.constant([1.0]), tf.constant([0.5])), 'INVALID_DTYPE', 'int32 and float32', '2.0');
  });
});

describe('a tensor', () => {
  test('cannot be changed through its source, its data or its shape', () => {
    const source = Float32Array.of(1, 2);
    const x = tf.constant(source);
    source[0] = x.data()[0] = x.bytes()[3] = 9;
    expect(() => x.shape.push(1)).toThrow(TypeError);
    expect(contentsOf(x)).toEqual({ dtype: 'float32', shape: [2], values: [1, 2] });
  });

  test.each([
    ['bfloat16', Float32Array],
    ['float4_e2m1fn', Float32Array],
    ['int4', Int8Array],
    ['uint64', BigUint64Array],
    ['qint16', Int16Array],
    ['complex128', Float64Array],
  ])('gives the data of %s in its array', (dtype, array) => {
    expect(tf.ones([2], dtype).data()).toBeInstanceOf(array);
  });

  test.each(tf.numericDTypes)('of %s goes to bytes and back, as a scalar and when empty too', (dtype) => {
    for (const shape of [[], [0], [3, 0, 2], [2, 3]]) {
      const x = tf.ones(shape, dtype);
      expect(contentsOf(tf.fromBytes(x.bytes(), dtype, shape))).toEqual(contentsOf(x));
    }
  });

  test('reads bytes from an unaligned view', () => {
    expect(tf.fromBytes(Uint8Array.of(9, 1, 2).subarray(1), 'uint16', []).item()).toBe(0x201);
    expectRefusal(() => tf.fromBytes(new Uint8Array(3), 'uint16', [2]), 'INVALID_SHAPE', '3 bytes', 'needs 4');
  });

  test('gives complex values as objects', () => {
    expect(tf.constant([{ re: 1, im: -2 }], 'complex64').toArray()).toEqual([{ re: 1, im: -2 }]);
    expectRefusal(() => tf.constant([1, 2]).item(), 'INVALID_SHAPE', '2 elements');
  });

  test('prints as NumPy does', () => {
    expect(
      inspect(
        tf.constant([
          [1, 20],
          [300, 4],
        ]),
      ),
    ).toBe('Tensor([[  1,  20],\n        [300,   4]], dtype=int32, shape=[2, 2])');
    expect(`${tf.constant([0.1, -0, Number.NaN])}`).toBe('Tensor([0.1, -0, NaN], dtype=float32, shape=[3])');
    expect(`${tf.range(5000)}`).toBe('Tensor([0, 1, 2, ..., 4997, 4998, 4999], dtype=int32, shape=[5000])');
    expect(`${tf.zeros(Array(20).fill(2))}`.length).toBeLessThan(100_000);
  });
});

describe('strings', () => {
  test('are made, reshaped and used as a template', () => {
    const words = tf.reshape(['a', '', 'ü\0', '\ud800'], [2, 2]);
    expect(words.toArray()).toEqual([
      ['a', ''],
      ['ü\0', '\ud800'],
    ]);
    expect(tf.onesLike(words, 'int32').toArray()).toEqual([
      [1, 1],
      [1, 1],
    ]);
  });

  test('are refused by arithmetic', () => {
    expectRefusal(() => tf.add(['a'], ['b']), 'INVALID_DTYPE', 'string');
    expectRefusal(() => tf.cast(['1'], 'int32'), 'INVALID_DTYPE', 'string');
  });
});
