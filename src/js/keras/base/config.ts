// Objects that are a class and its options, and the names that Python gives to both.

import { isRecord } from '../../formats/tensors.js';
import { checkOptions } from '../../runtime/arguments.js';
import { describe, refuse } from '../../runtime/errors.js';
import type { ConfigOf, Fields } from './fields.js';

/** Marks a config that comes from a file. An unknown field that is null or false there is a feature that is off. */
export const FROM_FILE = Symbol('from a file');

/**
 * Checks options against their fields. `required` are the constructor's arguments before the options; as in Python,
 * they may be passed among the options too, which then come first.
 */
export function readConfig<F extends Fields>(
  caller: string,
  fields: F,
  options: unknown,
  required: Record<string, unknown> = {},
): ConfigOf<F> {
  const [first] = Object.values(required);
  if (options !== undefined && !isRecord(options)) checkOptions(caller, options as object, Object.keys(fields) as []);
  const passed = Object.entries(required).filter(([, value]) => value !== undefined);
  const given =
    isRecord(first) && options === undefined ? first : { ...(options as object), ...Object.fromEntries(passed) };
  const isFromFile = FROM_FILE in given;
  if (!isFromFile) checkOptions(caller, given, Object.keys(fields));
  for (const [name, value] of Object.entries(given)) {
    if (Object.hasOwn(fields, name) || value === null || value === false) continue;
    refuse('UNSUPPORTED_OP', caller, `${describe(snakeCase(name))} set to ${describe(value)} is not supported`);
  }
  const read = ([name, check]: [string, Fields[string]]): [string, unknown] => {
    const reject = (expected: string): never =>
      refuse('INVALID_ARGUMENT', caller, `${name} must be ${expected}, not ${describe(given[name])}`);
    return [name, check(given[name] as never, reject)];
  };
  return Object.freeze(Object.fromEntries(Object.entries(fields).map(read))) as ConfigOf<F>;
}

/** What Keras stores as the name of a class and its options. */
export abstract class Configured<F extends Fields = Fields> {
  /** Its options, with the defaults filled in. */
  readonly config: ConfigOf<F>;

  /** @internal */
  constructor(
    /** Python's name for its class. */
    readonly className: string,
    fields: F,
    options?: unknown,
    required?: Record<string, unknown>,
  ) {
    this.config = readConfig(className, fields, options, required);
  }

  /** The name of its class. */
  get [Symbol.toStringTag](): string {
    return this.className;
  }
}

/** Keras's rule, by which `Conv2DTranspose` is `conv2d_transpose`. */
export function snakeCase(name: string): string {
  return name
    .replace(/(.)([A-Z][a-z]+)/g, '$1_$2')
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/^beta(\d)$/, 'beta_$1')
    .toLowerCase();
}

export const camelCase = (name: string): string => name.replace(/(?<=.)_(.)/g, (_, letter) => letter.toUpperCase());

/** Classes by their names. */
export type Classes<T> = Readonly<Record<string, new (...args: never[]) => T>>;

const folded = (name: string): string => name.replaceAll('_', '').toLowerCase();

/** The entry that a name such as `glorot_uniform` or `GlorotUniform` stands for. */
export function entryNamed<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  if (Object.hasOwn(table, name)) return table[name];
  return Object.entries(table).find(([key]) => folded(key) === folded(name))?.[1];
}

/** The classes of a module, but for some that cannot be made from a name. */
export const without = <T>(module: object, ...bases: string[]): Classes<T> =>
  Object.fromEntries(Object.entries(module).filter(([name]) => !bases.includes(name)));
