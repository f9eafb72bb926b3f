import type { DType } from '../../runtime/data-type.js';
import { numericDTypes } from '../../runtime/dtypes.js';
import { refuse } from '../../runtime/errors.js';
import { readConfig } from './config.js';
import type { OptionsOf } from './fields.js';
import * as field from './fields.js';
import { Layer } from './layer.js';
import { LAYER } from './layer-options.js';
import { KerasTensor } from './symbolic.js';

const INPUT = {
  /** The sizes of one sample, with null for those that may vary. */
  shape: field.optional(field.shape()),
  /** The size of every batch, which a stateful layer must know. */
  batchSize: field.optional(field.count()),
  /** The two together, in place of them. */
  batchShape: field.optional(field.shape()),
  /** `'float32'` by default. */
  dtype: field.choice<DType>('float32', ...numericDTypes, 'string'),
  /** The name by which it is fed. */
  name: LAYER.name,
};

/** Options of `keras.Input`. */
export type InputOptions = OptionsOf<typeof INPUT>;

/** Where a model's input comes in. `keras.Input` makes one. */
export class InputLayer extends Layer {
  readonly #output: KerasTensor;

  constructor(options: InputOptions) {
    const { shape, batchSize, batchShape, dtype, name } = readConfig('Input', INPUT, options);
    super({ name }, 'InputLayer');
    const sizes = batchShape ?? [batchSize, ...(shape ?? refuse('INVALID_ARGUMENT', 'Input', 'give it a shape'))];
    this.#output = new KerasTensor(Object.freeze(sizes), dtype, {
      layer: this,
      inputs: undefined,
      options: {},
      outputs: [],
    });
    this.built = true;
  }

  override get output(): KerasTensor {
    return this.#output;
  }

  override getConfig(): Record<string, unknown> {
    return { name: this.name, batchShape: this.#output.shape, dtype: this.#output.dtype };
  }
}

/**
 * The symbolic input of a model.
 *
 * @example
 * ```js
 * const image = tf.keras.Input({ shape: [28, 28, 1] });
 * ```
 */
export function Input(options: InputOptions): KerasTensor {
  return new InputLayer(options).output;
}
