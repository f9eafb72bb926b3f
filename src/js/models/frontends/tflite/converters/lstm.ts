import type { Value } from '../../../../graph/dispatch/bind.js';
import * as ops from '../../../../lib/ops.js';
import type { Operand } from '../operand.js';
import type { Operation } from '../operation.js';
import { dequantize, type Grid, gridOf, isQuantized, quantizeAs, toReals } from '../quantization.js';
import { type Activation, activate } from './activations.js';
import { denseCodes, denseReals, IntegerLayer } from './products.js';

/** One step of a recurrent layer. */
export interface RecurrentCell {
  /** The inputs of the op that are its states. The first is also its output. */
  readonly states: readonly number[];
  /** All that depends on the input alone. */
  project(x: Operand): Value[];
  /** The next states, from what `project` gave for this step. */
  step(projected: readonly Value[], states: readonly Value[]): Value[];
}

/** Where an LSTM's inputs start: its 17 weights and biases, its two states, and the scales of its four layer norms. */
export interface LstmInputs {
  readonly weights: number;
  readonly states: number;
  readonly norms?: number;
}

interface LstmSettings {
  readonly fused: Activation;
  readonly cellClip: number;
  readonly projectionClip: number;
}

interface Gate {
  readonly weights: Operand;
  readonly recurrent: Operand;
  readonly peephole: Operand | undefined;
  readonly bias: Operand;
  readonly norm: Operand | undefined;
}

/** The specification gives the sums of an integer LSTM's gates 12 bits of fraction. */
const GATE_GRID: Grid = { dtype: 'int16', scale: 2 ** -12, zeroPoint: 0 };
const NORM_EPSILON = 1e-8;
/** Among the weights, for the input, forget, cell and output gates. */
const PEEPHOLES = [8, 9, undefined, 10];

const clipped = (x: Value, limit: number): Value => (limit > 0 ? ops.clipByValue(x, -limit, limit) : x);

function normalized(x: Value): Value {
  const centered = ops.subtract(x, ops.reduceMean(x, -1, { keepDims: true }));
  return ops.multiply(
    centered,
    ops.rsqrt(ops.add(ops.reduceMean(ops.square(centered), -1, { keepDims: true }), NORM_EPSILON)),
  );
}

/** Some files mark an input that is left out by an empty tensor. */
function optional(op: Operation, index: number | undefined): Operand | undefined {
  return index === undefined || op.operator.inputs[index]?.sizes.includes(0) ? undefined : op.optional(index);
}

function gateOf(op: Operation, { weights: first, norms }: LstmInputs, index: number): Gate {
  const peephole = PEEPHOLES[index];
  for (const matrix of [first + index, first + 4 + index]) op.sizes(matrix, 2);
  return {
    weights: op.input(first + index),
    recurrent: op.input(first + 4 + index),
    peephole: optional(op, peephole && first + peephole),
    bias: op.input(first + 11 + index),
    norm: optional(op, norms && norms + index),
  };
}

/** With codes, the products are integer ones and the states are rounded at each step. The gates are float32. */
export function lstmCell(
  op: Operation,
  inputs: LstmInputs,
  { fused, cellClip, projectionClip }: LstmSettings,
): RecurrentCell {
  // Without an input gate, the cell takes in as much as it forgets.
  const gates = (optional(op, inputs.weights) ? [1, 2, 3, 0] : [1, 2, 3]).map((index) => gateOf(op, inputs, index));
  const [projection, projectionBias] = [15, 16].map((index) => optional(op, inputs.weights + index));
  const [hiddenTensor, cellTensor] = [0, 1].map((index) => op.input(inputs.states + index).tensor);
  const real = (x: Value, tensor: Operand['tensor']): Value => (isQuantized(tensor) ? dequantize(x, tensor) : x);

  const product = (x: Value, tensor: Operand['tensor'], weights: Operand, { norm }: Gate, bias?: Operand): Value => {
    if (isQuantized(tensor) && !norm) {
      const layer = new IntegerLayer(op, gridOf(tensor), weights, 0, GATE_GRID);
      return toReals(denseCodes(x, weights, bias?.value ?? 0, layer), GATE_GRID);
    }
    const sums = denseReals(real(x, tensor), weights);
    return bias && !norm ? ops.add(sums, bias.bias()) : sums;
  };

  const step = (projected: readonly Value[], [hidden, cellCodes]: readonly Value[]): Value[] => {
    const sumsOf = (index: number, cell: Value): Value => {
      const { recurrent, peephole, norm, bias } = gates[index];
      const products = ops.add(projected[index], product(hidden, hiddenTensor, recurrent, gates[index]));
      const sums = peephole ? ops.add(products, ops.multiply(cell, peephole.asWeights().real())) : products;
      return norm ? ops.add(ops.multiply(normalized(sums), norm.real()), bias.bias()) : sums;
    };
    const before = real(cellCodes, cellTensor);
    const forget = ops.sigmoid(sumsOf(0, before));
    const admit = gates.length === 4 ? ops.sigmoid(sumsOf(3, before)) : ops.subtract(1, forget);
    const cell = clipped(
      ops.add(ops.multiply(forget, before), ops.multiply(admit, activate(sumsOf(1, before), fused))),
      cellClip,
    );
    let output = ops.multiply(ops.sigmoid(sumsOf(2, cell)), activate(cell, fused));
    if (projection) {
      output = denseReals(output, projection);
      output = clipped(projectionBias ? ops.add(output, projectionBias.bias()) : output, projectionClip);
    }
    return [quantizeAs(hiddenTensor, output), quantizeAs(cellTensor, cell)];
  };

  return {
    states: [inputs.states, inputs.states + 1],
    project: ({ value, tensor }) => gates.map((gate) => product(value, tensor, gate.weights, gate, gate.bias)),
    step,
  };
}
