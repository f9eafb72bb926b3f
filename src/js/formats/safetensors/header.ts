import { sizeOf } from '../../runtime/core/stored.js';
import type { DType } from '../../runtime/dtypes.js';
import { describe, quote } from '../../runtime/errors.js';
import { decodeText, encodeText } from '../../runtime/text.js';
import { type ByteSource, concatenate, readHeaderBytes, readUnsigned, unsignedFields } from '../bytes.js';
import { type Fail, failIn } from '../failure.js';
import { expectFormat } from '../identify.js';
import { isRecord, isSizeList } from '../tensors.js';

/** The limit of the safetensors library. */
const MAX_HEADER_BYTES = 100_000_000;
const LENGTH_BYTES = 8;
const METADATA = '__metadata__';

/** Each code's bits and dtype, if it has one. The safetensors library stores tensors in this order, which aligns them. */
const CODES: Readonly<Record<string, readonly [bits: number, dtype?: DType]>> = {
  U64: [64, 'uint64'],
  I64: [64, 'int64'],
  F64: [64, 'float64'],
  C64: [64, 'complex64'],
  F32: [32, 'float32'],
  U32: [32, 'uint32'],
  I32: [32, 'int32'],
  BF16: [16, 'bfloat16'],
  F16: [16, 'float16'],
  U16: [16, 'uint16'],
  I16: [16, 'int16'],
  F8_E5M2FNUZ: [8, 'float8_e5m2fnuz'],
  F8_E4M3FNUZ: [8, 'float8_e4m3fnuz'],
  F8_E8M0: [8],
  F8_E4M3: [8, 'float8_e4m3fn'],
  F8_E5M2: [8, 'float8_e5m2'],
  I8: [8, 'int8'],
  U8: [8, 'uint8'],
  F6_E3M2: [6],
  F6_E2M3: [6],
  F4: [4, 'float4_e2m1fn'],
  BOOL: [8, 'bool'],
};

/** A tensor as the header declares it. */
export interface Declaration {
  name: string;
  code: string;
  shape: readonly number[];
}

/** Where a tensor's bytes are, from the start of the file. */
export interface Extent {
  start: number;
  byteLength: number;
}

export type SafetensorsEntry = Declaration & Extent;

export function dtypeOfCode(code: string): DType | undefined {
  return CODES[code][1];
}

export function codeOfDType(dtype: DType): string | undefined {
  return Object.keys(CODES).find((code) => dtypeOfCode(code) === dtype);
}

/** A fraction if the values do not fill their last byte, which the format forbids. */
function byteLengthOf(code: string, shape: readonly number[]): number {
  return (sizeOf(shape) * CODES[code][0]) / 8;
}

function parseEntry(name: string, value: unknown, dataStart: number, fail: Fail): SafetensorsEntry {
  const { dtype: code, shape, data_offsets: offsets } = isRecord(value) ? value : ({} as Record<string, unknown>);
  if (typeof code !== 'string' || !Object.hasOwn(CODES, code)) return fail(`its dtype ${describe(code)} is unknown`);
  if (!isSizeList(shape)) return fail(`its shape ${describe(shape)} is not a list of sizes`);
  if (!isSizeList(offsets) || offsets.length !== 2) return fail(`its data_offsets ${describe(offsets)} are damaged`);
  const byteLength = offsets[1] - offsets[0];
  const needed = byteLengthOf(code, shape);
  if (needed !== byteLength)
    fail(`${code} ${describe(shape)} needs ${needed} bytes, but its data_offsets span ${byteLength}`);
  return { name, code, shape, start: dataStart + offsets[0], byteLength };
}

function parseMetadata(value: unknown, fail: Fail): Record<string, string> {
  if (!isRecord(value) || Object.values(value).some((item) => typeof item !== 'string')) {
    fail(`the header is damaged: ${METADATA} must map names to strings`);
  }
  return value as Record<string, string>;
}

function parseJson(bytes: Uint8Array, fail: Fail): Record<string, unknown> {
  try {
    return JSON.parse(decodeText(bytes, true));
  } catch (error) {
    return fail(`the header is damaged: it is not JSON in UTF-8 (${(error as Error).message})`);
  }
}

