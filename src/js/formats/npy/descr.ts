// NumPy's descriptions of a dtype, as they appear in .npy headers.
import { type DType, dtypeInfo, numericDTypes } from '../../runtime/dtypes.js';
import { describe } from '../../runtime/errors.js';
import type { Fail } from '../failure.js';
import { PICKLE_ADVICE } from '../identify.js';

/** What `numpy.save` writes without its byte order, then the other spellings that `numpy.load` takes on 64-bit Linux. */
const SPELLINGS: Readonly<Partial<Record<DType, string>>> = {
  bool: 'b1 ? bool_',
  int8: 'i1 b byte',
  uint8: 'u1 B ubyte',
  int16: 'i2 h short',
  uint16: 'u2 H ushort',
  int32: 'i4 i intc',
  uint32: 'u4 I uintc',
  int64: 'i8 l q n p int int_ intp long longlong',
  uint64: 'u8 L Q N P uint uintp ulong ulonglong',
  float16: 'f2 e half',
  float32: 'f4 f single',
  float64: 'f8 d double float',
  complex64: 'c8 F csingle',
  complex128: 'c16 D cdouble complex',
};

/** The dtype that the caller named. If `strict`, it must agree even with a file that names its own. */
export interface DTypeHint {
  dtype?: DType;
  strict?: boolean;
  /** Words the advice to name a dtype, where that is not done with the `dtype` option. */
  advice?(likely: DType): string;
}

/** What a descr says of each element. */
export interface NpyElement {
  dtype: DType;
  /** In bytes. */
  width: number;
  bigEndian: boolean;
  /** Whether strings are UTF-32, not bytes. */
  unicode?: boolean;
}

/** A `q` type is stored as its plain integer, and a type that NumPy lacks as raw bytes. */
function typeString(dtype: DType): string {
  return SPELLINGS[dtype.replace(/^q/, '') as DType]?.split(' ')[0] ?? `V${dtypeInfo(dtype).bytes}`;
}

export function isLostByNumPy(dtype: DType): boolean {
  return dtype !== 'string' && typeString(dtype).startsWith('V');
}

export function formatDescr(dtype: DType): string {
  const code = typeString(dtype);
  return `${/^[biu]1$/.test(code) ? '|' : '<'}${code}`;
}

function unsupportedKind(code: string): string {
  if (/^(O|object)/.test(code)) return `Python objects in a pickle, ${PICKLE_ADVICE}`;
  if (/^(M|datetime)/.test(code)) return 'dates';
  return /^(m|timedelta)/.test(code) ? 'durations' : 'no known number type';
}

function anonymousDType(descr: string, code: string, { dtype, advice }: DTypeHint, fail: Fail): DType {
  const width = Number(code[1]);
  if (dtype && dtypeInfo(dtype).bytes === width) return dtype;
  const likely = width === 2 ? 'bfloat16' : code === 'f1' ? 'float8_e5m2' : 'float8_e4m3fn';
  return fail(
    `NumPy saved ${width}-byte values as '${descr}', without their type${dtype ? `, and ${dtype} has another width` : ''}; ` +
      `name it with ${advice?.(likely) ?? `the dtype option, such as { dtype: '${likely}' }`}`,
    'INVALID_DTYPE',
  );
}

export function parseDescr(descr: string, hint: DTypeHint, fail: Fail): NpyElement {
  const code = descr.replace(/^[<>|=]/, '');
  const bigEndian = descr[0] === '>';
  const numeric = (dtype: DType) => ({ dtype, width: dtypeInfo(dtype).bytes, bigEndian });
  if (/^(V[12]|f1)$/.test(code)) return numeric(anonymousDType(descr, code, hint, fail));

  const text = code.match(/^([USa])(\d{1,9})$/);
  const named = text
    ? 'string'
    : numericDTypes.find((dtype) => dtype === code || SPELLINGS[dtype]?.split(' ').includes(code));
  if (!named)
    return fail(`the dtype ${describe(descr)} is not supported: it holds ${unsupportedKind(code)}`, 'INVALID_FILE', {
      foreignDType: String(descr),
    });
  const wanted = (hint.strict && hint.dtype) || named;
  if (wanted !== named && wanted !== `q${named}`) {
    fail(`the file holds ${named}, not ${wanted}; drop the dtype option, then cast or bitcast`, 'INVALID_DTYPE');
  }
  if (!text) return numeric(wanted);
  const unicode = text[1] === 'U';
  return { dtype: 'string', width: Number(text[2]) * (unicode ? 4 : 1), bigEndian, unicode };
}
