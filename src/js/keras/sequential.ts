import { describe, refuse } from '../runtime/errors.js';
import { Input, InputLayer } from './base/input.js';
import { Layer } from './base/layer.js';
import { freshName, type LayerOptions } from './base/layer-options.js';
import type { Shape } from './base/shapes.js';
import { KerasTensor } from './base/symbolic.js';
import { Model } from './model.js';

/**
 * A model whose layers each read the one before.
 *
 * @example
 * ```js
 * const { layers } = tf.keras;
 * const model = new tf.keras.Sequential([tf.keras.Input({ shape: [4] }), new layers.Dense(16), new layers.Dense(3)]);
 * ```
 */
export class Sequential extends Model {
  /** @param layers - The first may be from `keras.Input`. Without that, the first call makes the weights. */
  constructor(layers: readonly (Layer | KerasTensor)[] = [], options?: LayerOptions) {
    super({ ...options, name: options?.name ?? freshName('Sequential') });
    this.className = 'Sequential';
    if (!Array.isArray(layers))
      refuse('INVALID_ARGUMENT', 'Sequential', `expected a list of layers, not ${describe(layers)}`);
    this.#restack(layers);
  }

  /** Puts a layer at the end. */
  add(layer: Layer | KerasTensor): void {
    this.#restack([...this.#all, layer]);
  }

  /** Takes the last layer off, and gives it. */
  pop(): Layer {
    const last = this.layers.at(-1) ?? refuse('INVALID_ARGUMENT', 'pop', 'the model has no layers');
    this.#restack(this.#all.slice(0, -1));
    return last;
  }

  /** Makes the weights for float inputs of a shape, whose first size is the batch's. */
  override build(batchShape: Shape): void {
    this.#restack([Input({ batchShape }), ...this.layers]);
  }

  get #all(): Layer[] {
    return this.sublayers().map(([, layer]) => layer);
  }

  #restack(given: readonly unknown[]): void {
    const layers = given.map((item, i) => {
      const layer = item instanceof KerasTensor ? item.source.layer : item;
      const isInPlace =
        item instanceof KerasTensor || layer instanceof InputLayer
          ? layer instanceof InputLayer && i === 0
          : layer instanceof Layer;
      return isInPlace
        ? (layer as Layer)
        : refuse(
            'INVALID_ARGUMENT',
            'Sequential',
            `item ${i} must be a layer, or if it is the first an Input, not ${describe(item)}`,
          );
    });
    this.stack(layers);
  }
}
