// One step of each recurrent layer. What does not depend on the state is done for all steps at once.
import type { Value } from '../../../graph/dispatch/bind.js';
import type { Variable } from '../../../graph/variable.js';
import * as ops from '../../../lib/ops.js';
import type { Tensor } from '../../../runtime/tensor.js';
import { activate, activation } from '../../base/activation.js';
import type { ConfigOf, Field } from '../../base/fields.js';
import * as field from '../../base/fields.js';
import { Layer } from '../../base/layer.js';
import type { CallOptions, LayerOptions } from '../../base/layer-options.js';
import { project } from '../../base/math.js';
import { SeedStream } from '../../base/seeds.js';
import { knownSize, overTwoBatchAxes, requireRank, type Shape, type Size, sizesOf } from '../../base/shapes.js';
import { StandardLayer, weightFields } from '../../base/standard-layer.js';
import type { InitializerFunction } from '../../initializers.js';
import { SEED } from '../noise.js';
import { convolve, windowFields } from '../windows.js';

/** From one step's input and the states to the output and the next states. */
export type CellStep = (input: Value, states: readonly Value[]) => [Value, Value[]];

/** The options that all cells have. */
export const CELL = {
  /** `'tanh'` by default. */
  activation: activation('tanh'),
  /** True by default. */
  useBias: field.flag(true),
  ...weightFields('kernel', 'glorot_uniform'),
  ...weightFields('recurrent', 'orthogonal'),
  ...weightFields('bias', 'zeros'),
  /** The share of the input's features that training drops, the same ones at every step. */
  dropout: field.fraction(0),
  /** The same for the state's. */
  recurrentDropout: field.fraction(0),
  ...SEED,
};

/** A cell whose gates each take a product of the input and one of the first state. */
export abstract class GatedCell<F extends typeof CELL = typeof CELL> extends StandardLayer<F> {
  /** The gates' weights for the input, side by side, once it is built. */
  kernel!: Variable;
  /** Those for the state. */
  recurrentKernel!: Variable;
  /** Absent without `useBias`. */
  bias: Variable | undefined;
  /** @internal */
  override seeds: SeedStream = new SeedStream(this.config.seed as number | null);

  /** Takes one step from the option `states`, and gives the output and the next states. */
  override call(x: Value, { states, training }: CallOptions): [Value, Value[]] {
    const [projected, step] = this.unroll(ops.expandDims(x, 0), states as Value[], Boolean(training));
    return step(ops.squeeze(projected, { axes: [0] }), states as Value[]);
  }

  /** The sizes of each state, without the batch, for an input of one step. @internal */
  abstract stateSizes(input: readonly Size[]): Size[][];

  /** Projects a whole sequence, [steps, batch, ...], and gives that with the step that takes its elements. @internal */
  unroll(sequence: Value, states: readonly Value[], training: boolean): [Value, CellStep] {
    const { dropout, recurrentDropout } = this.shared;
    const dropper = (rate: number, sizes: readonly Size[]): ((x: Value) => Value) => {
      const factors = training && rate > 0 && this.seeds.dropout(sizes, rate, this.computeDType);
      return (x) => (factors ? ops.multiply(x, factors) : x);
    };
    const projected = this.projectInput(dropper(dropout, sizesOf(sequence).slice(1))(this.cast(sequence)));
    return [projected, this.stepWith(this.cast(this.recurrentKernel), dropper(recurrentDropout, sizesOf(states[0])))];
  }

  /** @internal */
  protected projectInput(x: Value): Value {
    return this.withBias(project(x, this.cast(this.kernel)));
  }

  /** @internal */
  protected withBias(x: Value): Value {
    return this.bias ? ops.add(x, this.cast(this.bias)) : x;
  }

  /** @internal */
  protected abstract stepWith(recurrentKernel: Value, drop: (state: Value) => Value): CellStep;

  /** @internal */
  protected buildKernels(window: readonly number[], inputs: number, units: number, gates: number): void {
    this.kernel = this.weightFor('kernel', [...window, inputs, gates * units]);
    this.recurrentKernel = this.weightFor('recurrent', [...window, units, gates * units], 'recurrent_kernel');
  }

