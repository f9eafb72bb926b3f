// One value, as JavaScript, Python, NumPy or a spreadsheet spells it.

export type Scalar = number | bigint | boolean | { re: number; im: number };

const MAGNITUDE = String.raw`(?:(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?|∞|nan)`;
const REAL = new RegExp(`^[+-]?${MAGNITUDE}$`, 'i');
const COMPLEX = new RegExp(`^(?:([+-]?${MAGNITUDE})(?=[+-]))?([+-]?${MAGNITUDE})[ji]$`, 'i');
const INTEGER = /^([+-]?)(\d+(?:_\d+)*|0x[\da-f]+|0b[01]+)(?:n|\.0*)?$/i;
const LONGEST_QUOTE = 30;

export const COMMA_GROUPED = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/;
export const POINT_GROUPED = /^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/;
export const DECIMAL_COMMA = /^[+-]?\d+,\d+(e[+-]?\d+)?$/i;

/** Gives undefined for text that is not a value. */
export function parseScalar(text: string): Scalar | undefined {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  const [, sign, digits] = INTEGER.exec(text) ?? [];
  if (digits !== undefined) {
    const magnitude = BigInt(digits.replaceAll('_', ''));
    // Between these, a number would lose digits that a 64-bit integer keeps.
    const needsBigInt = magnitude > Number.MAX_SAFE_INTEGER && magnitude <= 2n ** 64n;
    const value = needsBigInt ? magnitude : Number(magnitude);
    return sign === '-' ? -value : value;
  }
  if (REAL.test(text)) return parseReal(text);
  const complex = COMPLEX.exec(text);
  return complex ? { re: parseReal(complex[1] ?? '0'), im: parseReal(complex[2]) } : undefined;
}

function parseReal(text: string): number {
  return Number(text.replaceAll('_', '').replace(/inf(inity)?|∞/i, 'Infinity'));
}

export function quote(text: string): string {
  return `“${text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text}”`;
}

/** Like parseScalar, but throws with the cause. `where` reads like " in row 2". */
export function requireScalar(text: string, where = ''): Scalar {
  const value = parseScalar(text);
  if (value !== undefined) return value;
  if (/\.\.\.|…/.test(text)) {
    throw new Error('This printout is abridged: “...” stands for values that are missing. Paste x.tolist() instead.');
  }
  if (/^(null|none|undefined|#?n\/?a)$/i.test(text)) {
    throw new Error(`${quote(text)}${where} marks a missing value. Write nan or a number in its place.`);
  }
  throw new Error(`${quote(text)}${where} is not a number.`);
}
