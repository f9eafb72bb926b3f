import type { Value } from '../../graph/dispatch/bind.js';
import { axisInput } from '../../graph/dispatch/integers.js';
import type { Alike, NameOption, Operand, UnaryFunction } from '../../graph/operand-types.js';
import { gelu as geluOf } from '../../lib/activations.js';
import { logSoftmax as logSoftmaxOf } from '../../lib/losses.js';
import * as ops from '../../lib/ops.js';
import { inDType, widened } from '../../lib/scalars.js';
import { unary } from '../calling/direct.js';
import { compose } from '../calling/invoke.js';
import { flag, floatOperand, requireKind } from '../calling/operands.js';
import { multiply, sigmoid } from '../elementwise.js';
import type { AxisOp, AxisOptions } from '../reductions.js';

/** `minimum(maximum(x, 0), 6)`. */
export const relu6: UnaryFunction = /* @__PURE__ */ unary('relu6');
/** `x` above zero, and `exp(x) - 1` below. */
export const elu: UnaryFunction = /* @__PURE__ */ unary('elu');
/** The scaled `elu` of self-normalizing networks. */
export const selu: UnaryFunction = /* @__PURE__ */ unary('selu');

/** Computes a function of floats in at least float32, and rounds it once. */
function ofFloats(given: unknown, compute: (x: Value) => Value): Value {
  const x = requireKind(floatOperand(given), 'float');
  return inDType(compute(widened(x)), x.dtype);
}

/** Options of `nn.leakyRelu`. */
export interface LeakyReluOptions extends NameOption {
  /** The slope below zero, 0.2 by default. */
  alpha?: Operand;
}

/** `x` above zero, and `alpha * x` below. Integers are cast to float32. */
export const leakyRelu: <X extends Operand>(x: X, alpha?: number | LeakyReluOptions) => Alike<X> = (...args) =>
  compose('nn.leakyRelu', 'x; alpha', args, (given: unknown, { alpha = 0.2 }: LeakyReluOptions) => {
    const x = floatOperand(given);
    // TensorFlow's op holds its slope as a float32.
    const slope = typeof alpha === 'number' ? Math.fround(alpha) : alpha;
    return ops.leakyRelu(x.type.info.kind.endsWith('int') ? inDType(x, 'float32') : x, slope);
  });

/** Options of `nn.silu`. */
export interface SiluOptions extends NameOption {
  /** 1 by default. */
  beta?: Operand;
}

/** `x * sigmoid(beta * x)`, which is also called swish. */
export const silu: <X extends Operand>(x: X, beta?: number | SiluOptions) => Alike<X> = (...args) =>
  compose('nn.silu', 'x; beta', args, (given: unknown, { beta = 1 }: SiluOptions) =>
    ofFloats(given, (x) => {
      const gain = typeof beta === 'number' ? beta : inDType(floatOperand(beta), x.dtype);
      return multiply(x, sigmoid(gain === 1 ? x : multiply(x, gain)));
    }),
  );

/** Options of `nn.gelu`. */
export interface GeluOptions extends NameOption {
  /** Uses the form with `tanh`, as GPT-2 does. */
  approximate?: boolean;
}

/** `x` times the chance that a standard normal number is below it. */
export const gelu: <X extends Operand>(x: X, approximate?: boolean | GeluOptions) => Alike<X> = (...args) =>
  compose('nn.gelu', 'x; approximate', args, (given: unknown, { approximate }: GeluOptions) =>
    ofFloats(given, (x) => geluOf(x, flag('approximate', approximate))),
  );

/** The logarithm of {@link softmax}, without underflow. */
export const logSoftmax: AxisOp = (...args) =>
  compose('logSoftmax', 'x; axis', args, (x: unknown, { axis = -1 }: AxisOptions) =>
    logSoftmaxOf(requireKind(floatOperand(x), 'float'), axisInput('', axis)),
  );
