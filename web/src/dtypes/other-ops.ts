// The whole package has a heap of its own, so tensors go there and back as bytes.
import {
  argMax,
  argMin,
  cumsum,
  explain,
  fromBytes,
  matmul,
  reduceMax,
  reduceMean,
  reduceMin,
  reduceSum,
  softmax,
  type Tensor,
  tidy,
} from 'tensorcast';
import * as core from 'tensorcast/core';
import type { Ops } from './ops.js';

const FUNCTIONS = { argMax, argMin, cumsum, matmul, reduceMax, reduceMean, reduceMin, reduceSum, softmax };

export const otherOps: Ops = {
  explain,
  call: (op, ...operands) =>
    tidy(() => {
      const run = FUNCTIONS[op as keyof typeof FUNCTIONS] as (...inputs: Tensor[]) => Tensor;
      const result = run(...(operands as core.Tensor[]).map((x) => fromBytes(x.bytes(), x.dtype, x.shape)));
      return core.fromBytes(result.bytes(), result.dtype, result.shape);
    }),
};
