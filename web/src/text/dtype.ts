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
export function namedDType({ dtype, call = '' }: Printout): string | undefined {
  if (dtype === undefined) return undefined;
  const name = dtype.slice(dtype.lastIndexOf('.') + 1);
  if (name === 'float' || name === 'int') return name + (/^(torch|tf)\./.test(dtype) || /^tf\./.test(call) ? 32 : 64);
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
  return /^(torch\.)?tensor$/.test(call) ? 'PyTorch' : 'plain';
}

/** A wider dtype, if the usual one cannot hold the values. */
function widened(dtype: string, scalars: Scalar[]): string {
  const numbers = scalars.filter((value) => typeof value === 'number' || typeof value === 'bigint');
  if (dtype.startsWith('int')) {
    if (numbers.some((value) => value >= 2n ** 63n)) return 'uint64';
    return numbers.some((value) => value >= 2 ** 31 || value < -(2 ** 31)) ? 'int64' : dtype;
  }
  const isLost = (value: number) =>
    Number.isFinite(value) && value !== 0 && [0, Infinity].includes(Math.abs(Math.fround(value)));
  return dtype === 'float32' && numbers.map(Number).some(isLost) ? 'float64' : dtype;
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
  const dtype = widened(usual, scalars);
  const sort = { bool: 'true and false', int: 'whole numbers', float: 'decimals', complex: 'complex numbers' }[kind];
  const origin = library === 'plain' ? 'the' : `${library}’s`;
  const reason = dtype === usual ? `${origin} default for ${sort}` : `since ${usual} cannot hold these values`;
  return { dtype, reason, bare: printout.call === undefined, kind };
}
