// Learning rates that change with the number of steps. Unlike a plain function, one is saved with its model.

import { refuse } from '../../runtime/errors.js';
import type { Schedule } from '../../training/optimizers/options.js';
import { Configured } from '../base/config.js';
import type { ConfigOf, Fields, OptionsOf } from '../base/fields.js';
import * as field from '../base/fields.js';

/** A learning rate for each step. */
export abstract class LearningRateSchedule<F extends Fields = Fields> extends Configured<F> implements Schedule {
  /** The rate after so many steps. */
  abstract rateAt(step: number): number;
}

const START = { initialLearningRate: field.number(), name: field.optional(field.text()) };
const DECAY = {
  ...START,
  decaySteps: field.number(),
  decayRate: field.number(),
  /** Changes the rate only once in `decaySteps`. */
  staircase: field.flag(),
};

const periodsAt = (step: number, { decaySteps, staircase }: ConfigOf<typeof DECAY>): number =>
  staircase ? Math.floor(step / decaySteps) : step / decaySteps;

/** Multiplies the rate by `decayRate` in every `decaySteps`. */
export class ExponentialDecay extends LearningRateSchedule<typeof DECAY> {
  constructor(initialLearningRate: number, decaySteps: number, decayRate: number, options?: OptionsOf<typeof DECAY>) {
    super('ExponentialDecay', DECAY, options, { initialLearningRate, decaySteps, decayRate });
  }

  rateAt(step: number): number {
    return this.config.initialLearningRate * this.config.decayRate ** periodsAt(step, this.config);
  }
}

/** Divides the rate by `1 + decayRate * step / decaySteps`. */
export class InverseTimeDecay extends LearningRateSchedule<typeof DECAY> {
  constructor(initialLearningRate: number, decaySteps: number, decayRate: number, options?: OptionsOf<typeof DECAY>) {
    super('InverseTimeDecay', DECAY, options, { initialLearningRate, decaySteps, decayRate });
  }

  rateAt(step: number): number {
    return this.config.initialLearningRate / (1 + this.config.decayRate * periodsAt(step, this.config));
  }
}

const PIECEWISE = { boundaries: field.list(field.number()), values: field.list(field.number()), name: START.name };

/** Each of `values` up to and including its boundary, and the last from then on. */
export class PiecewiseConstantDecay extends LearningRateSchedule<typeof PIECEWISE> {
  constructor(boundaries: readonly number[], values: readonly number[], options?: OptionsOf<typeof PIECEWISE>) {
    super('PiecewiseConstantDecay', PIECEWISE, options, { boundaries, values });
    if (this.config.values.length !== this.config.boundaries.length + 1) {
      refuse('INVALID_ARGUMENT', this.className, 'there must be one more value than boundaries');
    }
  }

  rateAt(step: number): number {
    return this.config.values[this.config.boundaries.filter((boundary) => step > boundary).length];
  }
}

const POLYNOMIAL = {
  ...START,
  decaySteps: field.number(),
  /** 0.0001 by default. */
  endLearningRate: field.number(1e-4),
  /** 1, a straight line, by default. */
  power: field.number(1),
  /** Rises again after each `decaySteps`. */
  cycle: field.flag(),
};

/** Falls to `endLearningRate` in `decaySteps`. */
export class PolynomialDecay extends LearningRateSchedule<typeof POLYNOMIAL> {
  constructor(initialLearningRate: number, decaySteps: number, options?: OptionsOf<typeof POLYNOMIAL>) {
    super('PolynomialDecay', POLYNOMIAL, options, { initialLearningRate, decaySteps });
  }

  rateAt(step: number): number {
    const { initialLearningRate, endLearningRate, decaySteps, power, cycle } = this.config;
    const length = cycle ? decaySteps * Math.max(1, Math.ceil(step / decaySteps)) : decaySteps;
    return (initialLearningRate - endLearningRate) * (1 - Math.min(step / length, 1)) ** power + endLearningRate;
  }
}

const FLOOR = {
  /** The share of the rate that it falls to: 0 by default. */
  alpha: field.number(0),
};

const halfCosine = (done: number): number => (1 + Math.cos(Math.PI * done)) / 2;

const COSINE = {
  ...START,
  decaySteps: field.number(),
  ...FLOOR,
  /** The rate that it first rises to, in a straight line. */
  warmupTarget: field.optional(field.number()),
  warmupSteps: field.number(0),
};

/** Falls along half a cosine in `decaySteps`, after any warm-up. */
export class CosineDecay extends LearningRateSchedule<typeof COSINE> {
  constructor(initialLearningRate: number, decaySteps: number, options?: OptionsOf<typeof COSINE>) {
    super('CosineDecay', COSINE, options, { initialLearningRate, decaySteps });
  }

  rateAt(step: number): number {
    const { initialLearningRate: initial, decaySteps, alpha, warmupTarget } = this.config;
    const [peak, warmup] = warmupTarget === null ? [initial, 0] : [warmupTarget, this.config.warmupSteps];
    if (step < warmup) return initial + ((peak - initial) * step) / warmup;
    return peak * ((1 - alpha) * halfCosine(Math.min((step - warmup) / decaySteps, 1)) + alpha);
  }
}

const RESTARTS = {
  ...START,
  firstDecaySteps: field.number(),
  /** How much longer each period is than the last: 2 times by default. */
  tMul: field.number(2),
  /** How much higher each period starts than the last: 1 times by default. */
  mMul: field.number(1),
  ...FLOOR,
};

/** Falls along half a cosine again and again, as in Loshchilov and Hutter (2017). */
export class CosineDecayRestarts extends LearningRateSchedule<typeof RESTARTS> {
  constructor(initialLearningRate: number, firstDecaySteps: number, options?: OptionsOf<typeof RESTARTS>) {
    super('CosineDecayRestarts', RESTARTS, options, { initialLearningRate, firstDecaySteps });
  }

  rateAt(step: number): number {
    const { initialLearningRate, firstDecaySteps, tMul, mMul, alpha } = this.config;
    const time = step / firstDecaySteps;
    const restarts = Math.floor(tMul === 1 ? time : Math.log1p(time * (tMul - 1)) / Math.log(tMul) + 1e-12);
    const start = tMul === 1 ? restarts : (tMul ** restarts - 1) / (tMul - 1);
    return (
      initialLearningRate * ((1 - alpha) * mMul ** restarts * halfCosine((time - start) / tMul ** restarts) + alpha)
    );
  }
}
