// The dtype that a text's values had where they were copied from.
import type { Nested } from './list.js';
import type { Printout } from './printout.js';
import type { Scalar } from './scalar.js';

type Kind = 'bool' | 'int' | 'float' | 'complex';

const ALIASES: Record<string, string> = {
  long: 'int64',
  longlong: 'int64',
  int_: 'int64',
  intc: 'int32',
  short: 'int16',
  byte: 'int8',
  ubyte: 'uint8',
  half: 'float16',
  single: 'float32',
  double: 'float64',
  float_: 'float64',
  cfloat: 'complex64',
  csingle: 'complex64',
  cdouble: 'complex128',
  complex: 'complex128',
  bool_: 'bool',
};
const TYPE_LETTERS: Record<string, string> = { i: 'int', u: 'uint', f: 'float', c: 'complex' };

const DEFAULTS: Record<string, Record<Kind, string>> = {
  NumPy: { bool: 'bool', int: 'int64', float: 'float64', complex: 'complex128' },
  PyTorch: { bool: 'bool', int: 'int64', float: 'float32', complex: 'complex64' },
  plain: { bool: 'bool', int: 'int32', float: 'float32', complex: 'complex64' },
};

/** The usual name of a dtype. `float` and `int` are 32 bits wide in PyTorch and TensorFlow, and 64 in Python. */
export function namedDType({ dtype, call = '' }: Pick<Printout, 'dtype' | 'call'>): string | undefined {
  if (dtype === undefined) return undefined;
  const name = dtype.slice(dtype.lastIndexOf('.') + 1);
  if (name === 'float' || name === 'int') return name + (/^(torch|tf)\./.test(dtype) || /^tf\./.test(call) ? 32 : 64);
  if (dtype === 'torch.byte' || dtype === 'torch.char') return name === 'byte' ? 'uint8' : 'int8';
  const [, letter, bytes] = /^([iufc])(\d+)$/.exec(name) ?? [];
  if (letter) return TYPE_LETTERS[letter] + 8 * Number(bytes);
  return Object.hasOwn(ALIASES, name) ? ALIASES[name] : name;
}

export const scalarsOf = (values: Nested): Scalar[] => (Array.isArray(values) ? values.flatMap(scalarsOf) : [values]);

/** The text tells 2.0 from 2, though a JavaScript number cannot. */
function kindOf(scalars: Scalar[], text: string): Kind {
  if (scalars.some((value) => typeof value === 'object')) return 'complex';
  if (scalars.length > 0 && scalars.every((value) => typeof value === 'boolean')) return 'bool';
  const isWhole = (value: Scalar) => typeof value !== 'number' || Number.isSafeInteger(value);
  const looksFloat = /\d\.|\.\d|\de[+-]?\d/i.test(text.replace(/0x[\da-f]+/gi, ''));
  return scalars.length > 0 && scalars.every(isWhole) && !looksFloat ? 'int' : 'float';
}

function libraryOf(call = ''): string {
  if (/^((np|numpy)\.)?(array|asarray|matrix)$/.test(call)) return 'NumPy';
  return /^(torch\.)?(as_)?tensor$/.test(call) ? 'PyTorch' : 'plain';
}

/** Whether float32 gives back the digits that were written, and a whole number exactly. */
function fitsFloat32(value: number): boolean {
  if (!Number.isFinite(value) || Number.isSafeInteger(value)) return Object.is(Math.fround(value), value);
  const digits = value.toExponential().replace(/e.*|\D/g, '').length;
  return Number(Math.fround(value).toPrecision(digits)) === value;
}

const leavesRange = (value: number): boolean =>
  Number.isFinite(value) && value !== 0 && [0, Infinity].includes(Math.abs(Math.fround(value)));

/** A wider dtype, if the usual one cannot hold the values. A library's float32 has rounded its digits already. */
function widened(dtype: string, scalars: Scalar[], keepsDigits: boolean): string {
  const numbers = scalars.flatMap((value) =>
    typeof value === 'boolean' ? [] : typeof value === 'object' ? [value.re, value.im] : [value],
  );
  if (dtype.startsWith('int')) {
    if (numbers.some((value) => value >= 2n ** 63n)) return 'uint64';
    return numbers.some((value) => value >= 2 ** 31 || value < -(2 ** 31)) ? 'int64' : dtype;
  }
  const isLost = numbers.map(Number).some((value) => leavesRange(value) || (keepsDigits && !fitsFloat32(value)));
  return (isLost && { float32: 'float64', complex64: 'complex128' }[dtype]) || dtype;
}

export interface DTypeChoice {
  dtype: string;
  /** Why, to follow "Read as DTYPE, ". */
  reason: string;
  /** Whether the text is bare numbers, which may take the dtype of a tensor beside them. */
  bare: boolean;
  kind: Kind;
}

export function chooseDType(printout: Printout, values: Nested): DTypeChoice {
  const scalars = scalarsOf(values);
  const kind = kindOf(scalars, printout.text);
  const named = namedDType(printout);
  if (named) return { dtype: named, reason: 'as the text says', bare: false, kind };
  const library = libraryOf(printout.call);
  const usual = DEFAULTS[library][kind];
  const dtype = widened(usual, scalars, library === 'plain');
  const sort = { bool: 'true and false', int: 'whole numbers', float: 'decimals', complex: 'complex numbers' }[kind];
  const origin = library === 'plain' ? 'the' : `${library}’s`;
  const reason = dtype === usual ? `${origin} default for ${sort}` : `since ${usual} cannot hold these values`;
  return { dtype, reason, bare: printout.call === undefined, kind };
}

/** What the text's own casts leave, as far as the dtype that is finally made would not do the same. */
export function afterCasts(
  { casts = [], call }: Printout,
  given: Nested,
  made: DTypeChoice,
): { values: Nested; choice: DTypeChoice } {
  if (casts.length === 0) return { values: given, choice: made };
  const dtypes = [made.dtype, ...casts.map((dtype) => namedDType({ dtype, call }) as string)];
  const lossy = dtypes.slice(0, -1).find((dtype) => /float(16|8|4)/.test(dtype));
  if (lossy) throw new Error(`The text goes through ${lossy}, which rounds its values. Paste its result instead.`);
  const through = (value: Scalar, dtype: string): Scalar => {
    if (typeof value !== 'number') return value;
    return dtype === 'bool' ? value !== 0 : dtype.includes('int') ? Math.trunc(value) + 0 : value;
  };
  const widensFloat32 = dtypes.includes('float32') && dtypes.at(-1) === 'float64';
  const cast = (values: Nested): Nested => {
    if (Array.isArray(values)) return values.map(cast);
    return dtypes.reduce(through, widensFloat32 && typeof values === 'number' ? Math.fround(values) : values);
  };
  const values = cast(given);
  const kind = kindOf(scalarsOf(values), dtypes.at(-1)?.includes('float') ? '1.' : '');
  return { values, choice: { dtype: dtypes.at(-1) as string, reason: 'as the text says', bare: false, kind } };
}
