// The kinds of option. A class lists its options once, and that list checks arguments and files, and gives its types.

/** Checks an option, or supplies its default. `reject` says what it should have been. */
export type Field<Given, Kept = Given> = (value: Given | undefined, reject: (expected: string) => never) => Kept;

/** Options by name. */
export type Fields = Readonly<Record<string, Field<never, unknown>>>;
/** What may be passed for some fields. */
export type OptionsOf<F extends Fields> = { [Name in keyof F]?: Parameters<F[Name]>[0] };
/** What is kept of them. */
export type ConfigOf<F extends Fields> = { readonly [Name in keyof F]: ReturnType<F[Name]> };

/** A field that takes what passes a test. Without a fallback it is required. */
export function checked<T>(expected: string, fits: (value: unknown) => boolean, fallback?: T): Field<T> {
  return (value, reject) => (fits(value ?? fallback) ? ((value ?? fallback) as T) : reject(expected));
}

const isCount = (value: unknown, least: number): boolean => Number.isSafeInteger(value) && (value as number) >= least;

export const count = (fallback?: number, least = 1): Field<number> =>
  checked(`a whole number, ${least} or more`, (value) => isCount(value, least), fallback);

export const integer = (fallback?: number): Field<number> => checked('a whole number', Number.isSafeInteger, fallback);

export const number = (fallback?: number): Field<number> =>
  checked('a number', (value) => typeof value === 'number' && !Number.isNaN(value), fallback);

export const fraction = (fallback?: number): Field<number> =>
  checked('a number from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1, fallback);

export const text = (fallback?: string): Field<string> =>
  checked('a string', (value) => typeof value === 'string', fallback);

/** Python takes 0 and 1 for its booleans, and some files have them. */
export const flag =
  (fallback = false): Field<boolean> =>
  (value, reject) =>
    [true, false, 0, 1].includes(value ?? fallback) ? Boolean(value ?? fallback) : reject('true or false');

/** The first is the default. */
export const choice = <const Choice extends string>(...choices: Choice[]): Field<Choice> =>
  checked(
    `one of ${choices.map((name) => `'${name}'`).join(', ')}`,
    (value) => choices.includes(value as Choice),
    choices[0],
  );

/** Takes null for none, which is the default unless `isOnByDefault`. */
export const optional =
  <Given, Kept>(inner: Field<Given, Kept>, isOnByDefault = false): Field<Given | null, Kept | null> =>
  (value, reject) =>
    value === null || (value === undefined && !isOnByDefault) ? null : inner(value, reject);

/** A list, for which one item may stand. With a `length`, that one is repeated. */
export const list =
  <Given, Kept>(item: Field<Given, Kept>, length?: number): Field<Given | readonly Given[], Kept[]> =>
  (value, reject) => {
    const items = Array.isArray(value) ? value : new Array(length ?? 1).fill(value);
    if (items.length !== (length ?? items.length)) reject(`one value or ${length}`);
    return items.map((each) => item(each, (expected) => reject(`${expected}, or a list of such`)));
  };

/** Sizes, with null for those that are not known. */
export const shape = (): Field<number | readonly (number | null)[], (number | null)[]> =>
  list(optional(count(undefined, 0))) as Field<number | readonly (number | null)[], (number | null)[]>;

/** A number, or arrays of them. */
export type Numbers = number | readonly Numbers[];

export const numbers = (fallback?: number): Field<Numbers> =>
  checked<Numbers>(
    'a number, or arrays of them',
    (value) => [value].flat(8).every((item) => typeof item === 'number'),
    fallback,
  );

/** TensorFlow.js lets a seed be a fraction. */
export const seed = (): Field<number | null> => optional((value, reject) => Math.trunc(number()(value, reject)));

export const dataFormat = (): Field<'channels_last' | 'channels_first'> => choice('channels_last', 'channels_first');
