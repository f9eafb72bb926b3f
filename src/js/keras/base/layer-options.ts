import { numericDTypes } from '../../runtime/dtypes.js';
import type { Tensor } from '../../runtime/tensor.js';
import { snakeCase } from './config.js';
import type { Fields, OptionsOf } from './fields.js';
import * as field from './fields.js';
import { countUnnamed } from './loading.js';
import type { KerasTensor } from './symbolic.js';
import { constraint, initializer, regularizer } from './weight-options.js';

const POLICIES = ['float32', 'float64', 'float16', 'bfloat16', 'mixed_float16', 'mixed_bfloat16'] as const;

/** The options of every layer. */
export const LAYER = {
  /** Unique in its model. By default it is the class's name in snake case, with a number. */
  name: field.optional(field.text()),
  /** With `false`, training leaves its weights alone. */
  trainable: field.flag(true),
  /** The dtype of its weights and its arithmetic. A `mixed_` one keeps float32 weights. */
  dtype: field.choice(...POLICIES),
  /** A penalty on its outputs. */
  activityRegularizer: regularizer(),
};

/** The options of a layer: those that all have, and its own fields. */
export type LayerOptions<F extends Fields = Record<never, never>> = OptionsOf<typeof LAYER & F>;

/** The options of {@link Layer.addWeight}. */
export const WEIGHT = {
  /** Its name within the layer. */
  name: field.text('variable'),
  /** Its sizes. It is a scalar by default. */
  shape: field.optional(field.list(field.count(undefined, 0))),
  /** `'glorot_uniform'` by default. */
  initializer: initializer('glorot_uniform'),
  /** A penalty that training adds to the loss. */
  regularizer: regularizer(),
  /** Applied after each step of training. */
  constraint: constraint(),
  /** With `false`, optimizers leave it alone. */
  trainable: field.flag(true),
  /** The layer's by default. */
  dtype: field.optional(field.choice(...numericDTypes)),
};

/** Options of {@link Layer.apply} and {@link Layer.call}. A layer may take more of its own. */
export interface CallOptions {
  /** Turns on dropout, augmentation and the statistics of the batch. By default it is that of the calling layer. */
  training?: boolean;
  /** Which steps count. By default it is the mask that came with the input; a list of inputs has a list of masks. */
  mask?: unknown;
  [name: string]: unknown;
}

/** What a layer gives for an input: symbolic tensors for symbolic ones. */
export type Applied<X> = X extends KerasTensor | readonly KerasTensor[] | Readonly<Record<string, KerasTensor>>
  ? KerasTensor
  : Tensor;

/** The name of a layer that was given none. @internal */
export function freshName(className: string): string {
  const count = countUnnamed(className);
  return snakeCase(className) + (count > 0 ? `_${count}` : '');
}
