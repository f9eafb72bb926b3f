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

function adam(caller: string, options: AdamOptions | undefined): [Algorithm, AdamOptions] {
  const given = checkOptions(caller, options, [...COMMON_OPTIONS, 'beta1', 'beta2', 'epsilon', 'amsgrad']);
  if (given.beta1 === 1 || given.beta2 === 1) refuse('INVALID_ARGUMENT', caller, 'beta1 and beta2 must be below 1');
  const attributes = {
    rule: 'adam',
    momentum: checkAmount(caller, 'beta1', given.beta1, 0.9, 1),
    retention: checkAmount(caller, 'beta2', given.beta2, 0.999, 1),
    epsilon: checkAmount(caller, 'epsilon', given.epsilon, EPSILON),
    variant: checkFlag(caller, 'amsgrad', given.amsgrad),
  };
  const slots = ['momentum', 'velocity', ...(attributes.variant ? ['greatestVelocity'] : [])];
  return [{ name: caller, learningRate: 0.001, attributes, slots }, given];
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
