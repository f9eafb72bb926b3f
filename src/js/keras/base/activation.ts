import type { Value } from '../../graph/dispatch/bind.js';
import * as ops from '../../lib/ops.js';
import type { ActivationFunction } from '../activations.js';
import * as activations from '../activations.js';
import type { TensorFunction } from '../regularizers.js';
import { entryNamed, snakeCase } from './config.js';
import type { Field } from './fields.js';
import { Layer } from './layer.js';

/** What Keras 2 and TensorFlow.js meant by `hard_sigmoid`. */
export const hardSigmoidOfKeras2 = (x: Value): Value => ops.clipByValue(ops.add(ops.multiply(x, 0.2), 0.5), 0, 1);

/** The activation with one of Python's names. */
export const activationNamed = (name: string): ActivationFunction | undefined =>
  entryNamed<ActivationFunction>(activations, name === 'celu' ? 'elu' : name);

/** Python's name for one of Keras's activations. */
export function nameOfActivation(fn: unknown): string | undefined {
  const name = Object.entries(activations).find(([, candidate]) => candidate === fn)?.[0];
  return name && snakeCase(name);
}

/** A layer's activation: a function, or a layer such as `LeakyReLU`. */
export type Activator = ((x: never) => unknown) | Layer;

/** The field of an activation. Null stands for none. */
export const activation =
  (fallback = 'linear'): Field<string | TensorFunction | Layer | null, Activator> =>
  (value = fallback, reject) => {
    if (typeof value === 'function' || value instanceof Layer) return value;
    const found = value === null || typeof value === 'string' ? activationNamed(value ?? 'linear') : undefined;
    return found ?? reject(`a function, or one of ${Object.keys(activations).map(snakeCase).join(', ')}`);
  };

export const activate = (activator: Activator, x: Value): Value =>
  (activator instanceof Layer ? activator.apply(x) : activator(x as never)) as Value;
