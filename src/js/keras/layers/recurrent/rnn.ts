import type { Value } from '../../../graph/dispatch/bind.js';
import { couldMatch } from '../../../graph/dispatch/known.js';
import type { Variable } from '../../../graph/variable.js';
import * as ops from '../../../lib/ops.js';
import { inDType } from '../../../lib/scalars.js';
import { formatShape, refuse } from '../../../runtime/errors.js';
import { tidy } from '../../../runtime/scope.js';
import { Typed } from '../../../runtime/values/literal.js';
import { snakeCase } from '../../base/config.js';
import type { ConfigOf, Field, Fields } from '../../base/fields.js';
import * as field from '../../base/fields.js';
import type { Layer, Sublayer } from '../../base/layer.js';
import type { CallOptions, LayerOptions } from '../../base/layer-options.js';
import { axesBelow, knownSize, rankOf, requireRank, type Shape, type Size, sizesOf } from '../../base/shapes.js';
import { flatten, KerasTensor } from '../../base/symbolic.js';
import { Weight } from '../../base/weight.js';
import { MaskKeeping } from '../basic.js';
import { layerField, StackedRNNCells } from './cells.js';
import { scan, sizesOfCell } from './scan.js';

export const RECURRENT = {
  /** Gives the output of every step, and not only of the last. */
  returnSequences: field.flag(),
  /** Gives a list: the output, and then the last states. */
  returnState: field.flag(),
  /** Reads the sequence from its end. */
  goBackwards: field.flag(),
  /** Starts each batch from the states that the one before ended with. The batch size must be fixed. */
  stateful: field.flag(),
  /** Python's hint about speed, which changes no result. */
  unroll: field.flag(),
  /** A masked step gives zeros, and not the output before it. */
  zeroOutputForMask: field.flag(),
};

/** Keras 2 lists the initial states among the inputs. */
export function withInitialState(inputs: unknown, options: CallOptions): [unknown, CallOptions] {
  const isList = Array.isArray(inputs) && (inputs[0] instanceof KerasTensor || inputs[0] instanceof Typed);
  if (!isList) return [inputs, options];
  return [inputs[0], inputs.length > 1 ? { ...options, initialState: inputs.slice(1) } : options];
}

const swapFirstAxes = (x: Value): Value => ops.transpose(x, [1, 0, ...axesBelow(rankOf(x)).slice(2)]);

/** Takes a cell along `[batch, steps, ...features]`. Its call takes the option `initialState`. */
export abstract class Recurrent<F extends typeof RECURRENT = typeof RECURRENT> extends MaskKeeping<F> {
  /** What computes one step. */
  abstract readonly cell: Layer;
  #states: Weight[] = [];

