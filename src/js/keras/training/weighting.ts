// How sample weights and masks weigh the values of a loss or a metric.
import type { Value } from '../../graph/dispatch/bind.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { maskOf } from '../base/annotations.js';
import { rankOf } from '../base/shapes.js';
import { allOf } from '../layers/attention.js';

/** The values, and a weight for each if they do not all count alike. Masked ones weigh nothing. */
export function weigh(values: Value, yPred: Value, sampleWeight: Value | undefined): { weights?: Value; mask?: Value } {
  const mask = allOf([maskOf(yPred), maskOf(values)]);
  const fitted = (given: Value): Value => {
    let weights = inDType(ops.identity(given), values.dtype);
    if (rankOf(weights) > rankOf(values) && weights.shape?.at(-1) === 1) weights = ops.squeeze(weights, { axes: [-1] });
    while (rankOf(weights) < rankOf(values)) weights = ops.expandDims(weights, -1);
    return ops.broadcastTo(weights, ops.shape(values));
  };
  const [kept, given] = [mask && fitted(mask), sampleWeight && fitted(sampleWeight)];
  return { weights: kept && given ? ops.multiply(kept, given) : (kept ?? given), mask: kept };
}

export const weightedSum = (values: Value, weights: Value | undefined): Value =>
  ops.reduceSum(weights ? ops.multiplyNoNan(values, weights) : values);

export const totalWeight = (values: Value, weights: Value | undefined): Value =>
  weights ? ops.reduceSum(weights) : inDType(ops.size(values), values.dtype);
