import { checkFlag, checkOptions } from '../../runtime/arguments.js';
import { refuse } from '../../runtime/errors.js';
import { Optimizer } from './optimizer.js';
import { COMMON_OPTIONS, checkAmount, type OptimizerOptions } from './options.js';
import type { Algorithm } from './update.js';

/** Options of {@link SGD}. The learning rate is 0.01 by default. */
export interface SGDOptions extends OptimizerOptions {
  /** How much of the last step is added to the next: 0 by default. */
  momentum?: number;
  /** Uses Nesterov's momentum. */
  nesterov?: boolean;
}

/** Options of {@link Adam} and {@link AdamW}. The learning rate is 0.001 by default. */
export interface AdamOptions extends OptimizerOptions {
  /** How much of the mean gradient each step keeps: 0.9 by default. */
  beta1?: number;
  /** How much of the mean square each step keeps: 0.999 by default. */
  beta2?: number;
  /** Added to the divisor: 1e-7 by default. */
  epsilon?: number;
  /** Divides by the greatest mean square so far. */
  amsgrad?: boolean;
}

/** Options of {@link RMSprop}. The learning rate is 0.001 by default. */
export interface RMSpropOptions extends OptimizerOptions {
  /** How much of the mean square each step keeps: 0.9 by default. */
  rho?: number;
  /** How much of the last step is added to the next: 0 by default. */
  momentum?: number;
  /** Added under the root: 1e-7 by default. */
  epsilon?: number;
  /** Divides by the gradient's deviation, and not by its root mean square. */
  centered?: boolean;
}

/** Options of {@link Adamax} and {@link Nadam}. The learning rate is 0.001 by default. */
export type MomentOptions = Omit<AdamOptions, 'amsgrad'>;

/** Options of {@link Adagrad}. The learning rate is 0.001 by default. */
export interface AdagradOptions extends OptimizerOptions {
  /** What each sum of squares starts at: 0.1 by default. */
  initialAccumulatorValue?: number;
  /** Added under the root: 1e-7 by default. */
  epsilon?: number;
}

/** Options of {@link Adadelta}. The learning rate is 0.001 by default. */
export interface AdadeltaOptions extends OptimizerOptions {
  /** How much of each mean square a step keeps: 0.95 by default. */
  rho?: number;
  /** Added under the roots: 1e-7 by default. */
  epsilon?: number;
}

const EPSILON = 1e-7;

/** Gradient descent, with momentum if asked. */
export class SGD extends Optimizer {
  constructor(options?: SGDOptions) {
    const caller = 'SGD';
    const given = checkOptions(caller, options, [...COMMON_OPTIONS, 'momentum', 'nesterov']);
    const momentum = checkAmount(caller, 'momentum', given.momentum, 0, 1);
    const attributes = { rule: 'sgd', momentum, variant: checkFlag(caller, 'nesterov', given.nesterov) };
    super({ name: caller, learningRate: 0.01, attributes, slots: momentum > 0 ? ['momentum'] : [] }, given);
  }
}

const MOMENT_OPTIONS = [...COMMON_OPTIONS, 'beta1', 'beta2', 'epsilon'] as const;

/** The algorithms that keep a mean of the gradients, and some measure of their size. */
function withMoments(caller: string, rule: string, slots: string[], given: AdamOptions): [Algorithm, AdamOptions] {
  if (given.beta1 === 1 || given.beta2 === 1) refuse('INVALID_ARGUMENT', caller, 'beta1 and beta2 must be below 1');
  const attributes = {
    rule,
    momentum: checkAmount(caller, 'beta1', given.beta1, 0.9, 1),
    retention: checkAmount(caller, 'beta2', given.beta2, 0.999, 1),
    epsilon: checkAmount(caller, 'epsilon', given.epsilon, EPSILON),
    variant: checkFlag(caller, 'amsgrad', given.amsgrad),
  };
  return [{ name: caller, learningRate: 0.001, attributes, slots }, given];
}

function adam(caller: string, options: AdamOptions | undefined): [Algorithm, AdamOptions] {
  const given = checkOptions(caller, options, [...MOMENT_OPTIONS, 'amsgrad']);
  return withMoments(caller, 'adam', ['momentum', 'velocity', ...(given.amsgrad ? ['greatestVelocity'] : [])], given);
}

/** Adam, of Kingma and Ba (2014). */
export class Adam extends Optimizer {
  constructor(options?: AdamOptions) {
    super(...adam('Adam', options));
  }
}

/** Adam with a weight decay, which is 0.004 by default. */
export class AdamW extends Optimizer {
  constructor(options?: AdamOptions) {
    const [algorithm, given] = adam('AdamW', options);
    super(algorithm, { ...given, weightDecay: given.weightDecay ?? 0.004 });
  }
}

/** Divides each gradient by the root of its recent mean square. */
export class RMSprop extends Optimizer {
  constructor(options?: RMSpropOptions) {
    const caller = 'RMSprop';
    const given = checkOptions(caller, options, [...COMMON_OPTIONS, 'rho', 'momentum', 'epsilon', 'centered']);
    const attributes = {
      rule: 'rmsprop',
      momentum: checkAmount(caller, 'momentum', given.momentum, 0, 1),
      retention: checkAmount(caller, 'rho', given.rho, 0.9, 1),
      epsilon: checkAmount(caller, 'epsilon', given.epsilon, EPSILON),
      variant: checkFlag(caller, 'centered', given.centered),
    };
    const slots = ['velocity'];
    if (attributes.variant) slots.push('averageGradient');
    if (attributes.momentum > 0) slots.push('momentum');
    super({ name: caller, learningRate: 0.001, attributes, slots }, given);
  }
}

/** Adam with the greatest recent gradient in place of the root mean square. */
export class Adamax extends Optimizer {
  constructor(options?: MomentOptions) {
    super(...withMoments('Adamax', 'adamax', ['momentum', 'norm'], checkOptions('Adamax', options, MOMENT_OPTIONS)));
  }
}

/** Adam with Nesterov's momentum, of Dozat (2016). */
export class Nadam extends Optimizer {
  constructor(options?: MomentOptions) {
    super(...withMoments('Nadam', 'nadam', ['momentum', 'velocity'], checkOptions('Nadam', options, MOMENT_OPTIONS)));
  }
}

/** Divides each gradient by the root of the sum of all its squares so far. */
export class Adagrad extends Optimizer {
  constructor(options?: AdagradOptions) {
    const caller = 'Adagrad';
    const given = checkOptions(caller, options, [...COMMON_OPTIONS, 'initialAccumulatorValue', 'epsilon']);
    const attributes = { rule: 'adagrad', epsilon: checkAmount(caller, 'epsilon', given.epsilon, EPSILON) };
    const initial = { accumulator: checkAmount(caller, 'initialAccumulatorValue', given.initialAccumulatorValue, 0.1) };
    super({ name: caller, learningRate: 0.001, attributes, slots: ['accumulator'], initial }, given);
  }
}

/** Scales each gradient by the size of recent steps over that of recent gradients, as in Zeiler (2012). */
export class Adadelta extends Optimizer {
  constructor(options?: AdadeltaOptions) {
    const caller = 'Adadelta';
    const given = checkOptions(caller, options, [...COMMON_OPTIONS, 'rho', 'epsilon']);
    const attributes = {
      rule: 'adadelta',
      retention: checkAmount(caller, 'rho', given.rho, 0.95, 1),
      epsilon: checkAmount(caller, 'epsilon', given.epsilon, EPSILON),
    };
    super({ name: caller, learningRate: 0.001, attributes, slots: ['velocity', 'stepVelocity'] }, given);
  }
}
