// What TensorFlow on a CPU has no answer for, or answers only from its global state.
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { expectRefusal } from '../js/support.mjs';

describe('channels first', () => {
  const images = tf.random.statelessNormal([2, 6, 8, 4], 1);
  const filters = tf.random.statelessNormal([3, 2, 4, 4], 2);

  test.each([
    (x, order, options) => tf.nn.conv2d(x, filters, order(1, 2, 1, 1), order([0, 0], [1, 2], [0, 1], [0, 0]), options),
    (x, order, options) => tf.nn.depthwiseConv2d(x, filters, 1, 'SAME', { ...options, dilations: order(1, 1, 2, 1) }),
    (x, order, options) => tf.nn.conv2dTranspose(x, filters, order(2, 12, 8, 4), [2, 1], options),
    (x, order, options) => tf.nn.maxPool2d(x, order(1, 3, 2, 1), [2, 1], 'VALID', options),
    (x, _, options) => tf.nn.avgPool2d(x, [3, 2], 2, 'SAME', options),
    (x, _, options) => tf.nn.spaceToDepth(x, 2, options),
  ])('gives what channels last does: %s', (layer) => {
    const last = layer(images, (...axes) => axes, {});
    const first = layer(images.transpose([0, 3, 1, 2]), (n, h, w, c) => [n, c, h, w], { dataFormat: 'NCHW' });
    expect(first.transpose([0, 2, 3, 1]).toArray()).toEqual(last.toArray());
  });

  test('does so in conv1d', () => {
    const [x, taps] = [images.index(0), filters.index(':, 0')];
    const first = tf.nn.conv1d(x.transpose([0, 2, 1]), taps, [1, 1, 2], 'SAME', { dataFormat: 'NCW' });
    expect(first.transpose([0, 2, 1]).toArray()).toEqual(tf.nn.conv1d(x, taps, 2, 'SAME').toArray());
  });
});

describe('pixels', () => {
  const picture = { width: 2, height: 1, data: Uint8ClampedArray.of(1, 2, 3, 4, 5, 6, 7, 8) };

  test('go to a tensor and back', () => {
    expect(tf.image.fromPixels(picture).toArray()).toEqual([
      [
        [1, 2, 3],
        [5, 6, 7],
      ],
    ]);
    expect(tf.image.toPixels(tf.image.fromPixels(picture, 4))).toEqual(picture);
  });

  test('are opaque, grey for one channel, and clipped', () => {
    expect([...tf.image.toPixels([[0.5, 1.2]]).data]).toEqual([128, 128, 128, 255, 255, 255, 255, 255]);
    expect([...tf.image.toPixels([[[-4, 9, 300]]]).data]).toEqual([0, 9, 255, 255]);
  });

  test('are refused if they are not an image', () => {
    expectRefusal(() => tf.image.toPixels([[0.5, NaN, 254.5]]), 'INVALID_VALUE', 'from 0 to 254.5', 'divide by 255');
    expectRefusal(() => tf.image.toPixels([[-1, 0.5]]), 'INVALID_VALUE', 'add 1 and divide by 2');
    expectRefusal(() => tf.image.fromPixels({ width: 2, height: 2 }), 'INVALID_ARGUMENT', 'ImageData');
    expectRefusal(() => tf.image.fromPixels({ ...picture, height: 2 }), 'INVALID_SHAPE', '8 bytes');
    expectRefusal(() => tf.image.toPixels(tf.zeros([2, 2, 5])), 'INVALID_SHAPE', '1 to 4 channels');
  });
});

test('decodeWav reads the bytes of a file', () => {
  const header = [
    ...Buffer.from('RIFF\0\0\0\0WAVEfmt '),
    16,
    0,
    0,
    0,
    1,
    0,
    1,
    0,
    64,
    31,
    0,
    0,
    128,
    62,
    0,
    0,
    2,
    0,
    16,
    0,
  ];
  const { audio, sampleRate } = tf.audio.decodeWav(
    Uint8Array.of(...header, ...Buffer.from('data'), 4, 0, 0, 0, 0, 64, 0, 128),
  );
  expect([audio.toArray(), sampleRate.item()]).toEqual([[[0.5], [-1]], 8000]);
});

test("the seeded draws are TensorFlow's, in its order", () => {
  tf.random.setSeed(5);
  expect(tf.random.shuffle(tf.range(8)).toArray()).toEqual([6, 2, 4, 1, 7, 5, 3, 0]);
  expect(tf.random.categorical([[0, 1, 2]], 8, { dtype: 'int32' }).toArray()).toEqual([[2, 2, 1, 1, 2, 2, 1, 2]]);
  expect(tf.nn.dropout(tf.ones([8]), 0.5).toArray()).toEqual([0, 0, 0, 0, 2, 0, 2, 2]);
  const again = () => tf.random.shuffle(tf.range(8), { seed: 3 }).toArray();
  expect([again(), again()]).toEqual([
    [2, 4, 1, 0, 6, 5, 7, 3],
    [4, 6, 5, 7, 3, 0, 2, 1],
  ]);
  tf.random.setSeed(null);
});

test('every count of channels and pixels goes to and from a canvas', () => {
  for (const [channels, sources] of [
    [0, 0, 0],
    [0, 0, 0, 1],
    [0, 1, 2],
    [0, 1, 2, 3],
  ].entries()) {
    for (let width = 1; width < 40; width++) {
      const rows = Array.from({ length: width }, (_, x) => Array.from({ length: channels + 1 }, (_, c) => 4 * x + c));
      const rgba = rows.map((pixel) => [0, 1, 2, 3].map((i) => pixel[sources[i]] ?? 255));
      const pixels = tf.image.toPixels([rows]);
      expect([...pixels.data]).toEqual(rgba.flat());
      expect(tf.image.fromPixels(pixels, channels + 1).toArray()).toEqual([
        rgba.map((pixel) => pixel.slice(0, channels + 1)),
      ]);
    }
  }
});
