import { type IndexPart, index } from '../../api/arrays/slicing.js';
import { type ResizeMethod, resize } from '../../api/image/geometry.js';
import { gelu, logSoftmax } from '../../api/nn/activations.js';
import type { Value } from '../../graph/dispatch/bind.js';
import * as ops from '../../lib/ops.js';
import { inDType, numbersAs } from '../../lib/scalars.js';
import type { DType } from '../../runtime/data-type.js';
import { Typed } from '../../runtime/values/literal.js';
import * as activations from '../activations.js';
import { toUnitLength } from '../base/math.js';
import { axesBelow, axisIn, rankOf } from '../base/shapes.js';
import { maskedSoftmax } from './basic.js';
import { repeatAlong } from './reshaping.js';

/** The settings of an operator, as Python names them. Null has been dropped. */
interface Settings {
  readonly axis?: number;
  readonly axes?: number[];
  readonly keepdims?: boolean;
  readonly [name: string]: unknown;
}

export interface Operator {
  /** The names of the settings that it honours. */
  readonly settings: readonly string[];
  run(args: readonly unknown[], settings: Settings): Value | Value[];
}

/** As NumPy does, it takes the operands to the first float dtype among them, if there is one. */
function promoted(operands: readonly unknown[], needsFloats = false): Value[] {
  const tensors = operands.filter((x) => x instanceof Typed) as Value[];
  const isFractional = needsFloats || operands.flat(8).some((x) => typeof x === 'number' && !Number.isInteger(x));
  const [float, integer] = [/float/, /int/].map((kind) => tensors.find(({ dtype }) => kind.test(dtype))?.dtype);
  const dtype = float ?? (isFractional ? 'float32' : (integer ?? tensors[0]?.dtype ?? 'float32'));
  return operands.map((x) =>
    inDType(ops.identity(x instanceof Typed || dtype === 'bool' ? (x as Value) : numbersAs(x as number, dtype)), dtype),
  );
}

function operator(run: (x: Value, settings: Settings) => Value | Value[], ...settings: string[]): Operator {
  return { settings, run: ([x], given) => run(ops.identity(x as Value), given) };
}

const ofFloats = (fn: (x: Value, settings: Settings) => Value, ...settings: string[]): Operator =>
  operator((x, given) => fn(promoted([x], true)[0], given), ...settings);

const binary = (fn: (a: Value, b: Value) => Value, needsFloats = false): Operator => ({
  settings: [],
  run: ([a, b]) => fn(...(promoted([a, b], needsFloats) as [Value, Value])),
});

const logical = (fn: (a: Value, b: Value) => Value): Operator =>
  binary((a, b) => fn(inDType(a, 'bool'), inDType(b, 'bool')));

const reduction = (reduce: typeof ops.reduceSum, dtypeFor = ({ dtype }: Value): DType => dtype): Operator =>
  operator(
    (x, { axis, keepdims }) => reduce(inDType(x, dtypeFor(x)), axis, { keepDims: keepdims }),
    'axis',
    'keepdims',
  );

const asFloat = (x: Value): DType => (x.type.info.kind === 'float' ? x.dtype : 'float32');

const variance: typeof ops.reduceSum = (x, axes, attributes) =>
  ops.reduceMean(ops.squaredDifference(x, ops.reduceMean(x, axes, { keepDims: true })), axes, attributes);

const argExtreme = (find: typeof ops.argMax): Operator =>
  operator(
    (x, { axis, keepdims, output_type: dtype = 'int32' }) => {
      const found = inDType(axis === undefined ? find(ops.reshape(x, [-1]), 0) : find(x, axis), dtype as DType);
      return keepdims ? ops.expandDims(found, axis ?? 0) : found;
    },
    'axis',
    'keepdims',
    'output_type',
  );

const joining = (join: (parts: Value[], axis: number) => Value): Operator => ({
  settings: ['axis'],
  run: ([parts], { axis = 0 }) => join(promoted([parts].flat()), axis),
});

