import { tidy } from '../scope.js';
import { heapBytes, type Tensor } from '../tensor.js';
import { allocate, argumentSource, packNibbles, unpackNibbles } from './bytes.js';
import { type Fail, failFor, failIn, quote } from './failure.js';
import {
  type Declaration,
  declareTensor,
  dtypeOfCode,
  layOutSafetensors,
  readSafetensorsHeader,
} from './safetensors-header.js';
import { checkText, loadAll, loadTensor, type NamedTensors, namedEntries, namedTensors } from './tensors.js';

/** What {@link readSafetensors} returns. */
export interface SafetensorsFile {
  /** The tensors by name, in the order of their data. */
  tensors: Map<string, Tensor>;
  /** The file's `__metadata__`, or `{}`. */
  metadata: Record<string, string>;
}

/** The block scales of microscaling formats are bare exponents, all of which float32 holds exactly. */
function widenExponents(codes: Uint8Array): Uint8Array {
  const powers = Float32Array.from({ length: 256 }, (_, code) => (code === 255 ? Number.NaN : 2 ** (code - 127)));
  return new Uint8Array(new Float32Array(codes).map((code) => powers[code]).buffer);
}

function decode(data: Uint8Array, { code, shape }: Declaration, fail: Fail): Tensor {
  if (code === 'F8_E8M0') return loadTensor(widenExponents(data), 'float32', shape, fail);
  const dtype = dtypeOfCode(code) ?? fail(`its dtype ${code} is not supported; widen it in Python`, 'INVALID_DTYPE');
  return loadTensor(code === 'F4' ? unpackNibbles(data, fail) : data, dtype, shape, fail);
}

/** Reads every tensor of a .safetensors file, and its metadata. `F8_E8M0` scales are widened to float32. */
export function readSafetensors(bytes: ArrayBufferLike | ArrayBufferView): SafetensorsFile {
  const fail = failFor('readSafetensors');
  const source = argumentSource('readSafetensors', bytes);
  const { entries, metadata } = readSafetensorsHeader(source, fail);
  const tensors = loadAll(entries, (entry) =>
    decode(source.read(entry.start, entry.byteLength), entry, failIn(fail, entry.name)),
  );
  return { tensors, metadata };
}

/** Writes a .safetensors file, laid out as the safetensors library would, whatever the order of `tensors`. */
export function writeSafetensors(
  tensors: NamedTensors,
  metadata: ReadonlyMap<string, string> | Readonly<Record<string, string>> = {},
): Uint8Array<ArrayBuffer> {
  const fail = failFor('writeSafetensors');
  const notes = namedEntries('metadata', metadata, fail).map(
    ([key, text]) => [key, checkText(`the metadata value ${quote(key)}`, text, fail)] as const,
  );
  return tidy(() => {
    const named = namedTensors('writeSafetensors', tensors);
    const declared = named.map(({ name, tensor }) => declareTensor(name, tensor.dtype, tensor.shape, fail));
    const { header, extents, size } = layOutSafetensors(declared, notes, fail);
    const file = allocate(size, fail);
    file.set(header);
    named.forEach(({ tensor }, i) => {
      const bytes = heapBytes(tensor);
      file.set(declared[i].code === 'F4' ? packNibbles(bytes) : bytes, extents[i].start);
    });
    return file;
  });
}
