// Matches a call's arguments to a function's parameters, so that none is ever dropped.
import { describe, type ErrorCode, refuse, tagOf } from './errors.js';
import { isComplex, Literal, Typed } from './values/literal.js';

/**
 * Written as `'x indices; axis batchDims; validateIndices'`: the required parameters, the optional ones that may also
 * be given by position, and those that must be named, because Python and TensorFlow.js order them differently.
 * `name` is always an option, and without the third part it is also the last position.
 */
export interface Signature {
  readonly required: readonly string[];
  readonly positional: readonly string[];
  readonly options: readonly string[];
  /** The position of the dtype, or -1. */
  readonly dtypeAt: number;
}

export type Options = Record<string, unknown>;

const signatures = new Map<string, Signature>();
const ORDINALS = ['first', 'second', 'third'];

export function signatureOf(parameters: string): Signature {
  let signature = signatures.get(parameters);
  if (signature === undefined) {
    const [required, optional = [], named] = parameters.split(';').map((part) => part.match(/\w+/g) ?? []);
    const options = [...optional, ...(named ?? []), 'name'];
    const dtypeAt = [...required, ...optional].indexOf('dtype');
    signature = { required, positional: named === undefined ? options : optional, options, dtypeAt };
    signatures.set(parameters, signature);
  }
  return signature;
}

function usage(caller: string, { required, positional, options }: Signature): string {
  const optional = positional.filter((name) => name !== 'name').map((name) => `${name}?`);
  const named = options.slice(optional.length).join(', ');
  return `the call is ${caller}(${[...required, ...optional, `{ ${named} }?`].join(', ')})`;
}

function misuse(caller: string, signature: Signature, problem: string, code: ErrorCode = 'INVALID_ARGUMENT'): never {
  return refuse(code, caller, `${problem}; ${usage(caller, signature)}`);
}

function isOptions(value: unknown): value is Options {
  if (typeof value !== 'object' || Array.isArray(value) || value instanceof Typed || value instanceof Literal)
    return false;
  return tagOf(value) === 'Object' && !isComplex(value);
}

/** For a function that takes any number of arguments: gathers those from `first` on into one array. */
export function gathered(args: readonly unknown[], first: number): unknown[] {
  const end = args.length > first && isOptions(args.at(-1)) ? args.length - 1 : args.length;
  return [...Array.from({ length: first }, (_, i) => args[i]), args.slice(first, end), ...args.slice(end)];
}

/** How many of the arguments are the user's own, and not what `map`, `reduce` or `Array.from` adds to a callback's. */
function countOwn({ required, options }: Signature, args: readonly unknown[]): number {
  const count = required.length;
  const [index, list] = [args[count], args[count + 1]];
  if (Number.isInteger(index) && (index as number) >= 0) {
    if (args.length === 2 && count === 1 && options.length === 1) return count;
    const item = args.length === count + 2 ? (list as unknown[] | undefined)?.[index as number] : undefined;
    if (item !== undefined && Object.is(item, args[count - 1])) return count;
  }
  let end = args.length;
  while (end > count && args[end - 1] === undefined) end--;
  return end;
}

function codeForMissing(parameter: string): ErrorCode {
  if (parameter === 'dtype' || parameter === 'Tout') return 'INVALID_DTYPE';
  if (parameter === 'shape') return 'INVALID_SHAPE';
  return /^(axis|seed|begin|size|alg|tensors|sparse|quantized)$/.test(parameter) ? 'INVALID_ARGUMENT' : 'INVALID_VALUE';
}

/** TensorFlow.js puts a shape where Python puts the dtype. */
function refuseShapeAsDType(caller: string, signature: Signature, given: unknown): never {
  const place = ORDINALS[[...signature.required, ...signature.positional].indexOf('shape')];
  const remedy = `${place === undefined ? '' : `the shape comes ${place}: `}${usage(caller, signature)}`;
  refuse('INVALID_DTYPE', caller, `${describe(given)} is not a dtype; ${remedy}`);
}

/** Python's None asks for the default, except where the default is a function. */
const valueFor = (name: string, value: unknown): unknown => (value === null && name !== 'windowFn' ? undefined : value);

/** The optional arguments by name. */
export function optionsIn(caller: string, signature: Signature, args: readonly unknown[]): Options {
  const { required, positional, options: known, dtypeAt } = signature;
  for (let i = 0; i < required.length; i++) {
    if (args[i] === undefined) misuse(caller, signature, `${required[i]} is undefined`, codeForMissing(required[i]));
  }
  const options: Options = {};
  if (dtypeAt >= 0 && Array.isArray(args[dtypeAt])) refuseShapeAsDType(caller, signature, args[dtypeAt]);
  if (args.length === required.length) return options;
  let end = countOwn(signature, args);
  const last = args[end - 1];
  if (end > required.length && isOptions(last)) {
    end--;
    for (const name in last) {
      if (!known.includes(name)) {
        refuse('INVALID_ARGUMENT', caller, `unknown option ${describe(name)}; the options are ${known.join(', ')}`);
      }
      options[name] = valueFor(name, last[name]);
    }
  }
  for (let i = required.length; i < end; i++) {
    const name = positional[i - required.length];
    if (valueFor(name, args[i]) === undefined) continue;
    if (name === undefined || (name === 'name' && typeof args[i] !== 'string')) {
      misuse(caller, signature, `argument ${i + 1}, ${describe(args[i])}, has no meaning here`);
    }
    if (options[name] !== undefined) misuse(caller, signature, `${name} is given twice`);
    options[name] = args[i];
  }
  return options;
}