/** Slices and the ellipsis have become text. */
function getItem([x, key]: readonly unknown[]): Value {
  const isGathering = key instanceof Typed && rankOf(key as Value) > 0;
  return isGathering ? ops.gather(x as Value, key as Value, 0) : index(x as Value, ...([key].flat() as IndexPart[]));
}

function split(x: Value, { indices_or_sections: cuts, sizes, axis = 0 }: Settings): Value[] {
  if (typeof cuts === 'number') return ops.split(x, axis, undefined, { count: cuts });
  const parts = (sizes ?? [
    ...[cuts].flat().map((cut, i, all) => Number(cut) - Number(all[i - 1] ?? 0)),
    -1,
  ]) as number[];
  return ops.split(x, axis, parts, { count: parts.length });
}

function swapAxes(x: Value, { axis1, axis2 }: Settings): Value {
  const [a, b] = [axis1, axis2].map((axis) => axisIn(axis as number, rankOf(x)));
  return ops.transpose(
    x,
    axesBelow(rankOf(x)).map((axis) => (axis === a ? b : axis === b ? a : axis)),
  );
}

const FLOAT_FUNCTIONS = {
  Exp: ops.exp,
  Expm1: ops.expm1,
  Log: ops.log,
  Log1p: ops.log1p,
  Sqrt: ops.sqrt,
  Rsqrt: ops.rsqrt,
  Reciprocal: ops.reciprocal,
  Sin: ops.sin,
  Cos: ops.cos,
  Tan: ops.tan,
  Sinh: ops.sinh,
  Cosh: ops.cosh,
  Erf: ops.erf,
  Floor: ops.floor,
  Ceil: ops.ceil,
  Tanh: ops.tanh,
  Relu: ops.relu,
  Relu6: ops.relu6,
  Selu: ops.selu,
  Softplus: ops.softplus,
  Softsign: ops.softsign,
  Sigmoid: activations.sigmoid,
  Silu: activations.silu,
  HardSigmoid: activations.hardSigmoid,
  HardSilu: activations.hardSilu,
  LogSigmoid: activations.logSigmoid,
  Mish: activations.mish,
};

const PLAIN_FUNCTIONS = {
  Absolute: ops.abs,
  Abs: ops.abs,
  Negative: ops.negative,
  Square: ops.square,
  Sign: ops.sign,
  Isnan: ops.isNan,
  StopGradient: ops.stopGradient,
  Copy: ops.identity,
  Shape: ops.shape,
};

const BINARY_FUNCTIONS = {
  Add: ops.add,
  Subtract: ops.subtract,
  Multiply: ops.multiply,
  Power: ops.pow,
  FloorDivide: ops.floorDiv,
  Mod: ops.floorMod,
  Maximum: ops.maximum,
  Minimum: ops.minimum,
  Matmul: ops.matmul,
  Equal: ops.equal,
  NotEqual: ops.notEqual,
  Greater: ops.greater,
  GreaterEqual: ops.greaterEqual,
  Less: ops.less,
  LessEqual: ops.lessEqual,
};

const each = <Fn>(functions: Record<string, Fn>, wrap: (fn: Fn) => Operator): Record<string, Operator> =>
  Object.fromEntries(Object.entries(functions).map(([name, fn]) => [name, wrap(fn)]));

const like = (make: typeof ops.zerosLike): Operator =>
  operator((x, { dtype }) => make(x, { dtype: dtype as DType }), 'dtype');