  /** If it is stateful: the variables that its next call starts from. */
  get states(): Variable[] {
    return [...this.#states] as unknown as Variable[];
  }

  override build(shape: Shape): void {
    if (shape.length < 3) requireRank(shape, 3);
    const { stateful } = this.settings;
    if (stateful && shape[0] === null)
      refuse('INVALID_SHAPE', 'keras', 'it needs a fixed batch size; give Input a batchSize', { argument: 'stateful' });
    // Only a stateful layer uses these sizes, and it must know them all.
    let sizes = shape
      .slice(2)
      .map((size, axis) => size ?? (stateful || axis === shape.length - 3 ? knownSize(shape, axis + 2) : 1));
    for (const cell of this.#cells) {
      cell.ensureBuilt([shape[0], ...sizes]);
      const { states, output } = sizesOfCell(cell, sizes);
      if (stateful) this.#states.push(...states.map((state) => this.#newState([shape[0], ...state] as number[])));
      sizes = output as number[];
    }
  }

  override call(x: Value, { initialState, mask, training = false }: CallOptions): Value | Value[] {
    const { returnSequences, returnState, goBackwards, zeroOutputForMask } = this.settings;
    const inOrder = (sequence: Value): Value => swapFirstAxes(goBackwards ? ops.reverse(sequence, [1]) : sequence);
    const [stepMask] = flatten(mask) as (Value | undefined)[];
    const settings = {
      training,
      zeroOutputForMask,
      mask: stepMask && inOrder(inDType(ops.identity(stepMask), 'bool')),
    };
    const given = flatten(initialState ?? this.#states).map((state) => this.cast(ops.identity(state as Value)));
    const states: Value[] = [];
    let output = inOrder(this.cast(x));
    // Stacked cells each go along the whole sequence in turn, so that each projects its inputs in one product.
    this.#cells.forEach((cell, i, cells) => {
      const [, batch, ...sizes] = sizesOf(output);
      const initial = sizesOfCell(cell, sizes).states.map((state, j) => {
        const shape = [batch, ...state];
        return given.length > 0
          ? fittingState(given[states.length + j], shape)
          : ops.zeros(shape, { dtype: this.computeDType });
      });
      const results = scan(cell, output, initial, {
        ...settings,
        givesSequence: returnSequences || i < cells.length - 1,
      });
      output = results[0];
      states.push(...results[1]);
    });
    if (given.length > states.length)
      refuse('INVALID_ARGUMENT', 'keras', `it has ${given.length} tensors for ${states.length} states`, {
        argument: 'initialState',
      });
    for (const [i, state] of this.#states.entries()) state.assign(states[i]);
    if (returnSequences) output = swapFirstAxes(output);
    return returnState ? [output, ...states] : output;
  }

  override computeMask(_inputs: unknown, mask: unknown): unknown {
    return this.settings.returnSequences ? flatten(mask)[0] : undefined;
  }

  override resetState(): void {
    for (const state of this.#states) tidy(() => void state.assign(ops.zerosLike(state)));
  }

  /** @internal */
  override ownVariables(): Weight[] {
    return this.#states;
  }

  /** @internal */
  override sublayers(): Sublayer[] {
    return [['cell', this.cell]];
  }

  /** @internal */
  get settings(): ConfigOf<typeof RECURRENT> {
    return this.config;
  }

  /** @internal */
  protected override arrange(inputs: unknown, options: CallOptions): [unknown, CallOptions] {
    return withInitialState(inputs, options);
  }

  /** Those of its options that are its cell's. @internal */
  protected cellOptions(fields: Fields): Record<string, unknown> {
    const own = Object.entries(this.config).filter(([name]) => name in fields || name === 'dtype');
    return { ...Object.fromEntries(own), name: `${snakeCase(this.className)}_cell` };
  }

  get #cells(): readonly Layer[] {
    return this.cell instanceof StackedRNNCells ? this.cell.config.cells : [this.cell];
  }

  #newState(shape: readonly number[]): Weight {
    const dtype = this.computeDType;
    return new Weight({
      name: `${this.name}/state`,
      shape,
      dtype,
      trainable: false,
      initial: () => ops.zeros(shape, { dtype }),
    });
  }
}

function fittingState(state: Value | undefined, sizes: readonly Size[]): Value {
  const shape = sizes.map((size) => (typeof size === 'number' ? size : null));
  if (state && couldMatch(state.shape, shape)) return state;
  const given = state ? formatShape(state.shape) : 'missing';
  return refuse('INVALID_SHAPE', 'keras', `one must have shape ${formatShape(shape)}, but it is ${given}`, {
    argument: 'state',
  });
}

const RNN_FIELDS = {
  cell: ((value, reject) =>
    Array.isArray(value) ? new StackedRNNCells(value) : layerField()(value as Layer, reject)) as Field<
    Layer | readonly Layer[],
    Layer
  >,
  ...RECURRENT,
};

/**
 * A recurrent layer of any cell, or of a list of cells. A cell of your own is a layer with a `stateSize`, whose
 * `call(x, { states })` gives `[output, nextStates]`.
 */
export class RNN extends Recurrent<typeof RNN_FIELDS> {
  readonly cell: Layer = this.config.cell;

  constructor(cell: Layer | readonly Layer[], options?: LayerOptions<typeof RECURRENT>) {
    super('RNN', RNN_FIELDS, options, { cell });
  }
}
