// What training does to a weight after each step.

import type { Arg, Value } from '../graph/dispatch/bind.js';
import * as ops from '../lib/ops.js';
import { Configured } from './base/config.js';
import type { Fields, OptionsOf } from './base/fields.js';
import * as field from './base/fields.js';
import { EPSILON } from './base/math.js';

/** Keeps a weight within bounds. */
export abstract class Constraint<F extends Fields = Fields> extends Configured<F> {
  /** The nearest weights that are allowed. */
  abstract apply(weights: Value): Value;
}

const AXIS = { axis: field.list(field.integer(0)) };
const MAX_NORM = { maxValue: field.number(2), ...AXIS };
const MIN_MAX_NORM = { minValue: field.number(0), maxValue: field.number(1), rate: field.fraction(1), ...AXIS };

/** Scales the vectors along some axes to the lengths that `wanted` gives for theirs. */
function withNorms(weights: Value, axes: readonly number[], wanted: (norms: Value) => Arg): Value {
  const norms = ops.sqrt(ops.reduceSum(ops.square(weights), axes, { keepDims: true }));
  return ops.multiply(weights, ops.divide(wanted(norms), ops.add(norms, EPSILON)));
}

/** Shortens each vector along `axis` that is longer than `maxValue`, which is 2 by default. */
export class MaxNorm extends Constraint<typeof MAX_NORM> {
  constructor(maxValue?: number | OptionsOf<typeof MAX_NORM>, options?: OptionsOf<typeof AXIS>) {
    super('MaxNorm', MAX_NORM, options, { maxValue });
  }

  apply(weights: Value): Value {
    return withNorms(weights, this.config.axis, (norms) => ops.minimum(norms, this.config.maxValue));
  }
}

/** Moves the length of each vector along `axis` into a range, by the share `rate` of the way. */
export class MinMaxNorm extends Constraint<typeof MIN_MAX_NORM> {
  constructor(options?: OptionsOf<typeof MIN_MAX_NORM>) {
    super('MinMaxNorm', MIN_MAX_NORM, options);
  }

  apply(weights: Value): Value {
    const { minValue, maxValue, rate, axis } = this.config;
    return withNorms(weights, axis, (norms) =>
      ops.add(ops.multiply(ops.clipByValue(norms, minValue, maxValue), rate), ops.multiply(norms, 1 - rate)),
    );
  }
}

/** Gives each vector along `axis` the length 1. */
export class UnitNorm extends Constraint<typeof AXIS> {
  constructor(options?: OptionsOf<typeof AXIS>) {
    super('UnitNorm', AXIS, options);
  }

  apply(weights: Value): Value {
    return withNorms(weights, this.config.axis, () => 1);
  }
}

/** Sets negative weights to 0. */
export class NonNeg extends Constraint {
  constructor(options?: Record<never, never>) {
    super('NonNeg', {}, options);
  }

  apply(weights: Value): Value {
    return ops.relu(weights);
  }
}
