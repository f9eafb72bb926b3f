import type { Value } from '../graph/dispatch/bind.js';
import * as ops from './ops.js';

// From Hendrycks and Gimpel, "Gaussian Error Linear Units" (2016). TensorFlow rounds the first two to float32.
const GELU_CUBIC = 0.044714998453855515;
const ROOT_OF_HALF = 0.7071067690849304;
const ROOT_OF_8_OVER_PI = 1.5957691216057308;

export function gelu(x: Value, approximate = false): Value {
  if (!approximate) return ops.multiply(ops.multiply(x, 0.5), ops.erfc(ops.multiply(x, -ROOT_OF_HALF)));
  // (1 + tanh(u)) / 2 is sigmoid(2u).
  const slope = ops.add(ops.multiply(ops.square(x), GELU_CUBIC * ROOT_OF_8_OVER_PI), ROOT_OF_8_OVER_PI);
  return ops.multiply(x, ops.sigmoid(ops.multiply(x, slope)));
}

export const hardSwish = (x: Value): Value => ops.divide(ops.multiply(x, ops.relu6(ops.add(x, 3))), 6);
