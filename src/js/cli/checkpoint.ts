import { parse } from 'node:path';
import { type DType, dtypeInfo } from '../dtypes.js';
import { diagnose, type Format, identify } from '../io/identify.js';
import { decodeNpyData, toLittleEndian } from '../io/npy.js';
import { type NpyHeader, readNpyHeader } from '../io/npy-header.js';
import { listNpzArrays, type NpzArray, readNpzData, readNpzStart } from '../io/npz-arrays.js';
import { dtypeOfCode, readSafetensorsHeader, type SafetensorsEntry } from '../io/safetensors-header.js';
import { tidy } from '../scope.js';
import { fortranReader } from './fortran-reader.js';
import { InputFile } from './input-file.js';
import { SCHEME_KEY, takeQuantized } from './scheme.js';
import { packedReader, type ReadElements, type StoredTensor } from './stored-tensor.js';
import { warn } from './terminal.js';

export interface ReadOptions {
  inputDtype?: DType;
  pieceSize: number;
}

/** An open file of any format. Only its headers have been read. */
export interface Checkpoint {
  file: InputFile;
  format: Format;
  /** A quantized tensor counts as one, with its scale and zero point. */
  tensors: StoredTensor[];
  /** Without the quantization scheme, which `tensors` holds. */
  metadata: Record<string, string>;
}

type Contents = Pick<Checkpoint, 'tensors' | 'metadata'>;

function npyTensor(name: string, { dtype, shape, byteLength }: NpyHeader, read: ReadElements): StoredTensor {
  return { name, dtype, shape, byteLength, read };
}

function openNpy(file: InputFile, { inputDtype, pieceSize }: ReadOptions): Contents {
  const header = readNpyHeader(file, { dtype: inputDtype }, file.fail);
  const trailing = file.size - header.dataStart - header.byteLength;
  if (trailing) warn(`${file.path}: ignoring ${trailing} bytes after its array, as numpy.load does`);
  const width = dtypeInfo(header.dtype).bytes;
  const read: ReadElements =
    header.fortranOrder && header.shape.length > 1
      ? fortranReader(file, header, pieceSize, file.fail)
      : async ({ start, count }) =>
          toLittleEndian(await file.load(header.dataStart + start * width, count * width), header);
  return { tensors: [npyTensor(parse(file.path).name, header, read)], metadata: {} };
}

function openNpz(file: InputFile, { inputDtype }: ReadOptions): Contents {
  // An array must be expanded whole to be checked, so the one in use is kept.
  let current: { array: NpzArray; bytes: Uint8Array } | undefined;
  const expand = (array: NpzArray, header: NpyHeader) => {
    current = undefined;
    const data = readNpzData(file, array, header);
    return header.fortranOrder
      ? tidy(() => decodeNpyData(data, header, array.fail).bytes())
      : toLittleEndian(data, header);
  };
  const tensors = listNpzArrays(file, file.fail).map((array) => {
    const { header } = readNpzStart(file, array, { dtype: inputDtype });
    const width = dtypeInfo(header.dtype).bytes;
    return npyTensor(array.name, header, async ({ start, count }) => {
      if (current?.array !== array) current = { array, bytes: expand(array, header) };
      return current.bytes.subarray(start * width, (start + count) * width);
    });
  });
  return { tensors, metadata: {} };
}

function safetensorsTensor(file: InputFile, entry: SafetensorsEntry): StoredTensor {
  const { name, code, shape, byteLength } = entry;
  const known = dtypeOfCode(code);
  const dtype = known ?? 'uint8';
  return {
    name,
    dtype,
    shape,
    declared: { code, shape },
    opaque: !known,
    byteLength,
    read: packedReader(file, entry, dtype),
  };
}

function openSafetensors(file: InputFile): Contents {
  const header = readSafetensorsHeader(file, file.fail);
  const { [SCHEME_KEY]: scheme, ...metadata } = header.metadata;
  const plain = new Map(header.entries.map((entry) => [entry.name, entry]));
  const quantized = scheme === undefined ? undefined : takeQuantized(file, scheme, plain);
  const tensors = header.entries.flatMap((entry) =>
    plain.has(entry.name) ? safetensorsTensor(file, entry) : (quantized?.get(entry.name) ?? []),
  );
  return { tensors, metadata };
}

const OPENERS = { npy: openNpy, npz: openNpz, safetensors: openSafetensors };

/** Opens a file for as long as `use` runs. Its format is told from its contents. */
export function withCheckpoint<T>(
  path: string,
  options: ReadOptions,
  use: (checkpoint: Checkpoint) => Promise<T>,
): Promise<T> {
  return InputFile.using(path, (file) => {
    const format = identify(file) ?? file.fail(`not a .safetensors, .npy or .npz file: it is ${diagnose(file)}`);
    return use({ file, format, ...OPENERS[format](file, options) });
  });
}
