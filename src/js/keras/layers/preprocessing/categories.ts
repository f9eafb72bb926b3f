// Layers that sort values into numbered categories.
import type { Value } from '../../../graph/dispatch/bind.js';
import * as ops from '../../../lib/ops.js';
import { countUpTo, inDType } from '../../../lib/scalars.js';
import { asString } from '../../../lib/text/digits.js';
import type { DType } from '../../../runtime/data-type.js';
import { refuse } from '../../../runtime/errors.js';
import type { Field, Fields } from '../../base/fields.js';
import * as field from '../../base/fields.js';
import type { CallOptions, LayerOptions } from '../../base/layer-options.js';
import { productOf, reshaped, type Size, sizesOf } from '../../base/shapes.js';
import { StandardLayer } from '../../base/standard-layer.js';

/** The indices themselves, or a vector with an entry for each category. */
export type OutputMode = 'int' | 'one_hot' | 'multi_hot' | 'count' | 'tf_idf';

/** How often each row has each index, as [rows, depth]. An index outside 0 to `depth` is not counted. */
export function countByRow(indices: Value, rowOfEach: Value, rows: Size, depth: number, isBinary: boolean): Value {
  const isCounted = ops.logicalAnd(ops.greaterEqual(indices, 0), ops.less(indices, depth));
  const places = ops.where(isCounted, ops.add(ops.multiply(inDType(rowOfEach, indices.dtype), depth), indices), -1);
  const counts = ops.unsortedSegmentSum(ops.onesLike(places, { dtype: 'float32' }), places, productOf([rows, depth]));
  return reshaped(isBinary ? ops.minimum(counts, 1) : counts, [rows, depth]);
}

/** `multi_hot` and the counts take the place of the last axis, and so does `one_hot` if that has the size 1. */
export function encodeCategories(indices: Value, mode: OutputMode, depth: number, dtype: DType): Value {
  if (mode === 'int') return inDType(indices, dtype);
  const sizes = sizesOf(indices);
  const isOwnAxis = sizes.length === 0 || (mode === 'one_hot' && (sizes.length === 1 || sizes.at(-1) !== 1));
  const outer = isOwnAxis ? sizes : sizes.slice(0, -1);
  const rows = productOf(outer);
  const table = reshaped(inDType(indices, 'int64'), [rows, isOwnAxis ? 1 : (sizes.at(-1) as Size)]);
  const counts = countByRow(table, ops.expandDims(countUpTo(rows), 1), rows, depth, mode.endsWith('_hot'));
  return inDType(reshaped(counts, [...outer, depth]), dtype);
}

/** Its input is taken as it comes, since rounding could change a category. */
export abstract class Categorizing<F extends Fields> extends StandardLayer<F> {
  /** @internal */
  protected override castsInputs = false;
}

/** The option of a layer that finds indices. */
export const OUTPUT_MODE = {
  /** `'int'`, the index, by default. */
  outputMode: field.choice<OutputMode>('int', 'one_hot', 'multi_hot', 'count'),
};

const ENCODING = {
  numTokens: field.count(),
  /** `'multi_hot'` by default. */
  outputMode: field.choice<OutputMode>('multi_hot', 'one_hot', 'count'),
};

/** Makes vectors of indices that are below `numTokens`. */
export class CategoryEncoding extends Categorizing<typeof ENCODING> {
  constructor(numTokens: number, options?: LayerOptions<typeof ENCODING>) {
    super('CategoryEncoding', ENCODING, options, { numTokens });
  }

  override call(x: Value, { countWeights }: CallOptions): Value {
    if (countWeights)
      refuse('UNSUPPORTED_OP', 'keras', 'weighted counts are not supported', { argument: 'countWeights' });
    return encodeCategories(x, this.config.outputMode, this.config.numTokens, this.computeDType);
  }
}

const DISCRETIZATION = { binBoundaries: field.list(field.number()), ...OUTPUT_MODE };

/** The bin of each number. A boundary belongs to the bin above it. */
export class Discretization extends Categorizing<typeof DISCRETIZATION> {
  /** @param binBoundaries - In rising order. */
  constructor(binBoundaries: readonly number[], options?: LayerOptions<typeof DISCRETIZATION>) {
    super('Discretization', DISCRETIZATION, options, { binBoundaries });
  }

  override call(x: Value): Value {
    const { binBoundaries, outputMode } = this.config;
    const values = x.dtype === 'float64' ? x : inDType(x, 'float32');
    const bins = ops.reduceSum(inDType(ops.greaterEqual(ops.expandDims(values, -1), binBoundaries), 'int32'), -1);
    return encodeCategories(
      bins,
      outputMode,
      binBoundaries.length + 1,
      outputMode === 'int' ? (this.isFromKeras2 ? 'int64' : 'int32') : this.computeDType,
    );
  }
}

/** A string or an integer. */
export const token = (fallback?: string | number): Field<string | number> =>
  field.checked(
    'a string or a whole number',
    (value) => typeof value === 'string' || Number.isSafeInteger(value),
    fallback,
  );

const HASHING = {
  numBins: field.count(),
  /** A value that gets bin 0 to itself. */
  maskValue: field.optional(token()),
  ...OUTPUT_MODE,
};

/** One of `numBins` bins for each string or integer, by TensorFlow's hash. */
export class Hashing extends Categorizing<typeof HASHING> {
  constructor(numBins: number, options?: LayerOptions<typeof HASHING>) {
    super('Hashing', HASHING, options, { numBins });
  }

  override call(x: Value): Value {
    const { numBins, maskValue, outputMode } = this.config;
    const isMasking = maskValue !== null && numBins > 1;
    const text = x.dtype === 'string' ? x : asString(inDType(x, 'int64'));
    const hashed = ops.stringsToHashBucketFast(text, { buckets: numBins - Number(isMasking) });
    const bins = isMasking ? ops.where(ops.equal(text, String(maskValue)), 0, ops.add(hashed, 1)) : hashed;
    return encodeCategories(bins, outputMode, numBins, outputMode === 'int' ? 'int64' : this.computeDType);
  }
}
