// The families casts, unary, complex, binary, comparison and activations.

import { bind, type Value } from '../../../../../graph/dispatch/bind.js';
import { couldMatch, knownNumbers } from '../../../../../graph/dispatch/known.js';
import { fakeQuantize } from '../../../../../lib/fake-quantization.js';
import { l2Loss, labelMask, logSoftmax, softmaxCrossEntropy, sparseCrossEntropy } from '../../../../../lib/losses.js';
import * as ops from '../../../../../lib/ops.js';
import { inDType, numbersAs } from '../../../../../lib/scalars.js';
import { addAll, shapedLike } from '../../../../../lib/sums.js';
import type { OpName } from '../../../../../runtime/core/op-table.js';
import { typeNamed } from '../../../../../runtime/dtypes.js';
import { formatShape } from '../../../../../runtime/errors.js';
import type { Attrs, Converter, Converters } from '../converter.js';

/** Ops whose core op has the same inputs, and the same name but for its first letter. */
// biome-ignore format: a line for each name would only be longer.
const ALIKE: readonly OpName[] = [
  'abs', 'sign', 'reciprocal', 'square', 'sqrt', 'rsqrt', 'floor', 'ceil', 'round', 'exp', 'expm1', 'log', 'log1p', 'sin',
  'cos', 'tan', 'asin', 'acos', 'atan', 'sinh', 'cosh', 'tanh', 'asinh', 'acosh', 'atanh', 'erf', 'erfc', 'isNan', 'isInf',
  'isFinite', 'logicalNot', 'invert', 'complex', 'real', 'imag', 'angle', 'conj', 'floorDiv', 'truncateDiv', 'floorMod',
  'truncateMod', 'pow', 'atan2', 'squaredDifference', 'maximum', 'minimum', 'xlogy', 'xdivy', 'xlog1py', 'clipByValue',
  'less', 'lessEqual', 'greater', 'greaterEqual', 'logicalAnd', 'logicalOr', 'bitwiseAnd', 'bitwiseOr', 'bitwiseXor',
  'leftShift', 'rightShift', 'relu', 'relu6', 'elu', 'selu', 'softplus', 'softsign', 'sigmoid',
];

function direct(op: OpName): Converter {
  return (inputs) => bind(op, inputs);
}

/** With `Truncate`, a float loses the bits that a narrower one has no room for, instead of being rounded. */
function cast([x]: Value[], attrs: Attrs): Value {
  const dtype = attrs.dtype('DstT');
  const { mantissaBits = 0, exponentBits = 0 } = x.type.info;
  const lost = mantissaBits - (typeNamed(dtype).info.mantissaBits ?? mantissaBits);
  if (!attrs.bool('Truncate') || lost <= 0) return ops.cast(x, { dtype });
  const bits = ops.bitcast(x, { dtype: `uint${1 + exponentBits + mantissaBits}` as 'uint32' });
  const cut = ops.bitcast(ops.leftShift(ops.rightShift(bits, lost), lost), { dtype: x.dtype });
  return ops.cast(ops.where(ops.equal(x, x), cut, x), { dtype });
}

function stochasticCast([x, key, counter, alg]: Value[], attrs: Attrs): Value {
  const draw = (algorithm: number, words: Value): Value =>
    ops.stochasticCastToInt(x, key, words, { dtype: attrs.dtype('Tout'), alg: algorithm });
  const known = knownNumbers(alg);
  if (known !== undefined) return draw(known[0], counter);
  // ThreeFry's counter may be too short for Philox, whose result is then not used.
  const isThreeFry = ops.gather([false, true, false], ops.subtract(alg, 1), 0);
  return ops.where(isThreeFry, draw(2, counter), draw(1, ops.concat([counter, counter], 0)));
}

function fakeQuant([x, min, max]: Value[], attrs: Attrs): Value {
  const wanted = attrs.op.includes('PerChannel') ? (x.shape?.slice(-1) ?? [null]) : [];
  if (![min, max].every((bound) => couldMatch(bound.shape, wanted))) {
    attrs.fail(`min and max must have shape ${formatShape(wanted)}`, 'INVALID_SHAPE');
  }
  return fakeQuantize(x, min, max, attrs.int('num_bits'), attrs.bool('narrow_range'));
}

