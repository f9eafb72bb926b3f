import type { Value } from '../../../../graph/dispatch/bind.js';
import { eagerly } from '../../../../graph/dispatch/context.js';
import { gelu, hardSwish } from '../../../../lib/activations.js';
import { fakeQuantize } from '../../../../lib/fake-quantization.js';
import * as ops from '../../../../lib/ops.js';
import { countUpTo, inDType, numbersAs } from '../../../../lib/scalars.js';
import { addAll } from '../../../../lib/sums.js';
import { type Converter, type Converters, flag, float, int, type Operation, onReals, onValues } from '../operation.js';
import { gridOf, isQuantized, quantizeAs, rescale, toCodes, toReals } from '../quantization.js';
import { type Activation, activate, activation, outputCodes, takesCodes } from './activations.js';

type Unary = (x: Value, op: Operation) => Value;
type Binary = (x: Value, y: Value) => Value;

/** On bytes, a function of one value is a table of its results for all 256. */
function unary(apply: Unary): Converter {
  const inFloat = onReals(1, ([x], op) => apply(x, op));
  return (op) => {
    const { tensor, value } = op.input(0);
    if (!takesCodes(op, 1) || tensor.dtype !== op.output().dtype || !/^u?int8$/.test(tensor.dtype)) return inFloat(op);
    const table = eagerly(() => {
      const reals = toReals(countUpTo(256, tensor.dtype), gridOf(tensor));
      return toCodes(apply(reals, op), gridOf(op.output()));
    });
    return ops.quantizedLookUp(value, table);
  };
}

const plain = (apply: (x: Value) => Value): Converter => unary((x) => apply(x));
const binary = (apply: Binary): Converter => onReals(2, ([x, y]) => apply(x, y));

/** A kernel for codes, and the factors that it takes, from the scales of the two inputs and of the output. */
type OnCodes = readonly [kernel: typeof ops.quantizedAdd, factors: (x: number, y: number, output: number) => number[]];

function arithmetic(apply: Binary, onCodes?: OnCodes, hasActivation = true): Converter {
  const fused = (op: Operation): Activation => (hasActivation ? op.options({ activation }).activation : 'NONE');
  const inFloat = onReals(2, ([x, y], op) => activate(apply(x, y), fused(op)));
  return (op) => {
    const [x, y] = op.inputs(2);
    const isAlike = [x, y].every(
      ({ tensor }) => tensor.dtype === op.output().dtype && tensor.quantization?.scales.length === 1,
    );
    if (!onCodes || !isAlike || !takesCodes(op, 2)) return inFloat(op);
    const [kernel, factorsFor] = onCodes;
    const [first, second] = [gridOf(x.tensor), gridOf(y.tensor)];
    const [{ scale }, codes] = outputCodes(op, fused(op));
    const factors = factorsFor(first.scale, second.scale, scale);
    return kernel(x.value, y.value, { inputZeroPoints: [first.zeroPoint, second.zeroPoint], factors, ...codes });
  };
}

/** An input as the op's output has its values. Rescaling keeps the order of codes, and changes nothing on one grid. */
export function onOutputGrid(op: Operation, index: number): Value {
  const input = op.input(index);
  if (!isQuantized(input.tensor) || !isQuantized(op.output())) return input.value;
  return rescale(input.value, gridOf(input.tensor), gridOf(op.output()));
}

const extreme =
  (apply: Binary): Converter =>
  (op) =>
    apply(onOutputGrid(op, 0), onOutputGrid(op, 1));

/** Unlike SELECT_V2, it lets a vector pick whole rows. */
const select: Converter = (op) => {
  const [{ value, tensor }, rank] = [op.input(0), op.input(1).tensor.sizes.length];
  const picksRows = tensor.sizes.length === 1 && rank > 1;
  const condition = picksRows ? ops.reshape(value, [-1, ...new Array<number>(rank - 1).fill(1)]) : value;
  return ops.where(condition, onOutputGrid(op, 1), onOutputGrid(op, 2));
};

const fakeQuant: Unary = (x, op) => {
  const { min, max, bits, isNarrow } = op.options({ min: float, max: float, bits: int, isNarrow: flag });
  const [low, high] = [min, max].map((bound) => ops.identity(numbersAs(bound, 'float32')));
  return fakeQuantize(x, low, high, bits, isNarrow);
};

