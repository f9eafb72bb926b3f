import { extname } from 'node:path';
import { dtypeInfo } from '../dtypes.js';
import { crc32 } from '../io/crc32.js';
import { type Fail, failFor, quote } from '../io/failure.js';
import type { Format } from '../io/identify.js';
import { formatNpyHeader } from '../io/npy-header.js';
import { declareTensor, dtypeOfCode, type Extent, layOutSafetensors } from '../io/safetensors-header.js';
import { STORED, type ZipMember } from '../io/zip-format.js';
import { formatZipDirectory, formatZipHeader } from '../io/zip-writer.js';
import { sizeOf } from '../runtime/stored.js';
import { readAhead } from './background.js';
import type { OutputFile } from './output-file.js';
import { ranges } from './pieces.js';
import { reject } from './refusal.js';
import { formatScheme, type PlannedTensor } from './scheme.js';
import { partsOf, type TensorSpec } from './stored-tensor.js';

const CHECKSUM_STEP = 2 ** 22;

/** Where everything goes in an output file, settled before any value is computed. */
export interface OutputLayout {
  extents: Map<string, Extent>;
  /** Writes all but the values, once these are in place. */
  finish(file: OutputFile): Promise<void>;
}

export function outputFormat(path: string): Format {
  const format = extname(path).slice(1).toLowerCase();
  if (format === 'safetensors' || format === 'npy' || format === 'npz') return format;
  return reject(`${path}: the output's name gives its format, so end it with .safetensors, .npy or .npz`);
}

function safetensorsLayout(tensors: PlannedTensor[], metadata: Record<string, string>, fail: Fail): OutputLayout {
  const declarations = tensors
    .flatMap(partsOf<TensorSpec>)
    .map(({ name, dtype, shape, declared }) =>
      declared ? { name, ...declared } : declareTensor(name, dtype, shape, fail),
    );
  const { header, extents } = layOutSafetensors(
    declarations,
    [...Object.entries(metadata), ...formatScheme(tensors)],
    fail,
  );
  return {
    extents: new Map(declarations.map(({ name }, i) => [name, extents[i]])),
    finish: (file) => file.write(header, 0),
  };
}

function npyArray({ name, dtype, shape, declared, quantization }: PlannedTensor, fail: Fail) {
  if (quantization || (declared && !dtypeOfCode(declared.code))) {
    fail(`${quote(name)} is ${quantization ? 'quantized' : declared?.code}, so the output must be a .safetensors file`);
  }
  return { header: formatNpyHeader(dtype, shape), byteLength: sizeOf(shape) * dtypeInfo(dtype).bytes };
}

function npyLayout(tensors: PlannedTensor[], fail: Fail): OutputLayout {
  if (tensors.length !== 1) fail(`an .npy file holds one tensor, not ${tensors.length}; write .safetensors or .npz`);
  const { header, byteLength } = npyArray(tensors[0], fail);
  return {
    extents: new Map([[tensors[0].name, { start: header.length, byteLength }]]),
    finish: (file) => file.write(header, 0),
  };
}

function npzLayout(tensors: PlannedTensor[], fail: Fail): OutputLayout {
  let end = 0;
  const arrays = tensors.map((tensor) => {
    const { header, byteLength } = npyArray(tensor, fail);
    const size = header.length + byteLength;
    const member: ZipMember = {
      name: `${tensor.name}.npy`,
      method: STORED,
      crc: 0,
      size,
      storedSize: size,
      headerStart: end,
    };
    end += formatZipHeader(member, fail).length + size;
    return { name: tensor.name, header, member, extent: { start: end - byteLength, byteLength } };
  });
  async function finish(file: OutputFile): Promise<void> {
    const written = await file.reread();
    for (const { header, member, extent } of arrays) {
      member.crc = crc32(header);
      const steps = ranges(extent.start, extent.start + extent.byteLength, CHECKSUM_STEP);
      for await (const [, bytes] of readAhead(steps, ({ start, count }) => written.load(start, count))) {
        member.crc = crc32(bytes, member.crc);
      }
      await file.write(Buffer.concat([formatZipHeader(member, fail), header]), member.headerStart);
    }
    const members = arrays.map(({ member }) => member);
    await file.write(formatZipDirectory(members, end, fail), end);
  }
  return { extents: new Map(arrays.map(({ name, extent }) => [name, extent])), finish };
}

export function layOutOutput(path: string, tensors: PlannedTensor[], metadata: Record<string, string>): OutputLayout {
  const format = outputFormat(path);
  const fail = failFor(path);
  if (format === 'safetensors') return safetensorsLayout(tensors, metadata, fail);
  return format === 'npy' ? npyLayout(tensors, fail) : npzLayout(tensors, fail);
}
