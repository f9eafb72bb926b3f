// cuDNN's recurrent layers, which Keras 3 exports from a machine with a GPU, as loops of plain ops.

import { DEEPEST_NESTING } from '../../../../formats/limits.js';
import { whileLoop } from '../../../../graph/control-flow.js';
import type { Value } from '../../../../graph/dispatch/bind.js';
import type { AnyNode, GraphNode } from '../../../../graph/node.js';
import { minus, plus, times, where } from '../../../../lib/algebra.js';
import * as ops from '../../../../lib/ops.js';
import { sizeAlong } from '../../../../lib/scalars.js';
import type { Attrs, Converter, Converters } from '../converters/converter.js';

/** `next` gives the states, from the products of the input and of the first state, each with its bias and all its gates. */
interface Cell {
  readonly gates: number;
  next(fromInput: Value, fromState: Value, states: Value[]): Value[];
}

const gatesOf = (x: Value, count: number): Value[] => ops.split(x, 1, undefined, { count });

/** A GRU, given the positions of its two gates. */
const gatedUnit = (...positions: [reset: number, update: number]): Cell => ({
  gates: 3,
  next(x, h, [state]) {
    const [own, carried] = [gatesOf(x, 3), gatesOf(h, 3)];
    const [reset, update] = positions.map((i) => ops.sigmoid(plus(own[i], carried[i])));
    const candidate = ops.tanh(plus(own[2], times(reset, carried[2])));
    return [plus(times(update, state), times(minus(1, update), candidate))];
  },
});

/**
 * Whether a GRU's weights are in Keras's own order, with the update gate first. Keras splits its kernel into gates, and
 * exchanges the first two only when TensorFlow was built for CUDA: the libraries of AMD and Apple take them as they are.
 */
function keepsKerasOrder(packed: Value): boolean {
  let source: AnyNode = packed as GraphNode;
  while (/^(identity|concat|reshape|transpose)$/.test(source.record.op)) [source] = source.record.operands;
  const { op, outputs = [] } = source.record;
  return op === 'split' && outputs.length === 3 && outputs[0] === source;
}

const CELLS = {
  rnn_relu: { gates: 1, next: (x, h) => [ops.relu(plus(x, h))] },
  rnn_tanh: { gates: 1, next: (x, h) => [ops.tanh(plus(x, h))] },
  lstm: {
    gates: 4,
    next(x, h, [, memory]) {
      const [input, forget, candidate, output] = gatesOf(plus(x, h), 4);
      const kept = plus(times(ops.sigmoid(forget), memory), times(ops.sigmoid(input), ops.tanh(candidate)));
      return [times(ops.sigmoid(output), ops.tanh(kept)), kept];
    },
  },
  gru: gatedUnit(0, 1),
} satisfies Record<string, Cell>;

/** For the input and for the state, a matrix [inputs, gates * units] and a bias. */
type Weights = Record<'matrices' | 'biases', Value[]>;

/** cuDNN packs the matrices of every layer and direction, each with a row for each output, and then all their biases. */
function unpack(packed: Value, inputSizes: readonly Value[], units: Value, gates: number): Weights[] {
  const outputs = times(units, gates);
  let end = ops.zerosLike(units);
  const take = (count: Value): Value => {
    const start = end;
    end = plus(end, count);
    return ops.slice(packed, [start], [count]);
  };
  const matrix = (inputs: Value): Value => ops.transpose(ops.reshape(take(times(outputs, inputs)), [outputs, inputs]));
  const matrices = inputSizes.map((inputs) => [matrix(inputs), matrix(units)]);
  return matrices.map((pair) => ({ matrices: pair, biases: [take(outputs), take(outputs)] }));
}

