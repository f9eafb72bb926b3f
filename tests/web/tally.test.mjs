import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { ErrorTally } from '../../web/src/weights/tally.ts';

test('the histogram keeps every error in its bin as later tensors widen it', () => {
  const tally = new ErrorTally();
  for (const errors of [
    [0.001, -0.001],
    [0.3, Number.NaN],
    [-0.7, 1],
  ]) {
    const [reference, restored] = [tf.zeros([2], 'float64'), tf.constant(errors, 'float64')];
    tally.add(reference, restored, tf.compare(reference, restored), () => {});
  }
  const { histogram, maxAbsError, meanError } = tally.total();
  const filled = histogram.centers.flatMap((center, bin) => Array(histogram.counts[bin]).fill(center * 128));
  expect(filled).toEqual([-89, -1, 1, 39, 127]);
  expect(maxAbsError).toBe(1);
  expect(meanError).toBeCloseTo(0.12, 12);
});
