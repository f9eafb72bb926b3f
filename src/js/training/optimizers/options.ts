import { checkSeed } from '../../api/random/seeds.js';
import type { GraphNode } from '../../graph/node.js';
import { checkFlag, checkInteger } from '../../runtime/arguments.js';
import { describe, refuse } from '../../runtime/errors.js';
import type { Tensor } from '../../runtime/tensor.js';

/** A learning rate for each step, as those of `keras.optimizers.schedules` are. */
export interface Schedule {
  /** The rate after so many steps. */
  rateAt(step: number): number;
}

/** A number or a scalar, a schedule, a function from the count of steps so far to a number, a variable, or a node. */
export type LearningRate = number | Tensor | GraphNode | Schedule | ((step: number) => number);

/** The options that every optimizer has: those of Keras 3, with `rounding` and `seed`. */
export interface OptimizerOptions {
  /** A number, a schedule, a function of the count of steps so far, a variable, or in a graph any scalar node. */
  learningRate?: LearningRate;
  /** Each step first takes this share of each weight, times the learning rate, away from it. */
  weightDecay?: number | null;
  /** The most that the norm of each gradient may be. */
  clipnorm?: number | null;
  /** The most that any element of a gradient may be, in size. */
  clipvalue?: number | null;
  /** The most that the norm of all gradients together may be. */
  globalClipnorm?: number | null;
  /** Keeps a moving average of the weights, which `finalizeVariableValues` puts in their place. */
  useEma?: boolean;
  /** How much of that average each step keeps: 0.99 by default. */
  emaMomentum?: number;
  /** The weights are set to their average after every so many steps. */
  emaOverwriteFrequency?: number | null;
  /** `minimize` multiplies the loss by it and `apply` divides the gradients, so that small ones survive float16. */
  lossScaleFactor?: number | null;
  /** A step is taken only once in so many calls, along the mean of their gradients. */
  gradientAccumulationSteps?: number | null;
  /** How a new float16 or bfloat16 weight is rounded: `'nearest'` by default. */
  rounding?: 'nearest' | 'stochastic';
  /** For stochastic rounding. By default one is drawn, which follows the global seed. */
  seed?: number | bigint | null;
  /** In a graph, the names of its nodes start with this. */
  name?: string;
}

export const COMMON_OPTIONS = [
  'learningRate',
  'weightDecay',
  'clipnorm',
  'clipvalue',
  'globalClipnorm',
  'useEma',
  'emaMomentum',
  'emaOverwriteFrequency',
  'lossScaleFactor',
  'gradientAccumulationSteps',
  'rounding',
  'seed',
  'name',
] as const;

/** A number from 0 to `most`, or `fallback` if none was given. */
export function checkAmount(caller: string, name: string, value: unknown, fallback: number, most = Infinity): number {
  if (value === undefined || value === null) return fallback;
  if (Number.isFinite(value) && (value as number) >= 0 && (value as number) <= most) return value as number;
  const range = most === Infinity ? 'a finite number, 0 or more' : `a number from 0 to ${most}`;
  return refuse('INVALID_ARGUMENT', caller, `${name} must be ${range}, not ${describe(value)}`);
}

/** The common options, with 0 for each that is off. */
export interface Settings {
  readonly weightDecay: number;
  readonly clipnorm: number;
  readonly clipvalue: number;
  readonly globalClipnorm: number;
  readonly useEma: boolean;
  readonly emaMomentum: number;
  readonly emaOverwriteFrequency: number;
  readonly lossScale: number;
  /** How many calls make a step. */
  readonly accumulated: number;
  readonly stochastic: boolean;
  readonly seed: bigint | undefined;
}

export function checkSettings(caller: string, options: OptimizerOptions): Settings {
  const amount = (name: keyof OptimizerOptions, fallback = 0, most?: number): number =>
    checkAmount(caller, name, options[name], fallback, most);
  const count = (name: keyof OptimizerOptions): number => checkInteger(caller, name, amount(name));
  const [clipnorm, clipvalue, globalClipnorm] = [amount('clipnorm'), amount('clipvalue'), amount('globalClipnorm')];
  if ([clipnorm, clipvalue, globalClipnorm].filter(Boolean).length > 1) {
    refuse('INVALID_ARGUMENT', caller, 'give only one of clipnorm, clipvalue and globalClipnorm');
  }
  const { rounding = 'nearest' } = options;
  if (rounding !== 'nearest' && rounding !== 'stochastic') {
    refuse('INVALID_ARGUMENT', caller, `rounding must be 'nearest' or 'stochastic', not ${describe(rounding)}`);
  }
  return {
    weightDecay: amount('weightDecay'),
    clipnorm,
    clipvalue,
    globalClipnorm,
    useEma: checkFlag(caller, 'useEma', options.useEma),
    emaMomentum: amount('emaMomentum', 0.99, 1),
    emaOverwriteFrequency: count('emaOverwriteFrequency'),
    lossScale: amount('lossScaleFactor') || 1,
    accumulated: count('gradientAccumulationSteps') || 1,
    stochastic: rounding === 'stochastic',
    seed: checkSeed(caller, options.seed),
  };
}
