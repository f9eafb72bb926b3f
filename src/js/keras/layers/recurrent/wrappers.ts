import type { Value } from '../../../graph/dispatch/bind.js';
import * as ops from '../../../lib/ops.js';
import { refuse } from '../../../runtime/errors.js';
import { mapLeaves } from '../../../training/nesting.js';
import type { Field } from '../../base/fields.js';
import * as field from '../../base/fields.js';
import { Layer, type Sublayer, sublayersAmong } from '../../base/layer.js';
import type { CallOptions, LayerOptions } from '../../base/layer-options.js';
import { overTwoBatchAxes, rankOf, reshaped, sizesOf } from '../../base/shapes.js';
import { flatten } from '../../base/symbolic.js';
import { MaskKeeping } from '../basic.js';
import { layerField } from './cells.js';
import { Recurrent, withInitialState } from './rnn.js';

/** A layer of the same class and options, with weights of its own. */
function copyOf(layer: Layer, changes: Record<string, unknown> = {}): Layer {
  const config = mapLeaves('keras', layer.getConfig(), (value) => (value instanceof Layer ? copyOf(value) : value));
  return new (layer.constructor as new (config: unknown) => Layer)({ ...(config as object), ...changes });
}

const recurrentField = (): Field<Layer, Recurrent> =>
  field.checked('a recurrent layer', (value) => value instanceof Recurrent) as Field<Layer, Recurrent>;

const BIDIRECTIONAL = {
  layer: recurrentField(),
  /** How the two outputs are joined: `'concat'` by default. With null it gives both. */
  mergeMode: field.optional(field.choice('concat', 'sum', 'mul', 'ave'), true),
  /** By default, a copy of the layer that goes the other way. */
  backwardLayer: field.optional(recurrentField()),
};

const MERGES: Record<string, (forward: Value, backward: Value) => Value> = {
  concat: (forward, backward) => ops.concat([forward, backward], -1),
  sum: ops.add,
  mul: ops.multiply,
  ave: (forward, backward) => ops.divide(ops.add(forward, backward), 2),
};

/** Runs a recurrent layer both ways along a sequence, with weights of its own for each. */
export class Bidirectional extends MaskKeeping<typeof BIDIRECTIONAL> {
  /** A copy of the layer that it was given. */
  readonly forwardLayer: Recurrent;
  /** The layer that reads from the end. */
  readonly backwardLayer: Recurrent;

  constructor(layer: Layer, options?: LayerOptions<typeof BIDIRECTIONAL>) {
    super('Bidirectional', BIDIRECTIONAL, options, { layer });
    const { layer: forward, backwardLayer: backward } = this.config;
    const { goBackwards, returnSequences } = forward.settings;
    if (
      backward &&
      (backward.settings.goBackwards === goBackwards || backward.settings.returnSequences !== returnSequences)
    ) {
      refuse(
        'INVALID_ARGUMENT',
        this.className,
        'backwardLayer must differ in goBackwards, and agree in returnSequences',
      );
    }
    const directed = (way: string, original: Layer, isBackward: boolean): Recurrent => {
      const name = `${way}_${original.name.replace(/^(forward|backward)_/, '')}`;
      return copyOf(original, { name, goBackwards: isBackward, zeroOutputForMask: returnSequences }) as Recurrent;
    };
    this.forwardLayer = directed('forward', forward, goBackwards);
    this.backwardLayer = directed('backward', backward ?? forward, !goBackwards);
  }

  /** Takes the option `initialState`: the states of the forward layer, and then those of the backward one. */
  override call(x: Value, { initialState, mask }: CallOptions): Value | Value[] {
    const [{ mergeMode }, { returnSequences }] = [this.config, this.forwardLayer.settings];
    const states = flatten(initialState ?? []);
    const halves = [states.slice(0, states.length / 2), states.slice(states.length / 2)];
    const [[forward, ...forwardStates], [reversed, ...backwardStates]] = [this.forwardLayer, this.backwardLayer].map(
      (layer, i) => flatten(layer.apply(x, { mask, initialState: initialState ? halves[i] : undefined })) as Value[],
    );
    const backward = returnSequences ? ops.reverse(reversed, [1]) : reversed;
    const outputs = [
      ...(mergeMode ? [MERGES[mergeMode](forward, backward)] : [forward, backward]),
      ...forwardStates,
      ...backwardStates,
    ];
    return outputs.length === 1 ? outputs[0] : outputs;
  }

  override computeMask(inputs: unknown, mask: unknown): unknown {
    const kept = this.forwardLayer.computeMask(inputs, mask);
    return this.config.mergeMode ? kept : [kept, kept];
  }

  override getConfig(): Record<string, unknown> {
    return { ...super.getConfig(), layer: this.forwardLayer, backwardLayer: this.backwardLayer };
  }

  /** @internal */
  override sublayers(): Sublayer[] {
    return sublayersAmong(this);
  }

  /** @internal */
  protected override arrange(inputs: unknown, options: CallOptions): [unknown, CallOptions] {
    return withInitialState(inputs, options);
  }
}

const TIME_DISTRIBUTED = { layer: layerField() };

/** Applies a layer to every step of `[batch, steps, ...]`, with the same weights. */
export class TimeDistributed extends MaskKeeping<typeof TIME_DISTRIBUTED> {
  constructor(layer: Layer, options?: LayerOptions) {
    super('TimeDistributed', TIME_DISTRIBUTED, options, { layer });
  }

  override call(x: Value, { mask }: CallOptions): Value {
    const given = mask as Value | undefined;
    // A mask with more axes than the batch and the steps says something of each step's own parts.
    const inner = given && rankOf(given) > 2 ? reshaped(given, [-1, ...sizesOf(given).slice(2)]) : undefined;
    return overTwoBatchAxes(x, (steps) => this.config.layer.apply(steps, { mask: inner }));
  }
}
