// The rules of ops that make a tensor from a few numbers. A draw is a fixed unit draw, scaled and shifted.

import { bind, type Value } from '../../graph/dispatch/bind.js';
import { minus, overOrZero, times } from '../../lib/algebra.js';
import * as ops from '../../lib/ops.js';
import { countUpTo, inDType, numbersAs } from '../../lib/scalars.js';
import type { Call, Rule, Rules } from './rule.js';
import { unbroadcast } from './shapes.js';

/** What the op would have given for the parameters 0 and 1. A stateful op cannot draw it again. */
function unitDraw({ op, inputs: [shift, , ...source], outputs: [y], attributes }: Call, scale: Value): Value {
  if (op.stateful) return ops.stopGradient(overOrZero(minus(y, shift), scale));
  return bind(op, [numbersAs(0, y.dtype), numbersAs(1, y.dtype), ...source], attributes);
}

const uniform: Rule = (g, call) => {
  const [low, high] = call.inputs;
  const toHigh = times(g, unitDraw(call, minus(high, low)));
  return [() => unbroadcast(minus(g, toHigh), low), () => unbroadcast(toHigh, high)];
};

const normal: Rule = (g, call) => {
  const [mean, deviation] = call.inputs;
  return [() => unbroadcast(g, mean), () => unbroadcast(times(g, unitDraw(call, deviation)), deviation)];
};

const linSpace: Rule = (g, { inputs: [, , count] }) => {
  const toStop = times(g, ops.linSpace(numbersAs(0, g.dtype), numbersAs(1, g.dtype), count));
  return [() => ops.reduceSum(minus(g, toStop)), () => ops.reduceSum(toStop)];
};

export const creationRules = (): Rules => ({
  range: (g, { inputs: [start, , delta] }) => [
    () => inDType(ops.reduceSum(g), start.dtype),
    undefined,
    () => inDType(ops.reduceSum(times(g, countUpTo(ops.size(g), g.dtype))), delta.dtype),
  ],
  linSpace,
  'random.uniform': uniform,
  'random.statelessUniform': uniform,
  'random.normal': normal,
  'random.statelessNormal': normal,
  'random.truncatedNormal': normal,
  'random.statelessTruncatedNormal': normal,
});