/** The condition has the shape of the values, or picks whole rows, or is a scalar. */
function select([condition, x, other]: Value[], attrs: Attrs): Value {
  const y = shapedLike(other, x);
  const picks = condition.shape?.length ?? 0;
  const covered = picks < 2 ? (x.shape?.slice(0, picks) ?? null) : x.shape;
  if (!couldMatch(x.shape, y.shape) || !couldMatch(condition.shape, covered)) {
    const shapes = [condition, x, y].map(({ shape }) => formatShape(shape)).join(', ');
    attrs.fail(`the shapes ${shapes} do not match`, 'INVALID_SHAPE');
  }
  if (condition.shape !== null && (picks !== 1 || x.shape?.length === 1)) return ops.where(condition, x, y);
  const missing = ops.subtract(ops.rank(x), ops.rank(condition));
  const shape = ops.concat([ops.shape(condition), ops.fill(1, [missing])], 0);
  return ops.where(ops.reshape(condition, shape), x, y);
}

/** Python's `==` asks for one false, and no refusal, when the shapes cannot broadcast. */
function equality(op: OpName, whenIncompatible: boolean): Converter {
  return ([x, y], attrs) => {
    const clashes = (size: number | null, axis: number, { length }: ArrayLike<unknown>): boolean =>
      size !== null && size !== 1 && ![1, size].includes(y.shape?.at(axis - length) ?? 1);
    if (!attrs.bool('incompatible_shape_error') && x.shape?.some(clashes)) return ops.identity(whenIncompatible);
    const plain = (value: Value): Value => (value.dtype.startsWith('q') ? inDType(value, 'int32') : value);
    return bind(op, [plain(x), plain(y)]);
  };
}

/** The second result is the gradient of the loss. */
function crossEntropy([features, given]: Value[]): Value[] {
  // Either may be broadcast, along the classes too.
  const logits = ops.add(features, ops.zerosLike(given));
  return [softmaxCrossEntropy(given, logits), ops.subtract(ops.softmax(logits, -1), given)];
}

const divide: Converter = (inputs) => bind(inputs[0].type.info.kind.endsWith('int') ? 'truncateDiv' : 'divide', inputs);

function add([x, y]: Value[]): Value {
  if (x.dtype !== 'string') return ops.add(x, y);
  const shape = ops.broadcastShapes(ops.shape(x), ops.shape(y));
  return ops.stringsJoin([ops.broadcastTo(x, shape), ops.broadcastTo(y, shape)]);
}

export const elementwiseConverters = (): Converters => ({
  ...Object.fromEntries(ALIKE.map((op) => [op[0].toUpperCase() + op.slice(1), direct(op)])),
  Cast: cast,
  Bitcast: ([x], attrs) => ops.bitcast(x, { dtype: attrs.dtype('type') }),
  StochasticCastToInt: stochasticCast,
  FakeQuantWithMinMaxArgs: ([x], attrs) => {
    const [min, max] = [attrs.float('min'), attrs.float('max')];
    if (!(min < max)) attrs.fail(`min must be less than max, but they are ${min} and ${max}`, 'INVALID_ARGUMENT');
    return fakeQuant([x, ...[min, max].map((bound) => ops.identity(numbersAs(bound, 'float32')))], attrs);
  },
  FakeQuantWithMinMaxVars: fakeQuant,
  FakeQuantWithMinMaxVarsPerChannel: fakeQuant,
  Neg: direct('negative'),
  Inv: direct('reciprocal'),
  Rint: direct('round'),
  ComplexAbs: direct('abs'),
  Add: add,
  AddV2: add,
  AddN: addAll,
  Sub: direct('subtract'),
  Mul: direct('multiply'),
  MulNoNan: direct('multiplyNoNan'),
  RealDiv: divide,
  Div: divide,
  DivNoNan: direct('divideNoNan'),
  Mod: direct('truncateMod'),
  Select: select,
  SelectV2: direct('where'),
  Equal: equality('equal', false),
  NotEqual: equality('notEqual', true),
  LeakyRelu: ([x], attrs) => ops.leakyRelu(x, attrs.float('alpha')),
  Softmax: ([x]) => ops.softmax(x, -1),
  LogSoftmax: ([x]) => logSoftmax(x),
  SoftmaxCrossEntropyWithLogits: crossEntropy,
  SparseSoftmaxCrossEntropyWithLogits: ([features, labels]) => {
    const logits = ops.ensureShape(features, { shape: [-1, -1] });
    const mask = labelMask(labels, logits);
    const gradient = ops.subtract(ops.softmax(logits, -1), inDType(mask, logits.dtype));
    return [sparseCrossEntropy(mask, logits), gradient];
  },
  L2Loss: ([x]) => l2Loss(x),
});
