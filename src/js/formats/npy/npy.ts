import { constant } from '../../api/creation.js';
import { transpose } from '../../api/shapes.js';
import { eagerly } from '../../graph/dispatch/context.js';
import { type TensorLike, toTensor } from '../../graph/dispatch/to-tensor.js';
import { checkOptions } from '../../runtime/arguments.js';
import { asDType, type DType, type DTypeLike, dtypeInfo } from '../../runtime/dtypes.js';
import { tidy } from '../../runtime/scope.js';
import { heapBytes, type Tensor } from '../../runtime/tensor.js';
import { argumentSource, concatenate, swapBytes } from '../bytes.js';
import { type Fail, failFor, onBehalfOf } from '../failure.js';
import { loadTensor } from '../tensors.js';
import { formatDescr } from './descr.js';
import { formatNpyHeader, type NpyLayout, readNpyHeader } from './header.js';
import { decodeStrings, encodeStrings } from './strings.js';

/** Options of {@link readNpy}. */
export interface ReadNpyOptions {
  /** The type of values that NumPy saved as raw bytes: bfloat16, a float8 or a 4-bit type. It never casts. */
  dtype?: DTypeLike;
}

export function optionalDType(dtype: unknown, fail: Fail): DType | undefined {
  return dtype === undefined ? undefined : onBehalfOf(fail, () => asDType(dtype as DTypeLike));
}

export function toLittleEndian(data: Uint8Array, { dtype, bigEndian }: NpyLayout): Uint8Array {
  const { kind, bytes } = dtypeInfo(dtype);
  return bigEndian ? swapBytes(data, kind === 'complex' ? bytes / 2 : bytes) : data;
}

export function decodeNpyData(data: Uint8Array, layout: NpyLayout, fail: Fail): Tensor {
  const { dtype, shape, fortranOrder } = layout;
  if (dtype === 'string') {
    const strings = decodeStrings(data, layout, fail);
    return onBehalfOf(fail, () => eagerly(() => constant(strings as TensorLike, dtype, shape)));
  }
  const bytes = toLittleEndian(data, layout);
  if (!fortranOrder) return loadTensor(bytes, dtype, shape, fail);
  return tidy(() => {
    const reversed = loadTensor(bytes, dtype, [...shape].reverse(), fail);
    return onBehalfOf(fail, () => eagerly(() => transpose(reversed)));
  });
}

export function encodeNpy(tensor: Tensor, fail: Fail): Uint8Array<ArrayBuffer> {
  const { descr, data } =
    tensor.dtype === 'string'
      ? encodeStrings(tensor, fail)
      : { descr: formatDescr(tensor.dtype), data: heapBytes(tensor) };
  return concatenate([formatNpyHeader(descr, tensor.shape), data], fail);
}

/**
 * Reads a NumPy .npy file of any version, byte order and memory order.
 * As in `numpy.load`, bytes after the array are ignored.
 */
export function readNpy(bytes: ArrayBufferLike | ArrayBufferView, options?: ReadNpyOptions): Tensor {
  const fail = failFor('readNpy');
  const { dtype } = checkOptions('readNpy', options, ['dtype']);
  const source = argumentSource('readNpy', bytes);
  const header = readNpyHeader(source, { dtype: optionalDType(dtype, fail), strict: true }, fail);
  return decodeNpyData(source.read(header.dataStart, header.byteLength), header, fail);
}

/**
 * The bytes that `numpy.save` would write. A type that NumPy lacks is written as raw bytes:
 * read it back with the `dtype` option, or with `.view(ml_dtypes.bfloat16)` and the like in Python.
 */
export function writeNpy(x: TensorLike): Uint8Array<ArrayBuffer> {
  return tidy(() => encodeNpy(toTensor('writeNpy', x), failFor('writeNpy')));
}