const divide: Binary = (x, y) => (x.type.info.kind.endsWith('int') ? ops.truncateDiv(x, y) : ops.divide(x, y));

export const elementwiseConverters = (): Converters => ({
  ABS: plain(ops.abs),
  CEIL: plain(ops.ceil),
  COMPLEX_ABS: plain(ops.abs),
  COS: plain(ops.cos),
  ELU: plain(ops.elu),
  EXP: plain(ops.exp),
  FAKE_QUANT: unary(fakeQuant),
  FLOOR: plain(ops.floor),
  GELU: unary((x, op) => gelu(x, op.options({ approximate: flag }).approximate)),
  HARD_SWISH: plain(hardSwish),
  IMAG: plain(ops.imag),
  LEAKY_RELU: unary((x, op) => ops.leakyRelu(x, op.options({ alpha: float }).alpha)),
  LOG: plain(ops.log),
  LOGICAL_NOT: plain(ops.logicalNot),
  LOGISTIC: plain(ops.sigmoid),
  NEG: plain(ops.negative),
  REAL: plain(ops.real),
  RELU: plain(ops.relu),
  RELU6: plain(ops.relu6),
  RELU_0_TO_1: plain((x) => ops.minimum(ops.relu(x), 1)),
  RELU_N1_TO_1: plain((x) => activate(x, 'RELU_N1_TO_1')),
  ROUND: plain(ops.round),
  RSQRT: plain(ops.rsqrt),
  SIGN: plain(ops.sign),
  SIN: plain(ops.sin),
  SQRT: plain(ops.sqrt),
  SQUARE: plain(ops.square),
  TANH: plain(ops.tanh),

  ADD: arithmetic(ops.add, [ops.quantizedAdd, (x, y, output) => [x / output, y / output]]),
  SUB: arithmetic(ops.subtract, [ops.quantizedAdd, (x, y, output) => [x / output, -y / output]]),
  MUL: arithmetic(ops.multiply, [ops.quantizedMultiply, (x, y, output) => [(x * y) / output]]),
  PRELU: arithmetic(ops.leakyRelu, [ops.quantizedPrelu, (x, y, output) => [x / output, (x * y) / output]], false),
  DIV: arithmetic(divide),
  ADD_N: onReals(undefined, addAll),
  MAXIMUM: extreme(ops.maximum),
  MINIMUM: extreme(ops.minimum),
  ATAN2: binary(ops.atan2),
  BITWISE_XOR: binary(ops.bitwiseXor),
  EQUAL: binary(ops.equal),
  FLOOR_DIV: binary(ops.floorDiv),
  FLOOR_MOD: binary(ops.floorMod),
  GREATER: binary(ops.greater),
  GREATER_EQUAL: binary(ops.greaterEqual),
  LESS: binary(ops.less),
  LESS_EQUAL: binary(ops.lessEqual),
  LOGICAL_AND: binary(ops.logicalAnd),
  LOGICAL_OR: binary(ops.logicalOr),
  NOT_EQUAL: binary(ops.notEqual),
  POW: binary(ops.pow),
  RIGHT_SHIFT: binary(ops.rightShift),
  SQUARED_DIFFERENCE: binary(ops.squaredDifference),
  STABLEHLO_ADD: binary(ops.add),
  STABLEHLO_AND: binary((x, y) => (x.dtype === 'bool' ? ops.logicalAnd : ops.bitwiseAnd)(x, y)),
  STABLEHLO_MAXIMUM: binary(ops.maximum),
  STABLEHLO_MINIMUM: binary(ops.minimum),
  STABLEHLO_MULTIPLY: binary(ops.multiply),
  STABLEHLO_SHIFT_LEFT: binary(ops.leftShift),
  SELECT: select,
  SELECT_V2: (op) => ops.where(op.input(0).value, onOutputGrid(op, 1), onOutputGrid(op, 2)),

  CAST: onValues(1, ([x], op) => inDType(x, op.output().dtype)),
  BITCAST: onValues(1, ([x], op) => ops.bitcast(x, { dtype: op.output().dtype })),
  QUANTIZE: (op) => (takesCodes(op, 1) ? onOutputGrid(op, 0) : quantizeAs(op.output(), op.input(0).real())),
  DEQUANTIZE: (op) => op.input(0).widened(),
  // Sparse constants are made dense as they are read.
  DENSIFY: (op) => op.input(0),
});
