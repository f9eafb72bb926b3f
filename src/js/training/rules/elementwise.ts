// The rules of elementwise ops, with TensorFlow's choices at ties and kinks.

import { bind, type Value } from '../../graph/dispatch/bind.js';
import {
  atMost,
  both,
  conjugate,
  equal,
  isComplex,
  less,
  minus,
  negative,
  over,
  overOrZero,
  plus,
  square,
  type Term,
  times,
  where,
  zerosLike,
} from '../../lib/algebra.js';
import { inDType } from '../../lib/scalars.js';
import type { OpName } from '../../runtime/core/op-table.js';
import { gradientDType } from '../gradient-types.js';
import type { Rule, Rules } from './rule.js';
import { unbroadcast } from './shapes.js';

const SELU_SCALE = 1.0507009873554805;
const SELU_SCALE_TIMES_ALPHA = 1.7580993408473768;
const TWO_OVER_ROOT_PI = 1.1283791670955126;

const of = (op: OpName, ...inputs: Term[]): Value => bind(op, inputs);

/** `x` and the result `y` come conjugated, which is all that an analytic function needs for complex numbers. */
const unary =
  (partial: (g: Value, x: Value, y: Value) => Value): Rule =>
  (g, { inputs: [x], outputs: [y] }) => [() => partial(g, conjugate(x), conjugate(y))];

/** Each partial takes the gradient, the inputs and the result, conjugated. Its answer is summed to its input's shape. */
export const broadcasting =
  (...partials: (((g: Value, ...values: Value[]) => Value) | undefined)[]): Rule =>
  (g, { inputs, outputs }) =>
    partials.map((partial, i) => {
      const others = inputs.filter((input) => input !== inputs[i]).map(({ shape }) => shape);
      return partial && (() => unbroadcast(partial(g, ...[...inputs, ...outputs].map(conjugate)), inputs[i], others));
    });

const same = (g: Value): Value => g;
const indicator = (condition: Value, like: Value): Value => inDType(condition, like.dtype);
const isNonzero = (x: Value): Value => indicator(of('notEqual', x, 0), x);
const bell = (x: Value): Value => of('exp', negative(square(x)));
const cast: Rule = (g, { inputs: [x] }) => [() => inDType(g, gradientDType(x))];

function signGradient(g: Value, x: Value, y: Value): Value {
  if (!isComplex(x)) return zerosLike(x);
  const radial = inDType(of('real', times(conjugate(y), g)), x.dtype);
  return overOrZero(minus(g, times(y, radial)), inDType(of('abs', x), x.dtype));
}

/** Zero where there is no logarithm. */
function safeLog(x: Value): Value {
  return of('log', where(isComplex(x) ? of('notEqual', x, 0) : less(0, x), x, 1));
}

const unaryRules = (): Rules => ({
  negative: unary(negative),
  square: unary((g, x) => times(g, times(x, 2))),
  sqrt: unary((g, _, y) => over(times(g, 0.5), y)),
  rsqrt: unary((g, _, y) => times(times(times(g, -0.5), y), square(y))),
  reciprocal: unary((g, _, y) => times(negative(g), square(y))),
  exp: unary((g, _, y) => times(g, y)),
  expm1: unary((g, x) => times(g, of('exp', x))),
  log: unary((g, x) => over(g, x)),
  log1p: unary((g, x) => over(g, plus(x, 1))),
  sin: unary((g, x) => times(g, of('cos', x))),
  cos: unary((g, x) => times(negative(g), of('sin', x))),
  tan: unary((g, x) => over(g, square(of('cos', x)))),
  asin: unary((g, x) => over(g, of('sqrt', minus(1, square(x))))),
  acos: unary((g, x) => over(negative(g), of('sqrt', minus(1, square(x))))),
  atan: unary((g, x) => over(g, plus(square(x), 1))),
  sinh: unary((g, x) => times(g, of('cosh', x))),
  cosh: unary((g, x) => times(g, of('sinh', x))),
  tanh: unary((g, _, y) => times(g, minus(1, square(y)))),
  asinh: unary((g, _, y) => over(g, of('cosh', y))),
  acosh: unary((g, _, y) => over(g, of('sinh', y))),
  atanh: unary((g, x) => over(g, minus(1, square(x)))),
  erf: unary((g, x) => times(times(g, TWO_OVER_ROOT_PI), bell(x))),
  erfc: unary((g, x) => times(times(g, -TWO_OVER_ROOT_PI), bell(x))),
  sigmoid: unary((g, _, y) => times(times(g, y), minus(1, y))),
  softplus: unary((g, x) => times(g, of('sigmoid', x))),
  softsign: unary((g, x) => over(g, square(plus(of('abs', x), 1)))),
  // These read the result, so that a session can still fuse the activation into the layer before it.
  relu: unary((g, _, y) => where(less(0, y), g, 0)),
  relu6: unary((g, _, y) => where(both(less(0, y), less(y, 6)), g, 0)),
  elu: unary((g, _, y) => where(less(y, 0), times(g, plus(y, 1)), g)),
  selu: unary((g, _, y) => times(g, where(less(y, 0), plus(y, SELU_SCALE_TIMES_ALPHA), SELU_SCALE))),
  abs: (g, { inputs: [x] }) => [() => times(inDType(g, x.dtype), of('sign', x))],
  sign: (g, { inputs: [x], outputs: [y] }) => [() => signGradient(g, x, y)],
});

