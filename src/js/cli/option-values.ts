import { InvalidArgumentError } from 'commander';
import { asDType, type DType, type DTypeLike } from '../runtime/dtypes.js';
import { TensorcastError } from '../runtime/errors.js';

/** The short names that model cards use. */
const SHORT_NAMES = new Map([
  ['bf16', 'bfloat16'],
  ['fp16', 'float16'],
  ['f16', 'float16'],
  ['fp32', 'float32'],
  ['f32', 'float32'],
]);

/** A parser for a dtype among `choices`, in any spelling. */
export function dtypeAmong(choices: readonly DType[]): (text: string) => DType {
  return (text) => {
    try {
      const dtype = asDType(
        (SHORT_NAMES.get(text.toLowerCase()) ?? (/^\d+$/.test(text) ? Number(text) : text)) as DTypeLike,
      );
      if (choices.includes(dtype)) return dtype;
    } catch (error) {
      if (!(error instanceof TensorcastError)) throw error;
    }
    throw new InvalidArgumentError(`Choose from ${choices.join(', ')}.`);
  };
}

/** A parser for a whole number from `low` to `high`. */
export function integerIn(low: number, high: number): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (/^-?\d+$/.test(text) && value >= low && value <= high) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${low} to ${high}.`);
  };
}

/** The parser of an option that may be repeated. */
export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** The parser of a number of decibels, or `none`. */
export function decibelsOrNone(text: string): number | 'none' {
  if (text === 'none') return text;
  if (/^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a number of decibels, or none.');
}
