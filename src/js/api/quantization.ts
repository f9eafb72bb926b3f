import type { Arg } from '../graph/dispatch/bind.js';
import { type Attributes, apply, bind, type Value } from '../graph/dispatch/bind.js';
import { plainAs, readInput } from '../graph/dispatch/inputs.js';
import { seedInput } from '../graph/dispatch/integers.js';
import type {
  Asked,
  DTypeArgument,
  DTypeOptions,
  Integers,
  NameOption,
  Naming,
  Operand,
  Result,
} from '../graph/operand-types.js';
import { checkFlag, checkInteger, checkOptions } from '../runtime/arguments.js';
import type { OpName } from '../runtime/core/op-table.js';
import { opNamed } from '../runtime/core/op-table.js';
import { type DTypeLike, optionalType, resolveType, type TypeRecord, typeNamed } from '../runtime/dtypes.js';
import { describe, refuse, tagOf } from '../runtime/errors.js';
import type { Tensor } from '../runtime/tensor.js';
import { Typed } from '../runtime/values/literal.js';
import { compose, invoke } from './calling/invoke.js';
import { constant } from './creation.js';
import { checkOffset } from './stochastic.js';

/** Values that stand for `(values - zeroPoint) * scale`, laid out as in ONNX's QuantizeLinear. */
export interface Quantized<T = Tensor> {
  /** The rounded values, in the target dtype and the shape of the input. */
  values: T;
  /** float32: a scalar, a vector along `axis`, or the shape of `values` with one entry per block along `axis`. */
  scale: T;
  /** Like `scale`, but in the dtype of `values`. It is absent when symmetric. */
  zeroPoint?: T;
  /** The axis that the scales run along. It is absent when there is one scale. */
  axis?: number;
  /** How many elements along `axis` share a scale, when they are in blocks. */
  blockSize?: number;
}

/** Options of {@link quantize}. */
export interface QuantizeOptions extends NameOption {
  /** Gives each index along this axis its own scale. Without it, the whole tensor has one. */
  axis?: number;
  /** Gives each run of this many elements along `axis`, the last by default, its own scale. The last run may be short. */
  blockSize?: number;
  /** Whether zero maps to zero, with no zero point. It is true by default, except for unsigned targets. */
  symmetric?: boolean;
  /** `'nearest'` by default. */
  rounding?: 'nearest' | 'stochastic';
  /** Stochastic rounding needs one: a pair of integers, or one integer. */
  seed?: Integers;
  /** The position of the first element in a larger tensor, as in {@link stochasticCast}. */
  offset?: number | bigint;
  /** Scales to use in place of measured ones, such as those of a calibration. */
  scale?: Operand;
  /** The zero points that go with a given `scale`. */
  zeroPoint?: Operand;
}

type Layout = Pick<Quantized, 'axis' | 'blockSize'>;

function checkLayout(caller: string, { axis, blockSize }: Layout): Layout {
  if (blockSize === undefined) return axis === undefined ? {} : { axis: checkInteger(caller, 'axis', axis) };
  const length = checkInteger(caller, 'blockSize', blockSize);
  if (length < 1) refuse('INVALID_ARGUMENT', caller, `blockSize must be 1 or more, not ${length}`);
  return { axis: checkInteger(caller, 'axis', axis ?? -1), blockSize: length };
}

function seedInputs({ rounding = 'nearest', seed }: QuantizeOptions): Arg[] {
  if (rounding === 'nearest') return [];
  if (rounding !== 'stochastic') {
    refuse('INVALID_ARGUMENT', 'quantize', `rounding must be 'nearest' or 'stochastic', not ${describe(rounding)}`);
  }
  if (seed === undefined) refuse('INVALID_ARGUMENT', 'quantize', 'stochastic rounding needs a seed, as in { seed: 1 }');
  return [seedInput('quantize', seed)];
}