const conversionRules = (): Rules => ({
  cast,
  stochasticCast: cast,
  saturateCast: (g, { inputs: [x], outputs: [y] }) => [
    () => {
      const wide = inDType(x, gradientDType(x));
      const passed = inDType(g, wide.dtype);
      if (isComplex(x) || isComplex(y)) return passed;
      return where(atMost(inDType(of('abs', wide), 'float64'), Number(y.type.info.max)), passed, 0);
    },
  ],
  real: cast,
  imag: (g, { inputs: [x] }) => [() => (isComplex(x) ? of('complex', 0, g) : zerosLike(x))],
  conj: (g) => [() => conjugate(g)],
  angle: unary((g, x) => (isComplex(x) ? over(of('complex', 0, g), x) : zerosLike(x))),
  complex: broadcasting(
    (g) => of('real', g),
    (g) => of('imag', g),
  ),
});

const binaryRules = (): Rules => ({
  add: broadcasting(same, same),
  subtract: broadcasting(same, negative),
  multiply: broadcasting(
    (g, _, y) => times(g, y),
    (g, x) => times(g, x),
  ),
  divide: broadcasting(
    (g, _, y) => over(g, y),
    (g, _, y, z) => times(g, over(negative(z), y)),
  ),
  divideNoNan: broadcasting(
    (g, _, y) => overOrZero(g, y),
    (g, _, y, z) => times(g, overOrZero(negative(z), y)),
  ),
  multiplyNoNan: broadcasting(
    (g, _, y) => of('multiplyNoNan', g, y),
    (g, x) => of('multiplyNoNan', x, g),
  ),
  floorMod: broadcasting(same, (g, x, y) => times(negative(g), of('floorDiv', x, y))),
  truncateMod: broadcasting(same, (g, x, y) => times(negative(g), of('truncateDiv', x, y))),
  pow: broadcasting(
    // An exponent of 0 gives a constant, even at 0, where the power below it is infinite.
    (g, x, y) => times(times(g, y), of('pow', where(both(equal(x, 0), equal(y, 0)), 1, x), minus(y, 1))),
    (g, x, _, z) => times(times(g, z), safeLog(x)),
  ),
  atan2: broadcasting(
    (g, y, x) => times(x, over(g, plus(square(x), square(y)))),
    (g, y, x) => times(negative(y), over(g, plus(square(x), square(y)))),
  ),
  // Of complex numbers this is the squared distance, which is real and not analytic.
  squaredDifference: broadcasting(
    (g, x, y) => times(plus(g, conjugate(g)), conjugate(minus(x, y))),
    (g, x, y) => times(plus(g, conjugate(g)), conjugate(minus(y, x))),
  ),
  xdivy: broadcasting(
    (g, x, y) => times(g, of('xdivy', isNonzero(x), y)),
    (g, x, y) => times(g, of('xdivy', negative(x), square(y))),
  ),
  xlogy: broadcasting(
    (g, x, y) => times(g, of('xlogy', isNonzero(x), y)),
    (g, x, y) => times(g, of('xdivy', x, y)),
  ),
  xlog1py: broadcasting(
    (g, x, y) => times(g, of('xlog1py', isNonzero(x), y)),
    (g, x, y) => times(g, of('xdivy', x, plus(y, 1))),
  ),
  leakyRelu: broadcasting(
    (g, x, slope) => where(less(0, x), g, times(g, slope)),
    (g, x) => where(less(0, x), 0, times(g, x)),
  ),
  maximum: broadcasting(
    (g, x, y) => where(atMost(y, x), g, 0),
    (g, x, y) => where(atMost(y, x), 0, g),
  ),
  minimum: broadcasting(
    (g, x, y) => where(atMost(x, y), g, 0),
    (g, x, y) => where(atMost(x, y), 0, g),
  ),
  clipByValue: broadcasting(
    (g, x, low, high) => where(both(atMost(low, x), atMost(x, high)), g, 0),
    (g, x, low, high) => where(atMost(low, of('minimum', x, high)), 0, g),
    (g, x, low, high) => where(both(atMost(low, high), less(high, x)), g, 0),
  ),
  where: broadcasting(
    undefined,
    (g, condition) => where(condition, g, 0),
    (g, condition) => where(condition, 0, g),
  ),
});

export const elementwiseRules = (): Rules => ({ ...unaryRules(), ...conversionRules(), ...binaryRules() });
