import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { ErrorHistogram } from '../../web/src/weights/histogram.ts';

test('the histogram keeps every error in its bin as later tensors widen it', () => {
  const histogram = new ErrorHistogram();
  for (const errors of [
    [0.001, -0.001],
    [0.3, Number.NaN],
    [-0.7, 1],
  ]) {
    histogram.add(tf.zeros([2], 'float64'), tf.constant(errors, 'float64'));
  }
  const { centers, counts } = histogram.bins();
  expect(centers.flatMap((center, bin) => Array(counts[bin]).fill(center * 128))).toEqual([-89, -1, 1, 39, 127]);
});
