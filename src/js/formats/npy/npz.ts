import { deflateSync } from 'fflate';
import { checkFlag, checkInteger, checkOptions } from '../../runtime/arguments.js';
import type { DType, DTypeLike } from '../../runtime/dtypes.js';
import { quote } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import { argumentSource } from '../bytes.js';
import { type Fail, failFor } from '../failure.js';
import { type Selection, select } from '../patterns.js';
import { loadAll, type NamedTensors, namedEntries, namedTensors } from '../tensors.js';
import { STORED } from '../zip/format.js';
import { writeZip } from '../zip/writer.js';
import type { DTypeHint } from './descr.js';
import { decodeNpyData, encodeNpy, optionalDType } from './npy.js';
import { isClutter, listNpzMembers, type NpzArray, readNpzData, readNpzStart } from './npz-arrays.js';

/** 2 GiB. */
const DEFAULT_MAX_BYTES = 2147483648;

/** Options of {@link readNpz}. Arrays that are not selected are not read, so they may be of any type. */
export interface ReadNpzOptions extends Selection {
  /** The type of the arrays that NumPy saved as raw bytes, such as bfloat16: one for them all, or one by name. */
  dtype?: DTypeLike | Readonly<Record<string, DTypeLike>>;
  /** The most that the compressed arrays may expand to, in all. The default is 2 GiB. */
  maxBytes?: number;
}

/** Options of {@link writeNpz}. */
export interface WriteNpzOptions {
  /** Deflates the arrays, as `numpy.savez_compressed` does. The default is false. */
  compress?: boolean;
}

function hintsByName(dtype: unknown, arrays: NpzArray[], fail: Fail): (name: string) => DTypeHint {
  if (typeof dtype !== 'object') {
    const hint = { dtype: optionalDType(dtype, fail) };
    return () => hint;
  }
  const dtypes = new Map<string, DType | undefined>(arrays.map(({ name }) => [name, undefined]));
  for (const [name, value] of namedEntries('dtype', dtype, fail)) {
    if (!dtypes.has(name)) fail(`the dtype option names ${quote(name)}, which is not in the file`, 'INVALID_ARGUMENT');
    dtypes.set(name, optionalDType(value, fail));
  }
  return (name) => ({ dtype: dtypes.get(name), strict: true });
}

/** Reads the arrays of a file from `numpy.savez` or `numpy.savez_compressed`, and verifies their checksums. */
export function readNpz(bytes: ArrayBufferLike | ArrayBufferView, options?: ReadNpzOptions): Map<string, Tensor> {
  const fail = failFor('readNpz');
  const given = checkOptions('readNpz', options, ['dtype', 'maxBytes', 'include', 'exclude']);
  const { dtype, maxBytes = DEFAULT_MAX_BYTES } = given;
  const limit = checkInteger('readNpz', 'maxBytes', maxBytes);
  const source = argumentSource('readNpz', bytes);
  const members = listNpzMembers(source, fail);
  const unmatched = (option: keyof Selection, problem: string) =>
    option === 'include' && fail(`include ${problem}`, 'INVALID_ARGUMENT');
  const selected = select(
    members.map(({ name }) => name),
    given,
    unmatched,
    fail,
  );
  const arrays = members.filter((array) => selected.has(array.name) && !isClutter(source, array));
  const expanded = arrays.reduce((sum, { member }) => sum + (member.method === STORED ? 0 : member.size), 0);
  if (expanded > limit) {
    fail(
      `the file expands to ${expanded} bytes, over the limit of ${limit}; if you trust it, raise maxBytes`,
      'LIMIT_EXCEEDED',
    );
  }
  const hintFor = hintsByName(dtype, members, fail);
  return loadAll(arrays, (array) => {
    const { header, data } = readNpzStart(source, array, hintFor(array.name));
    return decodeNpyData(data ?? readNpzData(source, array, header), header, array.fail);
  });
}

/** Writes a file that `numpy.load` opens. Equal tensors in the same order give equal bytes. */
export function writeNpz(tensors: NamedTensors, options?: WriteNpzOptions): Uint8Array<ArrayBuffer> {
  const fail = failFor('writeNpz');
  const compress = checkFlag('writeNpz', 'compress', checkOptions('writeNpz', options, ['compress']).compress);
  return tidy(() => {
    const files = namedTensors('writeNpz', tensors).map(
      ({ name, tensor }) => [`${name}.npy`, encodeNpy(tensor, fail)] as const,
    );
    return writeZip(files, fail, compress ? deflateSync : undefined);
  });
}
