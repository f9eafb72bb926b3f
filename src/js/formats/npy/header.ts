import { sizeOf } from '../../runtime/core/stored.js';
import { describe } from '../../runtime/errors.js';
import { decodeText, encodeText } from '../../runtime/text.js';
import { type ByteSource, readHeaderBytes, readUnsigned, unsignedFields } from '../bytes.js';
import type { Fail } from '../failure.js';
import { expectFormat } from '../identify.js';
import { isSizeList } from '../tensors.js';
import { type DTypeHint, type NpyElement, parseDescr } from './descr.js';

const MAX_HEADER_BYTES = 1048576;
/** The magic string, the version and the widest length field. */
const MAX_PREFIX_BYTES = 12;
/** The data of an acceptable file starts within this many bytes. */
export const MAX_NPY_DATA_START = MAX_PREFIX_BYTES + MAX_HEADER_BYTES;

/** How an array is stored. */
export interface NpyLayout extends NpyElement {
  shape: number[];
  fortranOrder: boolean;
}

export interface NpyHeader extends NpyLayout {
  dataStart: number;
  byteLength: number;
}

/** The three fields of the header, which is a Python dict literal. */
function parseFields(text: string, fail: Fail): { descr: string; fortranOrder: boolean; shape: number[] } {
  const literal = text.replace(/[\s\0]+/g, ' ').replaceAll('"', "'");
  if (/'descr' ?: ?\[/.test(literal))
    fail('structured arrays are not supported; save each field as its own array', 'INVALID_FILE', {
      foreignDType: 'structured',
    });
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
  const element = parseDescr(descr, hint, fail);
  const byteLength = sizeOf(shape) * element.width;
  const available = source.size - dataStart;
  if (byteLength > available) {
    fail(
      `the file is truncated: ${element.dtype} ${describe(shape)} needs ${byteLength} bytes of data, but it has ${available}`,
    );
  }
  return { ...element, shape, fortranOrder, dataStart, byteLength };
}

/** The bytes that `numpy.save` puts before a C-order, little-endian array. */
export function formatNpyHeader(descr: string, shape: readonly number[]): Uint8Array {
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  // NumPy leaves room for the first size to grow to 21 digits, then aligns the data to 64 bytes.
  const growth = ' '.repeat(shape.length ? 21 - String(shape[0]).length : 0);
  const dict = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${tuple}), }${growth}`;
  const text = `${dict}${' '.repeat(64 - ((dict.length + 11) % 64))}\n`;
  return Uint8Array.of(0x93, ...encodeText('NUMPY'), 1, 0, ...unsignedFields([2, text.length]), ...encodeText(text));
}