  /** The bias of an LSTM, whose forget gate may start open. @internal */
  protected buildLstmBias(units: number, opensForgetGate: boolean): void {
    const { useBias, biasInitializer, biasRegularizer: regularizer, biasConstraint: constraint } = this.shared;
    const opened: InitializerFunction = (_, dtype) =>
      ops.concat(
        [
          biasInitializer.apply([units], dtype),
          ops.ones([units], { dtype }),
          biasInitializer.apply([2 * units], dtype),
        ],
        0,
      ) as Tensor;
    const initializer = opensForgetGate ? opened : biasInitializer;
    if (useBias) this.bias = this.addWeight({ name: 'bias', shape: [4 * units], initializer, regularizer, constraint });
  }

  /** @internal */
  protected get shared(): ConfigOf<typeof CELL> {
    return this.config;
  }
}

export const SIMPLE_CELL = { units: field.count(), ...CELL };

/** One step of a `SimpleRNN`. */
export class SimpleRNNCell extends GatedCell<typeof SIMPLE_CELL> {
  constructor(units: number, options?: LayerOptions<typeof SIMPLE_CELL>) {
    super('SimpleRNNCell', SIMPLE_CELL, options, { units });
  }

  override build(shape: Shape): void {
    this.buildKernels([], knownSize(shape, -1), this.config.units, 1);
    if (this.config.useBias) this.bias = this.weightFor('bias', [this.config.units]);
  }

  /** @internal */
  stateSizes(): Size[][] {
    return [[this.config.units]];
  }

  /** @internal */
  protected stepWith(recurrentKernel: Value, drop: (state: Value) => Value): CellStep {
    return (input, [state]) => {
      const output = activate(this.config.activation, ops.add(input, ops.matmul(drop(state), recurrentKernel)));
      return [output, [output]];
    };
  }
}

const GATES = {
  /** That of the gates: `'sigmoid'` by default. */
  recurrentActivation: activation('sigmoid'),
};

export const LSTM_GATES = {
  ...GATES,
  /** Starts the bias of the forget gate at 1: true by default. */
  unitForgetBias: field.flag(true),
};

/** The rest of an LSTM's step, from the sums that go into its four gates. */
export function lstmStep(sums: Value, memory: Value, config: ConfigOf<typeof CELL & typeof GATES>): [Value, Value[]] {
  const [input, forget, candidate, output] = ops
    .split(sums, -1, undefined, { count: 4 })
    .map((sum, i) => activate(i === 2 ? config.activation : config.recurrentActivation, sum));
  const nextMemory = ops.add(ops.multiply(forget, memory), ops.multiply(input, candidate));
  const state = ops.multiply(output, activate(config.activation, nextMemory));
  return [state, [state, nextMemory]];
}

export const LSTM_CELL = { ...SIMPLE_CELL, ...LSTM_GATES };

/** One step of an `LSTM`. */
export class LSTMCell extends GatedCell<typeof LSTM_CELL> {
  constructor(units: number, options?: LayerOptions<typeof LSTM_CELL>) {
    super('LSTMCell', LSTM_CELL, options, { units });
  }

  override build(shape: Shape): void {
    this.buildKernels([], knownSize(shape, -1), this.config.units, 4);
    this.buildLstmBias(this.config.units, this.config.unitForgetBias);
  }

  /** @internal */
  stateSizes(): Size[][] {
    return [[this.config.units], [this.config.units]];
  }

  /** @internal */
  protected stepWith(recurrentKernel: Value, drop: (state: Value) => Value): CellStep {
    return (input, [state, memory]) =>
      lstmStep(ops.add(input, ops.matmul(drop(state), recurrentKernel)), memory, this.config);
  }
}

export const GRU_CELL = {
  ...SIMPLE_CELL,
  ...GATES,
  /** Applies the reset gate after the state's product, which then has a bias of its own: true by default. */
  resetAfter: field.flag(true),
};

/** One step of a `GRU`. */
export class GRUCell extends GatedCell<typeof GRU_CELL> {
  constructor(units: number, options?: LayerOptions<typeof GRU_CELL>) {
    super('GRUCell', GRU_CELL, options, { units });
  }