export const operators = (): Record<string, Operator> => ({
  ...each<(x: Value) => Value>(FLOAT_FUNCTIONS, (fn) => ofFloats((x) => fn(x))),
  ...each<(x: Value) => Value>(PLAIN_FUNCTIONS, (fn) => operator((x) => fn(x))),
  ...each<(a: Value, b: Value) => Value>(BINARY_FUNCTIONS, binary),
  ...each({ Divide: ops.divide, TrueDivide: ops.divide, DivideNoNan: ops.divideNoNan }, (fn) => binary(fn, true)),
  ...each({ LogicalAnd: ops.logicalAnd, LogicalOr: ops.logicalOr, LogicalXor: ops.logicalXor }, logical),
  ...each(
    { Max: ops.reduceMax, Amax: ops.reduceMax, Min: ops.reduceMin, Amin: ops.reduceMin, Prod: ops.reduceProd },
    reduction,
  ),
  ...each({ Any: ops.reduceAny, All: ops.reduceAll }, (fn) => reduction(fn, () => 'bool')),
  Sum: reduction(ops.reduceSum, ({ dtype }) => (dtype === 'bool' ? 'int32' : dtype)),
  Mean: reduction(ops.reduceMean, asFloat),
  Var: reduction(variance, asFloat),
  Std: reduction((...args) => ops.sqrt(variance(...args)), asFloat),
  Argmax: argExtreme(ops.argMax),
  Argmin: argExtreme(ops.argMin),
  Cumsum: operator((x, { axis }) => ops.cumsum(axis === undefined ? ops.reshape(x, [-1]) : x, axis ?? 0), 'axis'),
  LogicalNot: operator((x) => ops.logicalNot(inDType(x, 'bool'))),
  Softmax: ofFloats(
    (x, { axis = -1 }) => (axis === -1 ? activations.softmax(x) : maskedSoftmax(x, [axis].flat())),
    'axis',
  ),
  LogSoftmax: ofFloats((x, { axis }) => logSoftmax(x, axis), 'axis'),
  Gelu: ofFloats((x, { approximate = true }) => gelu(x, approximate as boolean), 'approximate'),
  LeakyRelu: ofFloats((x, { negative_slope = 0.2 }) => ops.leakyRelu(x, negative_slope as number), 'negative_slope'),
  Normalize: ofFloats(
    (x, { axis = -1, epsilon }) => toUnitLength(x, [axis].flat(), epsilon as number),
    'axis',
    'epsilon',
  ),
  Clip: operator(
    (x, { x_min, x_max }) => ops.clipByValue(...(promoted([x, x_min, x_max]) as [Value, Value, Value])),
    'x_min',
    'x_max',
  ),
  Cast: operator((x, { dtype }) => ops.cast(x, { dtype: dtype as DType }), 'dtype'),
  ZerosLike: like(ops.zerosLike),
  OnesLike: like(ops.onesLike),
  Where: {
    settings: [],
    run: ([choice, ...both]) =>
      ops.where(inDType(ops.identity(choice as Value), 'bool'), ...(promoted(both) as [Value, Value])),
  },
  Einsum: {
    settings: ['subscripts'],
    run: (args, { subscripts }) => ops.einsum(promoted(args), { equation: subscripts as string }),
  },
  GetItem: { settings: [], run: getItem },
  Concatenate: joining(ops.concat),
  Stack: joining((parts, axis) => ops.stack(parts, { axis })),
  Split: operator(split, 'indices_or_sections', 'sizes', 'axis'),
  Reshape: operator((x, { newshape }) => ops.reshape(x, newshape as number[]), 'newshape'),
  Transpose: operator((x, { axes }) => ops.transpose(x, axes), 'axes'),
  Swapaxes: operator(swapAxes, 'axis1', 'axis2'),
  ExpandDims: operator((x, { axis }) => ops.expandDims(x, axis as number), 'axis'),
  Squeeze: operator((x, { axis }) => ops.squeeze(x, { axes: axis === undefined ? axis : [axis].flat() }), 'axis'),
  Flip: operator((x, { axis }) => ops.reverse(x, axis === undefined ? axesBelow(rankOf(x)) : [axis].flat()), 'axis'),
  Tile: operator(
    (x, { repeats }) => ops.tile(x, [...axesBelow(rankOf(x)).fill(1), ...[repeats as number].flat()].slice(-rankOf(x))),
    'repeats',
  ),
  Repeat: operator(
    (x, { repeats, axis }) => repeatAlong(x, axisIn(axis as number, rankOf(x)), repeats as number),
    'repeats',
    'axis',
  ),
  BroadcastTo: operator((x, { shape }) => ops.broadcastTo(x, shape as number[]), 'shape'),
  Resize: operator(
    (x, { size, interpolation, antialias }) =>
      resize(x, size as number[], { method: interpolation as ResizeMethod, antialias: antialias as boolean }),
    'size',
    'interpolation',
    'antialias',
  ),
});
