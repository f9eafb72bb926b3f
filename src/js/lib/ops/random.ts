// Random ops, and rounding to narrow dtypes. A `source` is a seed, or else a key and a counter.
import type { AttributesOf as Of } from '../../graph/dispatch/attributes.js';
import { type Arg, bind, bindAll, type Value } from '../../graph/dispatch/bind.js';

export const randomUniform = (low: Arg, high: Arg, shape: Arg, attrs?: Of<'random.uniform'>): Value =>
  bind('random.uniform', [low, high, shape], attrs);
export const randomNormal = (mean: Arg, stddev: Arg, shape: Arg, attrs?: Of<'random.normal'>): Value =>
  bind('random.normal', [mean, stddev, shape], attrs);
export const randomStatelessUniform = (low: Arg, high: Arg, shape: Arg, ...source: Arg[]): Value =>
  bind('random.statelessUniform', [low, high, shape, ...source]);
export const randomStatelessCategorical = (
  logits: Arg,
  count: Arg,
  seed: Arg,
  attrs?: Of<'random.statelessCategorical'>,
): Value => bind('random.statelessCategorical', [logits, count, seed], attrs);
export const randomKeyCounter = (seed: Arg): Value[] => bindAll('random.keyCounter', [seed]);
export const stochasticCastToInt = (x: Arg, key: Arg, counter: Arg, attrs?: Of<'stochasticCastToInt'>): Value =>
  bind('stochasticCastToInt', [x, key, counter], attrs);
export const randomStatelessNormal = (mean: Arg, stddev: Arg, shape: Arg, ...source: Arg[]): Value =>
  bind('random.statelessNormal', [mean, stddev, shape, ...source]);
export const quantizeFeedback = (gram: Arg): Value => bind('quantize.feedback', [gram]);
export const quantizeCompensated = (
  weights: Arg,
  scales: Arg,
  zeroPoints: Arg,
  feedback: Arg,
  attrs?: Of<'quantize.compensated'>,
): Value => bind('quantize.compensated', [weights, scales, zeroPoints, feedback], attrs);