/** Parses the header, and checks that its tensors, which come in file order, exactly fill the rest of the file. */
export function readSafetensorsHeader(
  source: ByteSource,
  fail: Fail,
): { entries: SafetensorsEntry[]; metadata: Record<string, string> } {
  expectFormat(source, 'safetensors', fail);
  const length = readUnsigned(source.read(0, LENGTH_BYTES), 0, LENGTH_BYTES);
  const dataStart = LENGTH_BYTES + length;

  const header = parseJson(readHeaderBytes(source, LENGTH_BYTES, length, MAX_HEADER_BYTES, fail), fail);
  const entries = Object.keys(header)
    .filter((name) => name !== METADATA)
    .map((name) => parseEntry(name, header[name], dataStart, failIn(fail, name)))
    .sort((a, b) => a.start - b.start || a.byteLength - b.byteLength);
  let end = dataStart;
  for (const { name, start, byteLength } of entries) {
    if (start !== end)
      fail(`the header is damaged: ${quote(name)} ${start < end ? 'overlaps another tensor' : 'follows a gap'}`);
    end += byteLength;
  }
  if (end !== source.size) {
    fail(
      `the file is ${end > source.size ? 'truncated' : 'damaged'}: its header describes ${end} bytes, but it has ${source.size}`,
    );
  }
  return { entries, metadata: parseMetadata(header[METADATA] ?? {}, fail) };
}

/** Declares a tensor of a dtype that the format has. */
export function declareTensor(name: string, dtype: DType, shape: readonly number[], fail: Fail): Declaration {
  const failHere = failIn(fail, name);
  const code = codeOfDType(dtype);
  if (!code) return failHere(`safetensors has no ${dtype}; choose another dtype, or an .npz file`, 'INVALID_DTYPE');
  if (byteLengthOf(code, shape) % 1) {
    failHere(`safetensors packs ${dtype} in pairs, and ${describe(shape)} has an odd count`, 'INVALID_SHAPE');
  }
  return { name, code, shape };
}

/** By code point, which is the order of UTF-8 bytes; `<` compares UTF-16 units. */
function compareNames(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

/** Lays out a file as the safetensors library does. `extents` are in the order of `tensors`, which does not affect the file. */
export function layOutSafetensors(
  tensors: readonly Declaration[],
  metadata: readonly (readonly [string, string])[],
  fail: Fail,
): { header: Uint8Array; extents: Extent[]; size: number } {
  const codes = Object.keys(CODES);
  const entries = tensors.map((tensor) => ({
    ...tensor,
    start: 0,
    byteLength: byteLengthOf(tensor.code, tensor.shape),
  }));
  const member = (name: string, json: string) => `${JSON.stringify(name)}:${json}`;
  const notes = [...metadata]
    .sort(([a], [b]) => compareNames(a, b))
    .map(([key, text]) => member(key, JSON.stringify(text)));
  const members = notes.length ? [member(METADATA, `{${notes}}`)] : [];
  let end = 0;
  for (const entry of [...entries].sort(
    (a, b) => codes.indexOf(a.code) - codes.indexOf(b.code) || compareNames(a.name, b.name),
  )) {
    if (entry.name === METADATA)
      fail(`safetensors reserves the name ${METADATA}; rename that tensor`, 'INVALID_ARGUMENT');
    entry.start = end;
    end += entry.byteLength;
    members.push(
      member(entry.name, JSON.stringify({ dtype: entry.code, shape: entry.shape, data_offsets: [entry.start, end] })),
    );
  }

  const json = encodeText(`{${members}}`);
  const padding = encodeText(' '.repeat(-json.length & 7));
  const length = json.length + padding.length;
  if (length > MAX_HEADER_BYTES)
    fail(`the header needs ${length} bytes; the limit is ${MAX_HEADER_BYTES}`, 'LIMIT_EXCEEDED');
  const header = concatenate([unsignedFields([LENGTH_BYTES, length]), json, padding], fail);
  const extents = entries.map(({ start, byteLength }) => ({ start: header.length + start, byteLength }));
  return { header, extents, size: header.length + end };
}
