import { concatenate } from '../../../formats/bytes.js';
import { crc32 } from '../../../formats/crc32.js';
import { type Fail, failFor } from '../../../formats/failure.js';
import type { Format } from '../../../formats/identify.js';
import { formatDescr } from '../../../formats/npy/descr.js';
import { formatNpyHeader } from '../../../formats/npy/header.js';
import { declareTensor, dtypeOfCode, type Extent, layOutSafetensors } from '../../../formats/safetensors/header.js';
import { formatScheme, type TensorSpec } from '../../../formats/safetensors/quantized-layout.js';
import { STORED, type ZipMember } from '../../../formats/zip/format.js';
import { formatZipDirectory, formatZipHeader } from '../../../formats/zip/writer.js';
import { sizeOf } from '../../../runtime/core/stored.js';
import { dtypeInfo } from '../../../runtime/dtypes.js';
import { quote } from '../../../runtime/errors.js';
import { readAhead } from '../background.js';
import { partsOf } from '../input/stored-tensor.js';
import { ranges } from '../pieces.js';
import type { OutputTensor } from '../steps/step.js';
import type { WritableFile } from './writable-file.js';

const CHECKSUM_STEP = 4_194_304;

/** Where everything goes in an output file, settled before any value is computed. */
export interface OutputLayout {
  extents: Map<string, Extent>;
  /** Whether 4-bit values go two to a byte. */
  packsNibbles?: boolean;
  /** Writes all but the values, once these are in place. Gives the file's size. */
  finish(file: WritableFile): Promise<number>;
}

/** The format that a name's ending gives, if it gives one. */
export function formatOfName(name: string): Format | undefined {
  return name.toLowerCase().match(/\.(safetensors|npy|npz)$/)?.[1] as Format | undefined;
}

export function outputFormat(name: string): Format {
  const problem = "the output's name gives its format, so end it with .safetensors, .npy or .npz";
  return formatOfName(name) ?? failFor(name)(problem, 'INVALID_ARGUMENT');
}

function headerWriter(header: Uint8Array, size: number): OutputLayout['finish'] {
  return (file) => file.write(header, 0).then(() => size);
}

function safetensorsLayout(tensors: OutputTensor[], metadata: Record<string, string>, fail: Fail): OutputLayout {
  const declarations = tensors
    .flatMap(partsOf<TensorSpec>)
    .map(({ name, dtype, shape, declared }) =>
      declared ? { name, ...declared } : declareTensor(name, dtype, shape, fail),
    );
  const notes = [...Object.entries(metadata), ...formatScheme(tensors)];
  const { header, extents, size } = layOutSafetensors(declarations, notes, fail);
  return {
    extents: new Map(declarations.map(({ name }, i) => [name, extents[i]])),
    packsNibbles: true,
    finish: headerWriter(header, size),
  };
}

function npyArray({ name, dtype, shape, declared, quantization, member, byteLength = 0 }: OutputTensor, fail: Fail) {
  if (member !== undefined) return { header: new Uint8Array(0), byteLength };
  if (quantization || (declared && !dtypeOfCode(declared.code))) {
    fail(`${quote(name)} is ${quantization ? 'quantized' : declared?.code}, so the output must be a .safetensors file`);
  }
  return { header: formatNpyHeader(formatDescr(dtype), shape), byteLength: sizeOf(shape) * dtypeInfo(dtype).bytes };
}

function npyLayout(tensors: OutputTensor[], fail: Fail): OutputLayout {
  if (tensors.length !== 1) fail(`an .npy file holds one tensor, not ${tensors.length}; write .safetensors or .npz`);
  const { header, byteLength } = npyArray(tensors[0], fail);
  return {
    extents: new Map([[tensors[0].name, { start: header.length, byteLength }]]),
    finish: headerWriter(header, header.length + byteLength),
  };
}

function npzLayout(tensors: OutputTensor[], fail: Fail): OutputLayout {
  let end = 0;
  const arrays = tensors.map((tensor) => {
    const { header, byteLength } = npyArray(tensor, fail);
    const size = header.length + byteLength;
    const name = tensor.member ?? `${tensor.name}.npy`;
    const member: ZipMember = { name, method: STORED, crc: 0, size, storedSize: size, headerStart: end };
    end += formatZipHeader(member, fail).length + size;
    return { name: tensor.name, header, member, extent: { start: end - byteLength, byteLength } };
  });
  async function finish(file: WritableFile): Promise<number> {
    for (const { header, member, extent } of arrays) {
      member.crc = crc32(header);
      const steps = ranges(extent.start, extent.start + extent.byteLength, CHECKSUM_STEP);
      for await (const [, bytes] of readAhead(steps, ({ start, count }) => file.read(start, count))) {
        member.crc = crc32(bytes, member.crc);
      }
      await file.write(concatenate([formatZipHeader(member, fail), header], fail), member.headerStart);
    }
    const directory = formatZipDirectory(
      arrays.map(({ member }) => member),
      end,
      fail,
    );
    await file.write(directory, end);
    return end + directory.length;
  }
  return { extents: new Map(arrays.map(({ name, extent }) => [name, extent])), finish };
}

export function layOutOutput(name: string, tensors: OutputTensor[], metadata: Record<string, string>): OutputLayout {
  const format = outputFormat(name);
  const fail = failFor(name);
  if (format === 'safetensors') return safetensorsLayout(tensors, metadata, fail);
  return format === 'npy' ? npyLayout(tensors, fail) : npzLayout(tensors, fail);
}
