// Sets lie along the last axis of a dense or a sparse tensor, of integers or strings.
import type { NameOption, Operand, Result } from '../../graph/operand-types.js';
import type { SparseValue } from '../../graph/sparse-value.js';
import { combineSets, type SET_OPERATIONS, setSizes } from '../../lib/sparse/sets.js';
import { compose } from '../calling/invoke.js';
import { denseOrSparse, flag } from '../calling/operands.js';

/** Options of the functions of sets. */
export interface SetOptions extends NameOption {
  /** Refuses sparse indices that are out of order, which is the default. */
  validateIndices?: boolean;
}

/** Gives a sparse tensor, with the members of each set in ascending order. */
export type SetOp<Options = SetOptions> = <X extends Operand, Y extends Operand>(
  a: X | SparseValue<X>,
  b: Y | SparseValue<Y>,
  options?: Options,
) => SparseValue<Result<X | Y>>;

const combining =
  (operation: (typeof SET_OPERATIONS)[number]) =>
  (a: unknown, b: unknown, { validateIndices = true }: SetOptions) =>
    combineSets(operation, denseOrSparse(a), denseOrSparse(b), flag('validateIndices', validateIndices));

/** What is in both. */
export const intersection: SetOp = (...args) =>
  compose('sets.intersection', 'a b; validateIndices', args, combining('intersection'));

/** What is in either. */
export const union: SetOp = (...args) => compose('sets.union', 'a b; validateIndices', args, combining('union'));

/** What is in `a` alone, or with `aminusb: false` in `b` alone. */
export const difference: SetOp<SetOptions & { aminusb?: boolean }> = (...args) =>
  compose(
    'sets.difference',
    'a b; aminusb validateIndices',
    args,
    (a: unknown, b: unknown, options: SetOptions & { aminusb?: boolean }) =>
      combining(flag('aminusb', options.aminusb ?? true) ? 'a-b' : 'b-a')(a, b, options),
  );

/** The number of distinct members of each set. */
export const size: <X extends Operand>(a: X | SparseValue<X>, options?: SetOptions) => Result<X, 'int32'> = (...args) =>
  compose('sets.size', 'a; validateIndices', args, (a: unknown, { validateIndices = true }: SetOptions) =>
    setSizes(denseOrSparse(a), flag('validateIndices', validateIndices)),
  );