/** The scale, and then any zero point. */
function parametersFor(x: unknown, type: TypeRecord, options: QuantizeOptions, attributes: Attributes): Tensor[] {
  const { scale, zeroPoint, symmetric = type.info.kind !== 'uint' } = options;
  checkFlag('quantize', 'symmetric', symmetric);
  if (scale !== undefined) {
    const given = [plainAs('quantize', scale, typeNamed('float32'))];
    if (zeroPoint !== undefined) given.push(plainAs('quantize', zeroPoint, type));
    return given.map((parameter) => constant(parameter as Tensor));
  }
  if (zeroPoint !== undefined) refuse('INVALID_ARGUMENT', 'quantize', 'a zeroPoint needs the scale that goes with it');
  const range = apply<Tensor>(opNamed('quantize.range'), [x], attributes);
  const measured = (name: OpName): Tensor => apply<Tensor>(opNamed(name), [range], { dtype: type, symmetric });
  return symmetric ? [measured('quantize.scale')] : [measured('quantize.scale'), measured('quantize.zeroPoint')];
}

/**
 * Scales floats to fill the range of int8, uint8, int16, uint16, int4, uint4, a float8 type or float4_e2m1fn, and rounds
 * them to it. A symmetric scale is the largest magnitude over the target's largest value. NaN and infinities are refused.
 * @example
 * ```js
 * tf.quantize([0.5, -127], 'int8').values.toArray(); // => [0, -127]
 * ```
 */
export const quantize: <X extends Operand>(x: X, dtype: DTypeLike, options?: QuantizeOptions) => Quantized<Result<X>> =
  (...args) =>
    compose('quantize', 'x dtype; ; axis blockSize symmetric rounding seed offset scale zeroPoint', args, quantized);

function quantized(x: unknown, dtype: unknown, given: QuantizeOptions): Quantized<Value> {
  const type = resolveType('quantize', dtype);
  const layout = checkLayout('quantize', given);
  const { axis, blockSize } = layout;
  const offset = checkOffset('quantize', given.offset) || undefined;
  const seed = seedInputs(given);
  const input = x instanceof Typed ? x : constant(plainAs('quantize', x, typeNamed('float32')) as Tensor);
  const parameters = parametersFor(input, type, given, { axis, blockSize, dtype: type, offset });
  // A default that is left out costs nothing to send.
  const hasZeroPoint = parameters.length > 1 || undefined;
  const scaleWasGiven = given.scale !== undefined || undefined;
  const attributes = { axis, blockSize, dtype: type, offset, hasZeroPoint, scaleWasGiven };
  const values = bind('quantize', [input, ...parameters, ...seed], attributes);
  if (layout.axis !== undefined && layout.axis < 0) layout.axis += values.shape?.length ?? 0;
  const [scale, zeroPoint] = parameters;
  return { values, scale, ...(zeroPoint && { zeroPoint }), ...layout };
}

/** The floats that quantized values stand for, computed in float32, and float32 unless another dtype is given. */
export const dequantize: <X extends Operand, D extends DTypeLike = never>(
  quantized: Quantized<X>,
  dtype?: DTypeArgument<D> | DTypeOptions<D>,
  options?: Naming,
) => Result<X, Asked<D, 'float32'>> = (...args) => invoke('dequantize', 'quantized; dtype', args, restored);

function restored(quantized: Quantized<unknown>, { dtype }: DTypeOptions): Value {
  if (tagOf(quantized) !== 'Object' || quantized.values === undefined || quantized.scale === undefined) {
    const given = quantized instanceof Typed ? 'a tensor alone' : describe(quantized);
    refuse('INVALID_ARGUMENT', 'dequantize', `expected { values, scale }, as quantize gives, not ${given}`);
  }
  const { scale, zeroPoint } = checkOptions('dequantize', quantized, [
    'values',
    'scale',
    'zeroPoint',
    'axis',
    'blockSize',
  ]);
  const values = readInput('dequantize', quantized.values);
  const inputs = [values, plainAs('dequantize', scale, typeNamed('float32'))];
  if (zeroPoint !== undefined) inputs.push(plainAs('dequantize', zeroPoint, values.type));
  const attributes = { ...checkLayout('dequantize', quantized), hasZeroPoint: zeroPoint !== undefined };
  return bind(opNamed('dequantize'), inputs, { ...attributes, dtype: optionalType('dequantize', dtype) });
}
