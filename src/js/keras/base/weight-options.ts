// The fields that take an initializer, a regularizer or a constraint.

import type { Constraint } from '../constraints.js';
import * as constraints from '../constraints.js';
import type { Initializer, InitializerFunction } from '../initializers.js';
import * as initializers from '../initializers.js';
import type { Regularizer, TensorFunction } from '../regularizers.js';
import * as regularizers from '../regularizers.js';
import { type Classes, Configured, entryNamed, snakeCase, without } from './config.js';
import type { Field } from './fields.js';
import * as field from './fields.js';

/** A function of the user's, in the place of one of those. */
export class PlainFunction<Fn> extends Configured {
  constructor(readonly apply: Fn) {
    super('function', {});
  }
}

export function initializerClasses(): Classes<Initializer> {
  const { Initializer: _base, ...all } = initializers;
  const {
    RandomUniform: Uniform,
    RandomNormal: Normal,
    Orthogonal: OrthogonalInitializer,
    Identity: IdentityInitializer,
  } = all;
  return { ...all, Uniform, Normal, OrthogonalInitializer, IdentityInitializer };
}

export const regularizerClasses = (): Classes<Regularizer> => without(regularizers, 'Regularizer');
export const constraintClasses = (): Classes<Constraint> => without(constraints, 'Constraint');

/** Takes an instance, a function, or the name of a class whose defaults serve. */
function instanceField<T extends object, Fn>(classes: () => Classes<T>, fallback?: string): Field<T | Fn | string, T> {
  return (given, reject) => {
    const value = given ?? fallback;
    if (value instanceof Configured && 'apply' in value) return value as T;
    if (typeof value === 'function') return new PlainFunction(value) as T;
    const Class = typeof value === 'string' ? entryNamed(classes(), value) : undefined;
    return Class ? new Class() : reject(`a function, or one of ${Object.keys(classes()).map(snakeCase).join(', ')}`);
  };
}

export const initializer = (fallback: string): Field<Initializer | InitializerFunction | string, Initializer> =>
  instanceField(initializerClasses, fallback);

export const regularizer = (): Field<Regularizer | TensorFunction | string | null, Regularizer | null> =>
  field.optional(instanceField<Regularizer, TensorFunction>(regularizerClasses));

export const constraint = (): Field<Constraint | TensorFunction | string | null, Constraint | null> =>
  field.optional(instanceField<Constraint, TensorFunction>(constraintClasses));
