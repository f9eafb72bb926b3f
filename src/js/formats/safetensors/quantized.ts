// Quantized tensors in and out of .safetensors files that are held in memory.

import { cast } from '../../api/casts.js';
import type { Quantized } from '../../api/quantization.js';
import { eagerly } from '../../graph/dispatch/context.js';
import { type TensorLike, toTensor } from '../../graph/dispatch/to-tensor.js';
import { checkOptions } from '../../runtime/arguments.js';
import { sizeOf } from '../../runtime/core/stored.js';
import { type DType, dtypeInfo, typeNamed } from '../../runtime/dtypes.js';
import { describe, formatShape } from '../../runtime/errors.js';
import type { Tensor } from '../../runtime/tensor.js';
import { type ByteSource, unpackNibbles } from '../bytes.js';
import { type Fail, failIn, onBehalfOf } from '../failure.js';
import { isRecord, loadTensor } from '../tensors.js';
import {
  isIntegerIn,
  type PlannedTensor,
  planQuantized,
  QUANTIZED_DTYPES,
  type QuantizedEntry,
  type SchemePart,
  scaleShape,
  type TensorSpec,
} from './quantized-layout.js';

/** The dtype that values read from a file were quantized from, so that writing them again keeps it. */
const originalDtypes = /* @__PURE__ */ new WeakMap<Tensor, DType>();

/** Whether a value has the form of what `quantize` returns. */
export function isQuantized(value: unknown): value is Quantized<TensorLike> {
  return isRecord(value) && 'values' in value && 'scale' in value;
}

export function loadQuantized(source: ByteSource, stored: QuantizedEntry, fail: Fail): Quantized {
  const load = ({ name, dtype, shape, extent }: SchemePart) => {
    const data = source.read(extent.start, extent.byteLength);
    const bytes = dtypeInfo(dtype).bits === 4 ? unpackNibbles(data, fail).subarray(0, sizeOf(shape)) : data;
    return loadTensor(bytes, dtype, shape, failIn(fail, name));
  };
  const { scale, zeroPoint, axis, blockSize, originalDtype } = stored.quantization;
  const values = load(stored);
  originalDtypes.set(values, originalDtype);
  return {
    values,
    scale: load(scale),
    ...(zeroPoint && { zeroPoint: load(zeroPoint) }),
    ...(axis !== undefined && { axis }),
    ...(blockSize !== undefined && { blockSize }),
  };
}

function checkGrouping({ axis, blockSize }: Partial<Quantized<TensorLike>>, rank: number, fail: Fail) {
  const along = axis ?? (blockSize === undefined ? undefined : -1);
  if (along === undefined) return {};
  if (!isIntegerIn(along, -rank, rank - 1)) fail(`values of rank ${rank} have no axis ${describe(along)}`);
  if (blockSize !== undefined && !isIntegerIn(blockSize, 1, Infinity)) {
    fail(`blockSize must be 1 or more, not ${describe(blockSize)}`);
  }
  return { axis: along < 0 ? along + rank : along, blockSize };
}

/** How a quantized tensor will be stored, and the tensor that fills each part. Call it inside `tidy`. */
export function quantizedParts(
  name: string,
  quantized: Quantized<TensorLike>,
  taken: Set<string>,
  fail: Fail,
): { planned: PlannedTensor; parts: [TensorSpec, Tensor][] } {
  const caller = 'writeSafetensors';
  const tensorOf = (value: TensorLike, dtype?: DType) =>
    onBehalfOf(fail, () => toTensor(caller, value, isRecord(value) ? undefined : dtype && typeNamed(dtype)));
  onBehalfOf(fail, () => checkOptions(caller, quantized, ['values', 'scale', 'zeroPoint', 'axis', 'blockSize']));
  const values = tensorOf(quantized.values);
  const { dtype, shape } = values;
  if (!QUANTIZED_DTYPES.includes(dtype)) {
    fail(`quantized values are one of ${QUANTIZED_DTYPES.join(', ')}, not ${dtype}`, 'INVALID_DTYPE');
  }
  const grouping = checkGrouping(quantized, shape.length, (message) => fail(message, 'INVALID_ARGUMENT'));
  const givenScale = tensorOf(quantized.scale, 'float32');
  const scale = onBehalfOf(fail, () => eagerly(() => cast(givenScale, 'float32')));
  const zeroPoint = quantized.zeroPoint === undefined ? undefined : tensorOf(quantized.zeroPoint, dtype);
  if (zeroPoint && zeroPoint.dtype !== dtype) {
    fail(`its zeroPoint must be ${dtype}, as its values are, not ${zeroPoint.dtype}`, 'INVALID_DTYPE');
  }
  const wanted = formatShape(scaleShape(shape, grouping));
  for (const [field, part] of Object.entries({ scale, zeroPoint })) {
    if (part && formatShape(part.shape) !== wanted) {
      fail(`its ${field} must have the shape ${wanted}, not ${formatShape(part.shape)}`, 'INVALID_SHAPE');
    }
  }

  const original = { name, shape, dtype: originalDtypes.get(values) ?? 'float32' };
  const planned = planQuantized(original, dtype, grouping, zeroPoint !== undefined, taken);
  const parts: [TensorSpec, Tensor][] = [
    [planned, values],
    [planned.quantization.scale, scale],
  ];
  if (zeroPoint && planned.quantization.zeroPoint) parts.push([planned.quantization.zeroPoint, zeroPoint]);
  return { planned, parts };
}
