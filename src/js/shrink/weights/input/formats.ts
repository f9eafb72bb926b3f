// Opens one file of each format. Only headers are read here.

import type { ByteSource } from '../../../formats/bytes.js';
import { failIn } from '../../../formats/failure.js';
import { diagnose, type Format, identify } from '../../../formats/identify.js';
import type { DTypeHint } from '../../../formats/npy/descr.js';
import { type NpyHeader, readNpyHeader } from '../../../formats/npy/header.js';
import { decodeNpyData, toLittleEndian } from '../../../formats/npy/npy.js';
import {
  isClutter,
  listNpzMembers,
  type NpzArray,
  readNpzData,
  readNpzStart,
} from '../../../formats/npy/npz-arrays.js';
import { dtypeOfCode, readSafetensorsHeader } from '../../../formats/safetensors/header.js';
import { SCHEME_KEY, type SchemePart, takeQuantized } from '../../../formats/safetensors/quantized-layout.js';
import { readZipMember } from '../../../formats/zip/reader.js';
import { TensorcastError } from '../../../runtime/errors.js';
import { tidy } from '../../../runtime/scope.js';
import type { Context } from '../context.js';
import { fortranReader } from './fortran-reader.js';
import { baseName, type Input } from './source.js';
import { packedReader, type ReadElements, type StoredTensor } from './stored-tensor.js';

export interface WeightsFile {
  input: Input;
  format: Format;
  /** A quantized tensor counts as one, with its scale and zero point. */
  tensors: StoredTensor[];
  /** Without the quantization scheme, which `tensors` holds. */
  metadata: Record<string, string>;
}

type Contents = Pick<WeightsFile, 'tensors' | 'metadata'>;

function dtypeHint({ inputDtype, spell }: Context): DTypeHint {
  return { dtype: inputDtype, advice: (likely) => spell('inputDtype', likely) };
}

async function openNpy(input: Input, context: Context): Promise<Contents> {
  const header = await input.parse((source) => readNpyHeader(source, dtypeHint(context), input.fail));
  const { dtype, shape, width, dataStart, byteLength } = header;
  if (dtype === 'string') input.fail('it holds strings, not numbers');
  const trailing = input.size - dataStart - byteLength;
  if (trailing) {
    const message = `${input.name}: ignoring ${trailing} bytes after its array, as numpy.load does`;
    context.warn({ kind: 'left-out', message });
  }
  const read: ReadElements =
    header.fortranOrder && shape.length > 1
      ? fortranReader(input, header, context.pieceSize)
      : async ({ start, count }) => toLittleEndian(await input.read(dataStart + start * width, count * width), header);
  const name = baseName(input.name).replace(/(.)\.[^.]*$/, '$1');
  return { tensors: [{ name, dtype, shape, byteLength, read, fail: failIn(input.fail, name) }], metadata: {} };
}

function expandArray(source: ByteSource, array: NpzArray, header: NpyHeader): Uint8Array {
  const data = readNpzData(source, array, header);
  return header.fortranOrder
    ? tidy(() => decodeNpyData(data, header, array.fail).bytes())
    : toLittleEndian(data, header);
}

async function openNpz(input: Input, context: Context): Promise<Contents> {
  // An array must be expanded whole to be checked, so the one in use is kept.
  let current: { expand: unknown; bytes: Promise<Uint8Array> } | undefined;
  const reader =
    (width: number, expand: (source: ByteSource) => Uint8Array): ReadElements =>
    async ({ start, count }) => {
      if (current?.expand !== expand) current = { expand, bytes: input.parse(expand) };
      return (await current.bytes).subarray(start * width, (start + count) * width);
    };

  async function open(array: NpzArray): Promise<StoredTensor> {
    const { name, member, fail } = array;
    const whole = (opaque: string, shape: number[]): StoredTensor => {
      const read = reader(1, (source) => readZipMember(source, member, fail));
      return { name, dtype: 'uint8', shape, opaque, member: member.name, byteLength: member.size, read, fail };
    };
    try {
      const { header } = await input.parse((source) => readNpzStart(source, array, dtypeHint(context)));
      const { dtype, shape, width, byteLength } = header;
      if (dtype === 'string') return whole(dtype, shape);
      return {
        name,
        dtype,
        shape,
        byteLength,
        read: reader(width, (source) => expandArray(source, array, header)),
        fail,
      };
    } catch (error) {
      // That matters only if the member is selected.
      if (!(error instanceof TensorcastError)) throw error;
      return { ...whole('unknown', []), unreadable: error };
    }
  }

  const tensors: StoredTensor[] = [];
  for (const array of await input.parse((source) => listNpzMembers(source, input.fail))) {
    if (!(await input.parse((source) => isClutter(source, array)))) tensors.push(await open(array));
  }
  return { tensors, metadata: {} };
}

async function openSafetensors(input: Input): Promise<Contents> {
  const header = await input.parse((source) => readSafetensorsHeader(source, input.fail));
  const { [SCHEME_KEY]: scheme, ...metadata } = header.metadata;
  const plain = new Map(header.entries.map((entry) => [entry.name, entry]));
  const quantized = takeQuantized(scheme, plain, input.fail);
  const open = ({ name, dtype, shape, declared, extent }: SchemePart): StoredTensor => {
    const read = packedReader(input, extent, dtype);
    return { name, dtype, shape, declared, byteLength: extent.byteLength, read, fail: failIn(input.fail, name) };
  };
  const tensors = header.entries.flatMap((extent): StoredTensor | [] => {
    const { name, code, shape } = extent;
    const values = quantized.get(name);
    if (values) {
      const { scale, zeroPoint, ...layout } = values.quantization;
      const quantization = { ...layout, scale: open(scale), zeroPoint: zeroPoint && open(zeroPoint) };
      return { ...open(values), quantization };
    }
    if (!plain.has(name)) return [];
    const dtype = dtypeOfCode(code);
    const tensor = open({ name, dtype: dtype ?? 'uint8', shape, declared: { code, shape }, extent });
    return dtype ? tensor : { ...tensor, opaque: code };
  });
  return { tensors, metadata };
}

/** Opens a file, whose format is told from its contents. */
export async function openFile(input: Input, context: Context): Promise<WeightsFile> {
  const format = await input.parse(
    (source) => identify(source) ?? input.fail(`not a .safetensors, .npy or .npz file: it is ${diagnose(source)}`),
  );
  const open = { npy: openNpy, npz: openNpz, safetensors: openSafetensors }[format];
  return { input, format, ...(await open(input, context)) };
}
