// Nobody who typed plain numbers asked for truncation or wrapping.
import * as tf from 'tensorcast';
import * as core from 'tensorcast/core';
import { describe, expect, test } from 'vitest';

const described = (x) => [x.dtype, x.toArray()];
const pixels = () => tf.constant([100, 200], 'uint8');

function refusalOf(call) {
  try {
    call();
  } catch (error) {
    return error;
  }
}

test.each([
  ['reduceMean', () => tf.reduceMean([1.0, 2.0]), 1.5],
  ['reduceMean along an axis', () => tf.reduceMean([[1, 2]], 1), [1.5]],
  ['segmentMean', () => tf.math.segmentMean([1, 2], [0, 0]), [1.5]],
  ['unsortedSegmentMean', () => tf.math.unsortedSegmentMean([1, 2], [0, 0], 1), [1.5]],
  ['reduceVariance', () => tf.math.reduceVariance([1, 2]), 0.25],
  ['moments', () => tf.nn.moments([1, 2], [0])[0], 1.5],
  ['norm', () => tf.norm([3, 4]), 5],
])('%s of plain whole numbers is float32', (_, call, expected) => {
  expect(described(call())).toEqual(['float32', expected]);
});

test('a mean of plain numbers is float32 in a graph too', () => {
  const graph = new tf.Graph();
  expect(new tf.Session(graph).run(graph.asDefault(() => tf.reduceMean([1, 2]))).item()).toBe(1.5);
});

describe('a result that would wrap is refused, with its cure', () => {
  const big = [[50000, 50000]];
  test.each([
    ['square', () => tf.square([50000])],
    ['multiply', () => tf.multiply(100000, 100000)],
    ['multiply', () => core.multiply(100000, 100000)],
    ['multiply', () => new tf.Graph().asDefault(() => tf.multiply(100000, 100000))],
    ['multiply', () => tf.multiply(2n ** 40n, 2n ** 40n)],
    ['add', () => tf.add(2 ** 31 - 1, 1)],
    ['add', () => tf.add(2n ** 63n - 1n, 1n)],
    ['subtract', () => tf.subtract(-(2 ** 31), 1, { name: 'less' })],
    ['pow', () => tf.pow(10, 400)],
    ['negative', () => tf.negative(-(2 ** 31))],
    ['abs', () => tf.abs(-(2 ** 31))],
    ['floorDiv', () => tf.math.floordiv(-(2 ** 31), -1)],
    ['squaredDifference', () => tf.math.squaredDifference(50000, 0)],
    ['reduceSum', () => tf.reduceSum([2e9, 2e9])],
    ['reduceProd', () => tf.reduceProd(big, 1)],
    ['cumsum', () => tf.cumsum([2e9, 2e9, -2e9])],
    ['cumprod', () => tf.math.cumprod(big[0])],
    ['segmentSum', () => tf.math.segmentSum([2e9, 2e9], [0, 0])],
    ['unsortedSegmentProd', () => tf.math.unsortedSegmentProd(big[0], [0, 0], 1)],
    ['addN', () => tf.addN([2e9, 2e9])],
    ['scatterNd', () => tf.scatterNd([[0], [0]], [2e9, 2e9], [1])],
    ['tensorScatterNdAdd', () => tf.tensorScatterNdAdd([2e9], [[0]], [2e9])],
    ['matmul', () => tf.matmul(big, big, { transposeB: true })],
    ['linalg.matvec', () => tf.linalg.matvec(big, big[0])],
    ['tensordot', () => tf.tensordot(big, big, 2)],
    ['einsum', () => tf.einsum('ij,ij->', big, big)],
  ])('%s of plain numbers', (caller, call) => {
    expect(refusalOf(call)).toMatchObject({
      code: 'INVALID_VALUE',
      caller,
      detail: expect.stringMatching(/does not fit.*cast\(x, 'float64'\)/),
    });
  });

  test.each([
    ['-28', () => tf.subtract(pixels(), 128.0)],
    ['-28', () => pixels().subtract([128, 128])],
    ['-28', () => tf.subtract(Uint8Array.of(100), 128)],
    ['-28', () => core.subtract(core.constant([100], 'uint8'), 128)],
    ['-50', () => tf.subtract(150, pixels())],
    ['300', () => tf.add(new tf.Variable(pixels()), 100)],
    ['400', () => tf.multiply(pixels(), 2)],
    ['40000', () => tf.pow(tf.constant(200, 'int16'), 2)],
    ['300', () => tf.nn.biasAdd(tf.reshape(pixels(), [1, 2]), [0, 100])],
  ])('a narrow tensor and a plain number that make %s', (value, call) => {
    expect(refusalOf(call)?.detail).toMatch(new RegExp(`the result ${value} does not fit.*cast\\(x, 'float32'\\)`));
  });

  test('and leaves no tensor behind', () => {
    const x = pixels();
    const before = tf.memory().numTensors;
    expect(() => tf.subtract(x, 128)).toThrow('wrap');
    expect(tf.memory().numTensors).toBe(before);
  });
});

test('what fits keeps its dtype', () => {
  expect(described(tf.subtract(255, pixels()))).toEqual(['uint8', [155, 55]]);
  expect(described(tf.square([46340]))).toEqual(['int32', [2147395600]]);
  expect(described(tf.reduceSum([2e9, 2e9, -2e9]))).toEqual(['int32', 2e9]);
  expect(described(tf.subtract(2n ** 63n - 1n, 2n ** 63n - 2n))).toEqual(['int64', 1n]);
});

test('tensors with tensors and typed arrays wrap and truncate as in TensorFlow', () => {
  expect(tf.subtract(pixels(), tf.constant(128, 'uint8')).toArray()).toEqual([228, 72]);
  expect(tf.subtract(pixels(), Uint8Array.of(128)).toArray()).toEqual([228, 72]);
  expect(tf.square(tf.constant(50000)).item()).toBe(-1794967296);
  expect(tf.multiply(tf.constant(100000), 100000).item()).toBe(1410065408);
  expect(described(tf.reduceMean(tf.constant([1, 2])))).toEqual(['int32', 1]);
  expect(described(tf.reduceMean(Int32Array.of(1, 2)))).toEqual(['int32', 1]);
});