  override build(shape: Shape): void {
    const { units, useBias, resetAfter } = this.config;
    this.buildKernels([], knownSize(shape, -1), units, 3);
    if (useBias) this.bias = this.weightFor('bias', resetAfter ? [2, 3 * units] : [3 * units]);
  }

  /** @internal */
  stateSizes(): Size[][] {
    return [[this.config.units]];
  }

  /** @internal */
  protected override withBias(x: Value): Value {
    return this.bias && this.config.resetAfter ? ops.add(x, ops.gather(this.cast(this.bias), 0, 0)) : super.withBias(x);
  }

  /** @internal */
  protected stepWith(recurrentKernel: Value, drop: (state: Value) => Value): CellStep {
    const { units, resetAfter, activation, recurrentActivation } = this.config;
    const parts = (x: Value, count: number): Value[] => ops.split(x, -1, undefined, { count });
    const [gateKernel, candidateKernel] = resetAfter
      ? [recurrentKernel]
      : ops.split(recurrentKernel, 1, [2 * units, units], { count: 2 });
    const stateBias = resetAfter && this.bias && ops.gather(this.cast(this.bias), 1, 0);
    return (input, [state]) => {
      const seen = drop(state);
      const product = ops.matmul(seen, gateKernel);
      const [fromInput, fromState] = [
        parts(input, 3),
        parts(stateBias ? ops.add(product, stateBias) : product, resetAfter ? 3 : 2),
      ];
      const [update, reset] = [0, 1].map((gate) =>
        activate(recurrentActivation, ops.add(fromInput[gate], fromState[gate])),
      );
      const recalled = resetAfter
        ? ops.multiply(reset, fromState[2])
        : ops.matmul(ops.multiply(reset, seen), candidateKernel);
      const candidate = activate(activation, ops.add(fromInput[2], recalled));
      const output = ops.add(ops.multiply(update, state), ops.multiply(ops.subtract(1, update), candidate));
      return [output, [output]];
    };
  }
}

export const convLstmFields = (rank: number) => ({
  filters: field.count(),
  ...windowFields(rank),
  ...CELL,
  ...LSTM_GATES,
});

/** One step of a convolutional LSTM. Its input and states have their channels last. */
export class ConvLSTMCell extends GatedCell<ReturnType<typeof convLstmFields>> {
  override build(shape: Shape): void {
    const { kernelSize, filters, unitForgetBias } = this.config;
    requireRank(shape, kernelSize.length + 2);
    this.buildKernels(kernelSize, knownSize(shape, -1), filters, 4);
    this.buildLstmBias(filters, unitForgetBias);
  }

  stateSizes(input: readonly Size[]): Size[][] {
    const { kernelSize, strides, dilationRate, padding, filters } = this.config;
    const sizes = kernelSize.map((taps, axis): Size => {
      const [size, stride] = [input[axis], strides[axis]];
      const extra = stride - 1 - (padding === 'valid' ? (taps - 1) * dilationRate[axis] : 0);
      return typeof size === 'number'
        ? Math.floor((size + extra) / stride)
        : ops.floorDiv(ops.add(size, extra), stride);
    });
    return [
      [...sizes, filters],
      [...sizes, filters],
    ];
  }

  protected override projectInput(x: Value): Value {
    return overTwoBatchAxes(x, (images) => this.withBias(convolve(images, this.cast(this.kernel), this.config)));
  }

  protected stepWith(recurrentKernel: Value, drop: (state: Value) => Value): CellStep {
    const geometry = { strides: this.config.strides.map(() => 1), padding: 'same' } as const;
    return (input, [state, memory]) =>
      lstmStep(ops.add(input, convolve(drop(state), recurrentKernel, geometry)), memory, this.config);
  }
}

/** The field of a layer that another holds. */
export const layerField = (): Field<Layer> => field.checked('a layer', (value) => value instanceof Layer);

const STACKED = { cells: field.list(layerField()) };

/** Cells that act as one in an `RNN`: each takes the output of the one before. */
export class StackedRNNCells extends StandardLayer<typeof STACKED> {
  constructor(cells: readonly Layer[], options?: LayerOptions) {
    super('StackedRNNCells', STACKED, options, { cells });
  }
}
