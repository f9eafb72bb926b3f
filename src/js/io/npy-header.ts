import { type DType, dtypeInfo } from '../dtypes.js';
import { describe } from '../errors.js';
import { sizeOf } from '../runtime/stored.js';
import { type ByteSource, decodeText, encodeText, readHeaderBytes, readUnsigned, unsignedFields } from './bytes.js';
import type { Fail } from './failure.js';
import { expectFormat, PICKLE_ADVICE } from './identify.js';
import { isSizeList } from './tensors.js';

const MAX_HEADER_BYTES = 1048576;
/** The magic string, the version and the widest length field. */
const MAX_PREFIX_BYTES = 12;
/** The data of an acceptable file starts within this many bytes. */
export const MAX_NPY_DATA_START = MAX_PREFIX_BYTES + MAX_HEADER_BYTES;

/** NumPy's type strings, without their byte order. */
const DTYPES: Readonly<Record<string, DType>> = {
  b1: 'bool',
  i1: 'int8',
  u1: 'uint8',
  i2: 'int16',
  u2: 'uint16',
  i4: 'int32',
  u4: 'uint32',
  i8: 'int64',
  u8: 'uint64',
  f2: 'float16',
  f4: 'float32',
  f8: 'float64',
  c8: 'complex64',
  c16: 'complex128',
};

const UNSUPPORTED_KINDS: Readonly<Record<string, string>> = {
  O: `Python objects in a pickle, ${PICKLE_ADVICE}`,
  U: 'strings',
  S: 'strings',
  M: 'dates',
  m: 'durations',
};

/** How an array is stored. */
export interface NpyLayout {
  dtype: DType;
  shape: number[];
  fortranOrder: boolean;
  bigEndian: boolean;
}

export interface NpyHeader extends NpyLayout {
  dataStart: number;
  byteLength: number;
}

/** The dtype that the caller named. If `strict`, it must agree even with a file that names its own. */
export interface DTypeHint {
  dtype?: DType;
  strict?: boolean;
}

/** A `q` type is stored as its plain integer, and a type that NumPy lacks as raw bytes. */
function typeString(dtype: DType): string {
  const plain = dtype.replace(/^q/, '');
  return Object.keys(DTYPES).find((code) => DTYPES[code] === plain) ?? `V${dtypeInfo(dtype).bytes}`;
}

export function isLostByNumPy(dtype: DType): boolean {
  return typeString(dtype).startsWith('V');
}

function resolveDType(descr: string, { dtype, strict }: DTypeHint, fail: Fail): DType {
  const code = descr.replace(/^[<>|=]/, '');
  if (Object.hasOwn(DTYPES, code)) {
    if (!dtype || !strict) return DTYPES[code];
    if (typeString(dtype) === code) return dtype;
    return fail(
      `the file holds ${DTYPES[code]}, not ${dtype}; drop the dtype option, then cast or bitcast`,
      'INVALID_DTYPE',
    );
  }
  if (!/^(V[12]|f1)$/.test(code)) {
    return fail(
      `the dtype ${describe(descr)} is not supported: it holds ${UNSUPPORTED_KINDS[code[0]] ?? 'no known number type'}`,
    );
  }
  const width = Number(code[1]);
  if (dtype && dtypeInfo(dtype).bytes === width) return dtype;
  const likely = width === 2 ? 'bfloat16' : code === 'f1' ? 'float8_e5m2' : 'float8_e4m3fn';
  return fail(
    `NumPy saved ${width}-byte values as '${descr}', without their type${dtype ? `, and ${dtype} has another width` : ''}; ` +
      `name it with the dtype option, such as { dtype: '${likely}' }, or --input-dtype ${likely} on the command line`,
    'INVALID_DTYPE',
  );
}

/** The three fields of the header, which is a Python dict literal. */
function parseFields(text: string, fail: Fail): { descr: string; fortranOrder: boolean; shape: number[] } {
  const literal = text.replace(/[\s\0]+/g, ' ').replaceAll('"', "'");
  if (/'descr' ?: ?\[/.test(literal)) fail('structured arrays are not supported; save each field as its own array');
  const fields = new Map<string, string>();
  const rest = literal.replace(/u?'(\w+)' ?: ?u?('[^']*'|True|False|\([^()]*\))/g, (_, key, value) => {
    fields.set(key, value);
    return '';
  });
  const descr = fields.get('descr')?.match(/^'(.*)'$/)?.[1];
  const order = fields.get('fortran_order');
  const sizes = fields.get('shape')?.match(/^\((.*)\)$/)?.[1];
  // Python 2 wrote long integers as 2L.
  const shape = sizes
    ?.split(',')
    .filter((size, i, all) => size.trim() || i < all.length - 1)
    .map((size) => Number(size.match(/^ ?(\d+)L? ?$/)?.[1]));
  if (!/^ ?\{[ ,]*\} ?$/.test(rest) || !descr || (order !== 'True' && order !== 'False') || !isSizeList(shape)) {
    return fail(`the .npy header is damaged: ${JSON.stringify(literal.slice(0, 120))}`);
  }
  return { descr, fortranOrder: order === 'True', shape };
}

/** Parses the header, and checks that the file is long enough for the array it describes. */
export function readNpyHeader(source: ByteSource, hint: DTypeHint, fail: Fail): NpyHeader {
  expectFormat(source, 'npy', fail);
  const prefix = source.read(0, MAX_PREFIX_BYTES);
  if (prefix.length < MAX_PREFIX_BYTES) fail(`the file is truncated: it has only ${source.size} bytes`);
  const version = prefix[6];
  if (version < 1 || version > 3) fail(`the .npy version is ${version}.${prefix[7]}; only 1.0, 2.0 and 3.0 exist`);
  const textStart = version === 1 ? 10 : 12;
  const length = readUnsigned(prefix, 8, textStart - 8);
  const dataStart = textStart + length;
  const text = decodeText(readHeaderBytes(source, textStart, length, MAX_HEADER_BYTES, fail));

  const { descr, fortranOrder, shape } = parseFields(text, fail);
  const dtype = resolveDType(descr, hint, fail);
  const byteLength = sizeOf(shape) * dtypeInfo(dtype).bytes;
  const available = source.size - dataStart;
  if (byteLength > available) {
    fail(
      `the file is truncated: ${dtype} ${describe(shape)} needs ${byteLength} bytes of data, but it has ${available}`,
    );
  }
  return { dtype, shape, fortranOrder, bigEndian: descr[0] === '>', dataStart, byteLength };
}

/** The bytes that `numpy.save` puts before a C-order, little-endian array. */
export function formatNpyHeader(dtype: DType, shape: readonly number[]): Uint8Array {
  const code = typeString(dtype);
  const order = /^[biu]1$/.test(code) ? '|' : '<';
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  // NumPy leaves room for the first size to grow to 21 digits, then aligns the data to 64 bytes.
  const growth = ' '.repeat(shape.length ? 21 - String(shape[0]).length : 0);
  const dict = `{'descr': '${order}${code}', 'fortran_order': False, 'shape': (${tuple}), }${growth}`;
  const text = `${dict}${' '.repeat(64 - ((dict.length + 11) % 64))}\n`;
  return Uint8Array.of(0x93, ...encodeText('NUMPY'), 1, 0, ...unsignedFields([2, text.length]), ...encodeText(text));
}