/** Runs over [time, batch, inputs], and gives the outputs and the last states. Past its length a sequence gives zeros. */
function scan(cell: Cell, { matrices, biases }: Weights, x: Value, initial: Value[], lengths: Value): Value[] {
  const products = plus(ops.matmul(x, matrices[0]), biases[0]);
  const [steps, shape, limits] = [sizeAlong(x, 0), ops.shape(initial[0]), ops.expandDims(lengths, 1)];
  const step = (...[t, outputs, ...states]: Value[]): Value[] => {
    const next = cell.next(ops.gather(products, t, 0), plus(ops.matmul(states[0], matrices[1]), biases[1]), states);
    const isOn = ops.less(t, limits);
    return [
      plus(t, 1),
      ops.listSet(outputs, t, where(isOn, next[0], 0)),
      ...next.map((state, i) => where(isOn, state, states[i])),
    ];
  };
  const start: Value[] = [
    ops.zerosLike(steps),
    ops.listReserve(shape, steps, undefined, { dtype: x.dtype }),
    ...initial,
  ];
  const [, outputs, ...last] = whileLoop((...[t]: Value[]) => ops.less(t, steps), step, start);
  const sequence = ops.listStack(outputs, shape, { dtype: x.dtype });
  return [ops.reshape(sequence, [steps, sizeAlong(x, 1), sizeAlong(matrices[1], 0)]), ...last];
}

function checkSupported(attrs: Attrs, layers: number): void {
  const refuse = (what: string): never => attrs.fail(what, 'UNSUPPORTED_OP');
  if (!Number.isInteger(layers) || layers < 1 || layers > DEEPEST_NESTING) refuse('with an unknown number of layers');
  if (attrs.text('input_mode') !== 'linear_input') refuse(`with the input mode ${attrs.text('input_mode')}`);
  if (attrs.has('num_proj') && attrs.int('num_proj') > 0) refuse('with a projection');
  if (layers > 1 && attrs.float('dropout') > 0 && attrs.bool('is_training')) refuse('with dropout between its layers');
}

const recurrent: Converter = ([input, h, c, packed, givenLengths], attrs) => {
  const mode = attrs.oneOf('rnn_mode', ['rnn_relu', 'rnn_tanh', 'lstm', 'gru']);
  const directions = attrs.oneOf('direction', ['unidirectional', 'bidirectional']) === 'bidirectional' ? 2 : 1;
  const isTimeMajor = !attrs.has('time_major') || attrs.bool('time_major');
  const reordered = (x: Value): Value => (isTimeMajor ? x : ops.transpose(x, [1, 0, 2]));
  const initial = (mode === 'lstm' ? [h, c] : [h]).map(reordered);
  const count = initial[0].shape?.[0] ?? 0;
  checkSupported(attrs, count / directions);

  const cell = mode === 'gru' && keepsKerasOrder(packed) ? gatedUnit(1, 0) : CELLS[mode];
  let x = reordered(input);
  const units = sizeAlong(initial[0], 2);
  const lengths = givenLengths ?? ops.fill(sizeAlong(x, 0), [sizeAlong(x, 1)]);
  const inputSizes = Array.from({ length: count }, (_, i) =>
    i < directions ? sizeAlong(x, 2) : times(units, directions),
  );
  const weights = unpack(packed, inputSizes, units, cell.gates);
  const reversed = (sequence: Value): Value => ops.reverseSequence(sequence, lengths, { seqAxis: 0, batchAxis: 1 });
  const lastStates: Value[][] = [];
  const run = (sequence: Value): Value => {
    const at = lastStates.length;
    const [outputs, ...last] = scan(
      cell,
      weights[at],
      sequence,
      initial.map((states) => ops.gather(states, at, 0)),
      lengths,
    );
    lastStates.push(last);
    return outputs;
  };
  while (lastStates.length < count) x = directions === 1 ? run(x) : ops.concat([run(x), reversed(run(reversed(x)))], 2);

  // The rest is cuDNN's scratch space.
  const nothing = ops.zeros([0], { dtype: x.type });
  const [lastH, lastC = nothing] = initial.map((_, i) => reordered(ops.stack(lastStates.map((states) => states[i]))));
  return [reordered(x), lastH, lastC, nothing, ops.zeros([0], { dtype: 'int8' })].slice(
    0,
    attrs.op === 'CudnnRNN' ? 4 : 5,
  );
};

export const converters = (): Converters => ({ CudnnRNN: recurrent, CudnnRNNV2: recurrent, CudnnRNNV3: recurrent });
