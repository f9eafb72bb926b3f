import type { Quantized } from '../../api/quantization.js';
import { type TensorLike, toTensor } from '../../graph/dispatch/to-tensor.js';
import { dtypeInfo } from '../../runtime/dtypes.js';
import { quote } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import { heapBytes, type Tensor } from '../../runtime/tensor.js';
import { allocate, argumentSource, type ByteSource, packNibbles, unpackNibbles } from '../bytes.js';
import { type Fail, failFor, failIn, onBehalfOf } from '../failure.js';
import { checkText, loadAll, loadTensor, namedEntries } from '../tensors.js';
import {
  declareTensor,
  dtypeOfCode,
  layOutSafetensors,
  readSafetensorsHeader,
  type SafetensorsEntry,
} from './header.js';
import { isQuantized, loadQuantized, quantizedParts } from './quantized.js';
import { formatScheme, type PlannedTensor, SCHEME_KEY, type TensorSpec, takeQuantized } from './quantized-layout.js';

/** Tensors by name, any of which may be what `quantize` returns. */
export type NamedWeights =
  | ReadonlyMap<string, TensorLike | Quantized<TensorLike>>
  | Readonly<Record<string, TensorLike | Quantized<TensorLike>>>;

/** What {@link readQuantized} returns. */
export interface QuantizedFile {
  /** The tensors by name, in the order of their data. A quantized one holds its scale and zero point. */
  tensors: Map<string, Tensor | Quantized>;
  /** The file's `__metadata__`, without the entry that describes the quantized tensors. */
  metadata: Record<string, string>;
}

/** What {@link readSafetensors} returns. */
export interface SafetensorsFile {
  /** The tensors by name, in the order of their data. */
  tensors: Map<string, Tensor>;
  /** The file's `__metadata__`, or `{}`. */
  metadata: Record<string, string>;
}

/** The block scales of microscaling formats are bare exponents, all of which float32 holds exactly. */
export function widenExponents(codes: Uint8Array): Uint8Array {
  const powers = Float32Array.from({ length: 256 }, (_, code) => (code === 255 ? Number.NaN : 2 ** (code - 127)));
  return new Uint8Array(new Float32Array(codes).map((code) => powers[code]).buffer);
}

function decode(source: ByteSource, { code, shape, start, byteLength }: SafetensorsEntry, fail: Fail): Tensor {
  const data = source.read(start, byteLength);
  if (code === 'F8_E8M0') return loadTensor(widenExponents(data), 'float32', shape, fail);
  const dtype = dtypeOfCode(code) ?? fail(`its dtype ${code} is not supported; widen it in Python`, 'INVALID_DTYPE');
  return loadTensor(code === 'F4' ? unpackNibbles(data, fail) : data, dtype, shape, fail);
}

/** Reads every tensor of a .safetensors file, and its metadata. `F8_E8M0` scales are widened to float32. */
export function readSafetensors(bytes: ArrayBufferLike | ArrayBufferView): SafetensorsFile {
  const fail = failFor('readSafetensors');
  const source = argumentSource('readSafetensors', bytes);
  const { entries, metadata } = readSafetensorsHeader(source, fail);
  const tensors = loadAll(entries, (entry) => decode(source, entry, failIn(fail, entry.name)));
  return { tensors, metadata };
}

/** As {@link readSafetensors}, but gives each quantized tensor as `quantize` does, ready for `dequantize`. */
export function readQuantized(bytes: ArrayBufferLike | ArrayBufferView): QuantizedFile {
  const fail = failFor('readQuantized');
  const source = argumentSource('readQuantized', bytes);
  const header = readSafetensorsHeader(source, fail);
  const { [SCHEME_KEY]: scheme, ...metadata } = header.metadata;
  const plain = new Map(header.entries.map((entry) => [entry.name, entry]));
  const quantized = takeQuantized(scheme, plain, fail);
  return tidy(() => {
    const tensors: QuantizedFile['tensors'] = new Map();
    for (const entry of header.entries) {
      const parts = quantized.get(entry.name);
      if (parts) tensors.set(entry.name, loadQuantized(source, parts, fail));
      else if (plain.has(entry.name)) tensors.set(entry.name, decode(source, entry, failIn(fail, entry.name)));
    }
    return { tensors, metadata };
  });
}

/** The tensors to store, and the metadata entry for the quantized ones. Call it inside `tidy`. */
function storedParts(tensors: NamedWeights, fail: Fail) {
  const entries = namedEntries('tensors', tensors, fail);
  const taken = new Set(entries.map(([name]) => name));
  const quantized: PlannedTensor[] = [];
  const parts = entries.flatMap(([name, value]): [TensorSpec, Tensor][] => {
    const failHere = failIn(fail, name);
    if (isQuantized(value)) {
      const { planned, parts } = quantizedParts(name, value, taken, failHere);
      quantized.push(planned);
      return parts;
    }
    const tensor = onBehalfOf(failHere, () => toTensor('writeSafetensors', value as TensorLike));
    return [[{ name, dtype: tensor.dtype, shape: tensor.shape }, tensor]];
  });
  return { parts, scheme: formatScheme(quantized) };
}

/**
 * Writes a .safetensors file, laid out as the safetensors library would, whatever the order of `tensors`.
 * What `quantize` returns is stored with its scales, as `tensorcast quantize` stores it.
 */
export function writeSafetensors(
  tensors: NamedWeights,
  metadata: ReadonlyMap<string, string> | Readonly<Record<string, string>> = {},
): Uint8Array<ArrayBuffer> {
  const fail = failFor('writeSafetensors');
  const notes = namedEntries('metadata', metadata, fail).map(
    ([key, text]) => [key, checkText(`the metadata value ${quote(key)}`, text, fail)] as const,
  );
  return tidy(() => {
    const { parts, scheme } = storedParts(tensors, fail);
    if (scheme.length && notes.some(([key]) => key === SCHEME_KEY)) {
      fail(`the metadata already has ${SCHEME_KEY}; read its file with readQuantized`, 'INVALID_ARGUMENT');
    }
    const declarations = parts.map(([{ name, dtype, shape, declared }]) =>
      declared ? { name, ...declared } : declareTensor(name, dtype, shape, fail),
    );
    const { header, extents, size } = layOutSafetensors(declarations, [...notes, ...scheme], fail);
    const file = allocate(size, fail);
    file.set(header);
    parts.forEach(([{ dtype }, tensor], i) => {
      const bytes = heapBytes(tensor);
      file.set(dtypeInfo(dtype).bits === 4 ? packNibbles(bytes) : bytes, extents[i].start);
    });
    return file;
  });
}
