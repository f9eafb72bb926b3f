// The activation that many ops apply to their result.
import type { Value } from '../../../../graph/dispatch/bind.js';
import * as ops from '../../../../lib/ops.js';
import { choice, type Operation } from '../operation.js';
import { codeOf, type Grid, gridOf, isQuantized } from '../quantization.js';

export const activation = choice('fused activation', 'NONE', 'RELU', 'RELU_N1_TO_1', 'RELU6', 'TANH');
export type Activation = ReturnType<typeof activation>;

const BOUNDS = { NONE: [-Infinity, Infinity], RELU: [0, Infinity], RELU_N1_TO_1: [-1, 1], RELU6: [0, 6] };

export function activate(x: Value, name: Activation): Value {
  if (name === 'RELU_N1_TO_1') return ops.minimum(ops.maximum(x, -1), 1);
  return name === 'NONE' ? x : { RELU: ops.relu, RELU6: ops.relu6, TANH: ops.tanh }[name](x);
}

/** Whether the op's first `count` inputs and its output are all codes. */
export function takesCodes(op: Operation, count: number): boolean {
  return [...op.inputs(count).map(({ tensor }) => tensor), op.output()].every(isQuantized);
}

/** The grid of an op's output, and the attributes that have a kernel write its codes through the activation. */
export function outputCodes(
  op: Operation,
  name: Activation,
): [grid: Grid, attributes: { zeroPoint: number; clamp: number[] }] {
  if (name === 'TANH') op.fail('a fused tanh on quantized values is not supported', 'UNSUPPORTED_OP');
  const grid = gridOf(op.output());
  return [
    grid,
    { zeroPoint: grid.zeroPoint, clamp: BOUNDS[name as keyof typeof BOUNDS].map((bound) => codeOf(bound, grid)) },
  ];
}
