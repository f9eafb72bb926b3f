// Float32 weights that are stored in a narrower dtype, and stay so in memory. The core's plans choose, for each layer,
// between computing on the codes and widening them once.
import type { Fail } from '../formats/failure.js';
import { elementCount, storedCount, type TensorDef, tensorOf } from '../formats/tensor-def.js';
import type { AttributesOf } from '../graph/dispatch/attributes.js';
import type { Arg } from '../graph/dispatch/bind.js';
import * as ops from '../lib/ops.js';
import { dtypeInfo, typeNamed } from '../runtime/dtypes.js';
import type { Tensor } from '../runtime/tensor.js';

/** Products of floats are slower on codes, so only a layer with this many weights keeps them. */
const LARGE_LAYER = 2 ** 19;
/** The columns of a panel. */
const LEAST_SIDE = 8;
const LARGEST_FLOAT16 = 65504;
const MOST_TAPS = 31;
const LARGEST_BLOCK = 256;
/** How far TensorFlow.js's least value may be from a whole number of steps below zero. */
const ZERO_POINT_SLACK = 1e-4;

type Form = AttributesOf<'weights.widen'>;

type Layout = Pick<Form, 'transposed' | 'hasHeads' | 'blockSize'>;

/** Which axes are a layer's outputs, as far as the shape and the scales tell; or nothing if panels cannot hold those. */
function layoutOf(shape: readonly number[], axis: number | undefined, blockSize = 0): Layout | undefined {
  const last = shape.length - 1;
  // Attention projects by [inputs, heads, size] and back by [heads, size, outputs]. A filter has few taps.
  const hasHeads = last === 2 && shape[0] > Math.max(shape[1], MOST_TAPS);
  if (blockSize === 0) {
    if (axis === undefined || axis === last) return { hasHeads };
    return axis === 0 && last === 1 ? { transposed: true } : undefined;
  }
  if (blockSize % 2 !== 0 || blockSize > LARGEST_BLOCK) return undefined;
  if (axis === 1 && last === 1) return { transposed: true, blockSize };
  if (axis === 0 && last === 2) return { hasHeads: true, blockSize };
  const fits = shape[last - 1] % blockSize === 0 || elementCount(shape.slice(0, -2)) === 1;
  return axis === last - 1 && fits ? { blockSize } : undefined;
}

function isWorthPacking(shape: readonly number[], { transposed, hasHeads }: Layout, narrowsInput: boolean): boolean {
  const count = elementCount(shape);
  const outputs = transposed ? shape[0] : elementCount(shape.slice(hasHeads ? -2 : -1));
  const inputs = count / outputs;
  if (Math.min(inputs, outputs) < LEAST_SIDE) return false;
  // Narrowing each input and scaling each output cost about as much as the integer product saves on 12 and 16 weights.
  return count >= LARGE_LAYER || (narrowsInput && count > 12 * inputs + 16 * outputs + 256);
}

/**
 * Processors are slow on the subnormals that small float16 codes pass through, so the codes are raised by as many powers
 * of two as make those normal, and stay finite. Gives nothing if a code is not finite already.
 */
function raiseHalves(codes: Arg): { codes: Arg; gain: number } | undefined {
  const largest = Number((ops.reduceMax(ops.abs(codes)) as Tensor).item());
  if (!Number.isFinite(largest)) return undefined;
  let gain = 2 ** 10;
  while (largest * gain > LARGEST_FLOAT16) gain /= 2;
  return { codes: ops.multiply(codes, gain), gain };
}

/** Packs the codes, with their axes in `order`, if that is worth it. It runs eagerly, and leaves its scope some tensors. */
export function packWeights(
  def: TensorDef,
  order: readonly number[] | undefined,
  fail: Fail,
): { packed: Tensor; form: Form } | undefined {
  const { narrowing, data } = def;
  const isWhole = storedCount(def) >= elementCount(def.shape);
  if (!narrowing || def.dtype !== 'float32' || def.shape.length < 2 || !isWhole) return undefined;
  const { dtype, groups, scale = 1, min = 0 } = narrowing;
  const { kind, bits } = dtypeInfo(dtype);
  const isInteger = kind.endsWith('int');
  if (isInteger ? bits > 8 || dtype.startsWith('q') : kind !== 'float' || bits > 16) return undefined;
  const steps = -min / scale;
  if (!groups && !(Math.abs(steps - Math.round(steps)) < ZERO_POINT_SLACK && steps > -0.5 && steps < 255.5))
    return undefined;

  const shape = order?.map((axis) => def.shape[axis]) ?? def.shape;
  const given = groups?.axis === undefined ? undefined : (groups.axis + shape.length) % shape.length;
  const layout = layoutOf(shape, given !== undefined && order ? order.indexOf(given) : given, groups?.blockSize);
  // TensorFlow.js computes on its weights in float32, and its models are held to that.
  const narrowsInput = isInteger && groups !== undefined;
  if (!layout || !isWorthPacking(shape, layout, narrowsInput)) return undefined;

  const moved = (x: Tensor): Arg => (order && x.shape.length === order.length ? ops.transpose(x, [...order]) : x);
  const termsOf = (terms: TensorDef | undefined, fallback: number): Arg => {
    if (!terms) return Float32Array.of(fallback);
    const values = moved(tensorOf(terms, fail));
    return layout.hasHeads && !layout.blockSize ? ops.broadcastTo(values, shape.slice(1)) : values;
  };
  const form = {
    codes: typeNamed(dtype).number,
    shape,
    ...layout,
    narrowsInput,
    hasZeroPoints: groups ? groups.zeroPoint !== undefined : min !== 0,
  };
  const stored = moved(tensorOf({ dtype, shape: def.shape, data }, fail));
  const raised = dtype === 'float16' ? !groups && raiseHalves(stored) : { codes: stored, gain: 1 };
  if (!raised) return undefined;
  const { codes, gain } = raised;
  const packed = ops.weightsPack(
    codes,
    termsOf(groups?.scale, scale / gain),
    termsOf(groups?.zeroPoint, Math.round(steps)),
    form,
  );
  return { packed: packed as Tensor, form };
}
