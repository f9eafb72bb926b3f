import type { Value } from '../../graph/dispatch/bind.js';
import type { NameOption, Operand, Result } from '../../graph/operand-types.js';
import type { SparseValue } from '../../graph/sparse-value.js';
import { inDType } from '../../lib/scalars.js';
import * as crosses from '../../lib/sparse/cross.js';
import { compose } from '../calling/invoke.js';
import { denseOrSparse, integer, listOf, requireKind, text } from '../calling/operands.js';

/** Matrices of strings or integers with a row for each example, dense or sparse. */
export type FeatureColumns<X> = readonly (X | SparseValue<X>)[];

const DEFAULT_KEY = 0xdecafcaffen;

function crossed(inputs: unknown, crosser: crosses.Crosser): SparseValue<Value> {
  const given = listOf('inputs', inputs).map(denseOrSparse);
  const wide = (values: Value): Value =>
    values.dtype === 'string' ? values : inDType(requireKind(values, 'int', 'uint'), 'int64');
  // As in TensorFlow, the sparse columns come first.
  const sparse = given.flatMap((x) =>
    'denseShape' in x ? crosses.sparseColumn({ ...x, values: wide(x.values) }) : [],
  );
  const dense = given.flatMap((x) => ('denseShape' in x ? [] : crosses.denseColumn(wide(x))));
  const { indices, values, denseShape } = crosses.cross([...sparse, ...dense], crosser);
  return { indices, values, denseShape };
}

/** In each row, every way to take a feature from each input, joined by `separator`, which is `'_X_'` by default. */
export const cross: <X extends Operand>(
  inputs: FeatureColumns<X>,
  options?: NameOption & { separator?: string },
) => SparseValue<Result<X>> = (...args) =>
  compose(
    'sparse.cross',
    'inputs; ; separator',
    args,
    (inputs: unknown, { separator = '_X_' }: { separator?: string }) =>
      crossed(inputs, crosses.joining(text('separator', separator))),
  );

/** Options of `sparse.crossHashed`. */
export interface CrossHashedOptions extends NameOption {
  /** The hashes are taken modulo this, unless it is 0, the default. */
  numBuckets?: number;
  /** Another key gives other hashes. */
  hashKey?: number | null;
}

/** As `sparse.cross`, with an int64 hash of each combination in place of its text. */
export const crossHashed: <X extends Operand>(
  inputs: FeatureColumns<X>,
  options?: CrossHashedOptions,
) => SparseValue<Result<X, 'int64'>> = (...args) =>
  compose(
    'sparse.crossHashed',
    'inputs; numBuckets hashKey',
    args,
    (inputs: unknown, { numBuckets = 0, hashKey }: CrossHashedOptions) =>
      crossed(
        inputs,
        crosses.hashing(
          BigInt(integer('numBuckets', numBuckets, 0)),
          BigInt(integer('hashKey', hashKey ?? 0)) || DEFAULT_KEY,
        ),
      ),
  );
