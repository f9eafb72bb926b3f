// Numbers as text, in the forms of C's printf, and text as numbers.

import type { Value } from '../../graph/dispatch/bind.js';
import { type DType, dtypeInfo } from '../../runtime/dtypes.js';
import { refuse } from '../../runtime/errors.js';
import { encodeText } from '../../runtime/text.js';
import type { TypedArray } from '../../runtime/values/arrays.js';
import { expectDType, type HostArray, hostOp, rejectValue, type Strings } from '../host-op.js';
import * as ops from '../ops.js';
import { inDType, widened } from '../scalars.js';
import { asLatin1, quoteBytes } from './bytes.js';

/** How a number is written as text. */
export interface NumberFormat {
  /** The digits after the point, or with `shortest` the significant ones. It is 6 by default. */
  readonly precision?: number;
  /** With an exponent, as `%e`. */
  readonly scientific?: boolean;
  /** With an exponent only where that is shorter, and no trailing zeros, as `%g`. */
  readonly shortest?: boolean;
  /** The least length. */
  readonly width?: number;
  /** What pads to the width: `' '` by default, or `'0'`. As in printf, `'-'` pads on the right and `'+'` shows the sign. */
  readonly fill?: string;
}

const LONGEST = 4096;

/** `size * 10 ** places`, rounded half to even with no error. JavaScript's own methods round a tie up. */
function scaled(size: number, places: number): bigint {
  let denominator = 10n ** BigInt(Math.max(-places, 0));
  for (; !Number.isInteger(size); size *= 2) denominator *= 2n;
  const numerator = BigInt(size) * 10n ** BigInt(Math.max(places, 0));
  const [whole, twiceRest] = [numerator / denominator, 2n * (numerator % denominator)];
  return twiceRest > denominator || (twiceRest === denominator && whole % 2n === 1n) ? whole + 1n : whole;
}

function withPoint(digits: bigint, places: number): string {
  const text = String(digits).padStart(places + 1, '0');
  return places === 0 ? text : `${text.slice(0, -places)}.${text.slice(-places)}`;
}

function formatSize(size: number, { precision = -1, scientific, shortest }: NumberFormat): string {
  if (!Number.isFinite(size)) return Number.isNaN(size) ? 'nan' : 'inf';
  const digits = precision < 0 ? 6 : precision;
  if (!scientific && !shortest) return withPoint(scaled(size, digits), digits);
  const places = shortest ? Math.max(digits - 1, 0) : digits;
  let exponent = Number(size.toExponential(30).split('e')[1]);
  if (String(scaled(size, places - exponent)).length > places + 1) exponent++;
  const mantissa = scaled(size, places - exponent);
  const trimmed = (text: string): string => (shortest && text.includes('.') ? text.replace(/\.?0*$/, '') : text);
  if (shortest && exponent >= -4 && exponent <= places) return trimmed(withPoint(mantissa, places - exponent));
  return `${trimmed(withPoint(mantissa, places))}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function formatEach([{ shape, data }]: HostArray<TypedArray>[], format: NumberFormat): HostArray[] {
  const { width = -1, fill = '' } = format;
  const isFloat = data instanceof Float32Array || data instanceof Float64Array;
  const text = (value: number | bigint): Uint8Array => {
    const sign = value < 0 || Object.is(value, -0) ? '-' : fill === '+' || fill === ' ' ? fill : '';
    const size = isFloat ? formatSize(Math.abs(value as number), format) : String(value).replace('-', '');
    if (fill === '0' && /\d/.test(size)) return encodeText(sign + size.padStart(width - sign.length, '0'));
    return encodeText(fill === '-' ? (sign + size).padEnd(width) : (sign + size).padStart(width));
  };
  return [{ shape, data: Array.from(data as ArrayLike<number | bigint>, text) }];
}

const formatOp = /* @__PURE__ */ hostOp('asString', formatEach);

/** Numbers in decimal, and bools as words. */
export function asString(x: Value, format: NumberFormat = {}): Value {
  const { precision = -1, scientific, shortest, width = -1, fill = '' } = format;
  const { kind } = x.type.info;
  const reject = (problem: string): never => refuse('INVALID_ARGUMENT', '', problem);
  if (!/^[-+ 0]?$/.test(fill)) reject("fill must be ' ', '0', '+' or '-'");
  if (scientific && shortest) reject('scientific and shortest cannot both be set');
  if (Math.max(precision, width) > LONGEST) reject(`precision and width must be at most ${LONGEST}`);
  if (kind === 'complex') {
    return ops.stringsJoin(['(', asString(ops.real(x), format), ',', asString(ops.imag(x), format), ')']);
  }
  if (kind !== 'float' && (scientific || shortest || precision >= 0))
    reject('only floats take precision, scientific or shortest');
  if (kind === 'bool') return ops.gather(['false', 'true'], inDType(x, 'int32'), 0);
  if (x.dtype === 'string') return width <= 0 ? x : refuse('UNSUPPORTED_OP', '', 'of strings, with a width');
  return formatOp(
    [kind === 'float' ? inDType(widened(x), 'float64') : ops.add(x, 0)],
    [['string', x.shape]],
    format,
  )[0];
}

const INTEGER = /^[\t-\r ]*[+-]?\d+[\t-\r ]*$/;
const FLOAT = /^[\t-\r ]*([+-]?)((?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|0x[\da-f]+|inf(?:inity)?|nan)[\t-\r ]*$/i;

function parseEach([{ shape, data }]: Strings[], dtype: DType): HostArray[] {
  const { kind, min = 0, max = 0 } = dtypeInfo(dtype);
  const reject = (bytes: Uint8Array): never => rejectValue(`${quoteBytes(bytes)} is not ${dtype}`);
  const float = (bytes: Uint8Array): number => {
    const [, sign, size] = FLOAT.exec(asLatin1(bytes)) ?? reject(bytes);
    return (sign === '-' ? -1 : 1) * (/^i/i.test(size) ? Infinity : Number(size));
  };
  const integer = (bytes: Uint8Array): bigint => {
    const text = asLatin1(bytes);
    const value = INTEGER.test(text) ? BigInt(text) : reject(bytes);
    return value >= min && value <= max ? value : reject(bytes);
  };
  return [{ shape, data: kind === 'float' ? Float64Array.from(data, float) : BigInt64Array.from(data, integer) }];
}

const parseOp = /* @__PURE__ */ hostOp('toNumber', parseEach);

export function toNumber(x: Value, dtype: DType): Value {
  if (!/^(float|u?int)(32|64)$/.test(dtype))
    refuse('INVALID_DTYPE', '', `it gives floats and integers of 32 or 64 bits, not ${dtype}`);
  const wide = dtype.startsWith('float') ? 'float64' : 'int64';
  return inDType(parseOp([expectDType('the input', x, 'string')], [[wide, x.shape]], dtype)[0], dtype);
}
