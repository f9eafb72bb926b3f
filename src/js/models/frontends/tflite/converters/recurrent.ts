// The fused recurrent layers, whose states are variable tensors that last from one call to the next.
import { addLoop } from '../../../../graph/control.js';
import type { Value } from '../../../../graph/dispatch/bind.js';
import type { GraphNode } from '../../../../graph/node.js';
import * as ops from '../../../../lib/ops.js';
import { sizeAlong } from '../../../../lib/scalars.js';
import {
  type Converter,
  type Converters,
  choice,
  type Field,
  flag,
  float,
  int,
  type Operation,
  skipped,
} from '../operation.js';
import { quantizeAs } from '../quantization.js';
import { type Activation, activate, activation } from './activations.js';
import { type LstmInputs, lstmCell, type RecurrentCell } from './lstm.js';
import { denseReals } from './products.js';

function keepStates(op: Operation, { states }: RecurrentCell, values: readonly Value[]): void {
  const { state, effects } = op.scope;
  for (const [i, index] of states.entries())
    effects.push(state.assign(state.cell(op.operator.inputs[index] ?? op.output()), values[i]));
}

function runOnce(op: Operation, cell: RecurrentCell): Value {
  const next = cell.step(
    cell.project(op.input(0)),
    cell.states.map((index) => op.input(index).value),
  );
  keepStates(op, cell, next);
  return next[0];
}

/** Gives the first state after each step. The products of the inputs are taken for all steps at once. */
function runSequence(op: Operation, cell: RecurrentCell, timeMajor: boolean, backward = false): Value {
  const axis = timeMajor ? 0 : 1;
  const projected = cell.project(op.input(0));
  const length = sizeAlong(op.input(0).value, axis);
  const states = cell.states.map((index) => op.input(index).value);
  const { dtype, shape } = states[0];
  const initial = [ops.identity(0), ops.listReserve(-1, length, undefined, { dtype }), ...states] as GraphNode[];
  const { values } = addLoop(op.scope.builder, {
    initial,
    shapes: initial.map((value) => value.shape),
    test: ([pass]) => ops.less(pass, length) as GraphNode,
    body: ([pass, outputs, ...current]) => {
      const time = backward ? ops.subtract(ops.subtract(length, 1), pass) : pass;
      const next = cell.step(
        projected.map((each) => ops.gather(each, time, axis)),
        current,
      );
      return { values: [ops.add(pass, 1), ops.listSet(outputs, time, next[0]), ...next] as GraphNode[] };
    },
  });
  keepStates(op, cell, values.slice(2));
  const outputs = ops.listStack(
    values[1],
    Int32Array.from(shape ?? [], (size) => size ?? -1),
    { dtype },
  );
  const steps = ops.reshape(outputs, ops.concat([[length], ops.shape(states[0])], 0));
  return timeMajor ? steps : ops.transpose(steps, [1, 0, 2]);
}

/** From `first` on, the inputs are the weights, the recurrent weights, the bias and the state. */
function rnnCell(op: Operation, first: number, fused: Activation): RecurrentCell {
  const [weights, recurrent, bias] = [0, 1, 2].map((i) => op.input(first + i));
  return {
    states: [first + 3],
    project: (x) => [ops.add(denseReals(x.real(), weights), bias.real())],
    step: ([projected], [state]) => [activate(ops.add(projected, denseReals(state, recurrent)), fused)],
  };
}

/** The inputs from `first` on give a bidirectional layer a second sequence. */
function refuseAuxiliaries(op: Operation, first: number): void {
  if (op.operator.inputs.slice(first).some((tensor) => tensor && !tensor.sizes.includes(0))) {
    op.fail('auxiliary inputs are not supported', 'UNSUPPORTED_OP');
  }
}

function bothWays(op: Operation, cells: RecurrentCell[], timeMajor: boolean, merges: boolean): Value | Value[] {
  const outputs = cells.map((cell, i) => runSequence(op, cell, timeMajor, i === 1));
  return merges ? ops.concat(outputs, 2) : outputs;
}

const bidirectionalRnn: Converter = (op) => {
  const { timeMajor, fused, merges } = op.options({ timeMajor: flag, fused: activation, merges: flag });
  refuseAuxiliaries(op, 9);
  return bothWays(
    op,
    [1, 5].map((first) => rnnCell(op, first, fused)),
    timeMajor,
    merges,
  );
};

const LSTM = { fused: activation, cellClip: float, projectionClip: float };
const ONE_WAY: LstmInputs = { weights: 1, states: 18, norms: 20 };
const flagThatDefaultsToTrue: Field<boolean> = (options, field) => options?.scalar(field, 'uint8', 1) !== 0;

const sequenceLstm: Converter = (op) => {
  const { timeMajor, isDiagonal, ...settings } = op.options({
    ...LSTM,
    timeMajor: flag,
    asymmetric: skipped,
    isDiagonal: flag,
  });
  if (isDiagonal) op.fail('diagonal recurrent weights are not supported', 'UNSUPPORTED_OP');
  return runSequence(op, lstmCell(op, ONE_WAY, settings), timeMajor);
};

const bidirectionalLstm: Converter = (op) => {
  const { merges, timeMajor, ...settings } = op.options({ ...LSTM, merges: flag, timeMajor: flagThatDefaultsToTrue });
  refuseAuxiliaries(op, 39);
  const cells = [
    { weights: 1, states: 35 },
    { weights: 18, states: 37 },
  ].map((inputs) => lstmCell(op, inputs, settings));
  return bothWays(op, cells, timeMajor, merges);
};

/** A filter over the features, whose latest results are kept, and then one over those. */
const svdf: Converter = (op) => {
  const { rank, fused } = op.options({ rank: int, fused: activation });
  const [[x, featureWeights, timeWeights], bias, state] = [op.inputs(3), op.optional(3), op.input(4)];
  const [filters, memory] = op.sizes(2, 2);
  const older = ops.slice(ops.reshape(state.real(), [-1, filters, memory]), [0, 0, 1], [-1, -1, -1]);
  const history = ops.concat([older, ops.expandDims(denseReals(x.real(), featureWeights), 2)], 2);
  const kept = quantizeAs(state.tensor, ops.reshape(history, [-1, filters * memory]));
  op.scope.effects.push(op.scope.state.assign(op.scope.state.cell(op.operator.inputs[4] ?? op.output()), kept));
  const products = ops.multiply(history, timeWeights.asWeights().real());
  const sums = ops.reduceSum(ops.reshape(products, [sizeAlong(products, 0), -1, rank * memory]), 2);
  return quantizeAs(op.output(), activate(bias ? ops.add(sums, bias.bias()) : sums, fused));
};

export const recurrentConverters = (): Converters => ({
  RNN: (op) => runOnce(op, rnnCell(op, 1, op.options({ activation }).activation)),
  UNIDIRECTIONAL_SEQUENCE_RNN: (op) => {
    const { timeMajor, fused } = op.options({ timeMajor: flag, fused: activation });
    return runSequence(op, rnnCell(op, 1, fused), timeMajor);
  },
  BIDIRECTIONAL_SEQUENCE_RNN: bidirectionalRnn,
  LSTM: (op) => runOnce(op, lstmCell(op, ONE_WAY, op.options({ ...LSTM, kernel: choice('kernel type', 'FULL') }))),
  UNIDIRECTIONAL_SEQUENCE_LSTM: sequenceLstm,
  BIDIRECTIONAL_SEQUENCE_LSTM: bidirectionalLstm,
  SVDF: svdf,
});
