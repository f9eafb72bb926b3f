import type { Value } from '../../../graph/dispatch/bind.js';
import { knownNumbers } from '../../../graph/dispatch/known.js';
import * as ops from '../../../lib/ops.js';
import { inDType } from '../../../lib/scalars.js';
import { asInt32, isInteger, native, type Rule, type Rules, scalarOf } from './rule.js';

/** TensorFlow's ops that have the name of ours but for its first letter. */
const ALIKE = `Acos Acosh Asin Asinh Atan Atan2 Atanh Cos Cosh Elu Equal Erf Exp Expm1 FloorMod Greater GreaterEqual
IsFinite IsInf IsNan Less LessEqual Log Log1p LogicalAnd LogicalNot LogicalOr Maximum Minimum NotEqual Pow Reciprocal Relu
Relu6 Rsqrt Selu Sigmoid Sign Sin Sinh Softplus Sqrt Square SquaredDifference Tan Tanh`;

const isComplex = (x: Value): boolean => x.dtype === 'complex64';

const truncated = (x: Value): Value => ops.where(ops.less(x, 0), ops.ceil(x), ops.floor(x));

const rounding =
  (op: string): Rule =>
  ([x], _, { emit }) =>
    isInteger(x) ? x : emit(op, [x]);

/** Zero where one operand is, whatever the result would be. */
const zeroWith =
  (operand: number, compute: (x: Value, y: Value) => Value): Rule =>
  (inputs) =>
    ops.where(ops.equal(inputs[operand], 0), scalarOf(0, inputs[0].dtype), compute(inputs[0], inputs[1]));

/** Its casts to 8 bits are casts to int32, so what is out of range is first brought into it, as ours does. */
const cast: Rule = ([x], _, { emit, results: [{ dtype }] }) => {
  if (x.dtype === dtype) return x;
  if (isComplex(x)) return inDType(ops.real(x), dtype);
  if (dtype === 'complex64') return ops.complex(inDType(x, 'float32'), ops.zerosLike(x, { dtype: 'float32' }));
  let held = x;
  if (dtype.endsWith('int8') && x.dtype !== 'bool') {
    const least = dtype === 'int8' ? -128 : 0;
    held = isInteger(x)
      ? ops.add(ops.floorMod(ops.subtract(asInt32(x), least), 256), least)
      : ops.clipByValue(x, least, least + 255);
  }
  return emit('Cast', [held], { SrcT: { type: held.dtype }, DstT: { type: dtype } });
};

/** It does not broadcast complex numbers. */
const multiply: Rule = ([x, y], _, { emit }) => {
  if (!isComplex(x)) return emit('Mul', [x, y]);
  const [a, b, c, d] = [x, y].flatMap((z) => [ops.real(z), ops.imag(z)]);
  return ops.complex(
    ops.subtract(ops.multiply(a, c), ops.multiply(b, d)),
    ops.add(ops.multiply(a, d), ops.multiply(b, c)),
  );
};

/** log(erfc(z) / t) + z², in falling powers of t = 2 / (2 + z): a least-squares fit, within 3e-6 until erfc underflows. */
const ERFC_FIT = [
  -0.202718068, 0.810221205, -1.09536662, 0.429863053, -0.0780436232, 0.404291295, 0.997147124, -1.26539725,
];

/** 1 - erf(x) would lose the whole tail. */
const erfc: Rule = ([x]) => {
  const t = ops.divide(2, ops.add(ops.abs(x), 2));
  const [first, ...rest] = ERFC_FIT;
  const fitted = rest.reduce<Value>((sum, term) => ops.add(ops.multiply(sum, t), term), scalarOf(first, x.dtype));
  const tail = ops.multiply(t, ops.exp(ops.subtract(fitted, ops.square(x))));
  return ops.where(ops.less(x, 1), ops.subtract(1, ops.erf(x)), tail);
};

export const elementwiseRules = (): Rules => ({
  ...Object.fromEntries(ALIKE.split(/\s/).map((name) => [name[0].toLowerCase() + name.slice(1), native(name)])),
  add: native('AddV2'),
  subtract: native('Sub'),
  multiply,
  negative: native('Neg'),
  where: native('SelectV2'),
  floor: rounding('Floor'),
  ceil: rounding('Ceil'),
  round: rounding('Round'),
  cast,
  // Its Complex does not broadcast.
  complex: (parts, _, { emit }) => {
    const shape = ops.broadcastShapes(ops.shape(parts[0]), ops.shape(parts[1]));
    return emit(
      'Complex',
      parts.map((part) => ops.broadcastTo(part, shape)),
    );
  },
  // Its Abs goes through float32, and its FloorDiv always gives int32.
  abs: ([x], _, { emit }) =>
    isInteger(x) ? ops.maximum(x, ops.negative(x)) : emit(isComplex(x) ? 'ComplexAbs' : 'Abs', [x]),
  floorDiv: ([x, y], _, { emit }) => (isInteger(x) ? emit('FloorDiv', [x, y]) : ops.floor(ops.divide(x, y))),
  divide: (inputs, _, { emit, results }) =>
    emit(
      'RealDiv',
      inputs.map((x) => inDType(x, results[0].dtype)),
    ),
  truncateDiv: ([x, y]) =>
    isInteger(x)
      ? ops.multiply(ops.floorDiv(ops.abs(x), ops.abs(y)), ops.multiply(ops.sign(x), ops.sign(y)))
      : truncated(ops.divide(x, y)),
  truncateMod: ([x, y]) => ops.multiply(ops.sign(x), ops.floorMod(ops.abs(x), ops.abs(y))),
  divideNoNan: zeroWith(1, ops.divide),
  multiplyNoNan: zeroWith(1, ops.multiply),
  xdivy: zeroWith(0, ops.divide),
  xlogy: zeroWith(0, (x, y) => ops.multiply(x, ops.log(y))),
  xlog1py: zeroWith(0, (x, y) => ops.multiply(x, ops.log1p(y))),
  erfc,
  softsign: ([x]) => ops.divide(x, ops.add(ops.abs(x), 1)),
  logicalXor: ([x, y]) => ops.notEqual(x, y),
  // Its ClipByValue reads only the first of each bound.
  clipByValue: ([x, low, high]) => ops.maximum(ops.minimum(x, high), low),
  leakyRelu: ([x, slope], _, { emit }) => {
    const [alpha] = (slope.shape?.length === 0 && knownNumbers(slope)) || [];
    return Number.isFinite(alpha) ? emit('LeakyRelu', [x], { alpha: { float: alpha } }) : emit('Prelu', [x, slope]);
  },
  real: ([x], _, { emit }) => (isComplex(x) ? emit('Real', [x]) : x),
  imag: ([x], _, { emit }) => (isComplex(x) ? emit('Imag', [x]) : ops.zerosLike(x)),
  conj: ([x]) => (isComplex(x) ? ops.complex(ops.real(x), ops.negative(ops.imag(x))) : x),
  angle: ([x]) => ops.atan2(ops.imag(x), ops.real(x)),
});
