// Keras's activations. A layer's `activation` is one of these, its name in snake case, or a function of the user's.

import * as nn from '../api/nn/activations.js';
import type { Value } from '../graph/dispatch/bind.js';
import { hardSwish } from '../lib/activations.js';
import * as ops from '../lib/ops.js';
import { withLogits } from './base/annotations.js';

/** A function of a tensor, element by element or along its last axis. */
export type ActivationFunction = <X extends Value>(x: X) => X;

const typed = (fn: (x: Value) => Value): ActivationFunction => fn as ActivationFunction;

/** `x` itself. */
export const linear: ActivationFunction = (x) => x;
/** `maximum(x, 0)`. */
export const relu = typed(ops.relu);
/** `relu`, up to 6. */
export const relu6 = typed(ops.relu6);
/** `x` above zero, and `0.2 x` below. */
export const leakyRelu = typed((x) => ops.leakyRelu(x, 0.2));
/** `x` above zero, and `exp(x) - 1` below. */
export const elu = typed(ops.elu);
/** The scaled `elu` of self-normalizing networks. */
export const selu = typed(ops.selu);
/** `x` times the chance that a standard normal number is below it. */
export const gelu = typed((x) => nn.gelu(x));
/** `1 / (1 + exp(-x))`. */
export const sigmoid = typed((x) => withLogits(ops.sigmoid(x), 'sigmoid', x));
/** `x / 6 + 0.5`, held between 0 and 1. */
export const hardSigmoid = typed((x) => ops.divide(ops.relu6(ops.add(x, 3)), 6));
/** The logarithm of `sigmoid`. */
export const logSigmoid = typed((x) => ops.negative(ops.softplus(ops.negative(x))));
/** `x * sigmoid(x)`. */
export const silu = typed((x) => nn.silu(x));
/** `x * hardSigmoid(x)`. */
export const hardSilu = typed(hardSwish);
/** `x * tanh(softplus(x))`. */
export const mish = typed((x) => ops.multiply(x, ops.tanh(ops.softplus(x))));
/** The hyperbolic tangent. */
export const tanh = typed(ops.tanh);
/** `x`, held between -1 and 1. */
export const hardTanh = typed((x) => ops.clipByValue(x, -1, 1));
/** `log(1 + exp(x))`. */
export const softplus = typed(ops.softplus);
/** `x / (1 + abs(x))`. */
export const softsign = typed(ops.softsign);
/** `exp(x)`. */
export const exponential = typed(ops.exp);
/** Probabilities along the last axis. */
export const softmax = typed((x) => withLogits(ops.softmax(x, -1), 'softmax', x));
/** The logarithm of `softmax`. */
export const logSoftmax = typed((x) => nn.logSoftmax(x));

export { hardSilu as hardSwish, silu as swish };
