// The small layers that are a few elementwise ops.

import type { Value } from '../../graph/dispatch/bind.js';
import { settingInput } from '../../graph/dispatch/integers.js';
import { couldMatch } from '../../graph/dispatch/known.js';
import type { Alike, NameOption, Naming, Operand } from '../../graph/operand-types.js';
import { biasAdd as addBias, normalize } from '../../lib/layers.js';
import * as ops from '../../lib/ops.js';
import { formatShape, refuse } from '../../runtime/errors.js';
import { Typed } from '../../runtime/values/literal.js';
import { compose } from '../calling/invoke.js';
import { indexOperand, operand, operandsAlike, rankOf, reject, requireKind } from '../calling/operands.js';
import { divide, maximum, multiply, sqrt, square } from '../elementwise.js';

/** Options of `nn.biasAdd`. */
export interface BiasOptions extends NameOption {
  /** Where the channels are: last, as in `'NHWC'` and by default, or second, as in `'NCHW'`. */
  dataFormat?: string | null;
}

/** Adds a vector along the channels. */
export const biasAdd: <X extends Operand, B extends Operand>(value: X, bias: B, options?: BiasOptions) => Alike<X | B> =
  (...args) =>
    compose(
      'nn.biasAdd',
      'value bias; dataFormat',
      args,
      (value: unknown, vector: unknown, { dataFormat = 'NHWC' }: BiasOptions) => {
        const [x, bias] = operandsAlike([value, vector]);
        if (typeof dataFormat !== 'string' || !/^N(C.*|.*C)$/.test(dataFormat))
          reject('dataFormat', "like 'NHWC' or 'NCHW'", dataFormat);
        const after = dataFormat.startsWith('NC') ? Math.max(rankOf('value', x) - 2, 0) : 0;
        if (!couldMatch(bias.shape, [x.shape?.at(-1 - after) ?? null])) {
          const problem = `bias has shape ${formatShape(bias.shape)} and value ${formatShape(x.shape)}`;
          refuse('INVALID_SHAPE', '', `${problem}; give one bias for each channel`);
        }
        return addBias(x, bias, after > 0);
      },
    );

/** `(x - mean) / sqrt(variance + varianceEpsilon) * scale + offset`. `offset` and `scale` may be null. */
export const batchNormalization: <X extends Operand, P extends Operand>(
  x: X,
  mean: P,
  variance: Operand,
  offset: Operand | null,
  scale: Operand | null,
  varianceEpsilon: Operand,
  options?: Naming,
) => Alike<X, P> = (...args) =>
  compose('nn.batchNormalization', 'x mean variance offset scale varianceEpsilon', args, () => {
    const x = requireKind(operand(args[0], 'float32'), 'float');
    const given = [args[1], args[2], args[3] ?? 0, args[4] ?? 1, args[5]];
    // The statistics of a 16-bit input are often float32.
    const [mean, variance, offset, scale, epsilon] = operandsAlike(given, x.dtype);
    return normalize(x, { mean, variance, epsilon, scale, offset });
  });

/** Options of `nn.embeddingLookup`. */
export interface EmbeddingOptions extends NameOption {
  /** Shortens each embedding that is longer than this. */
  maxNorm?: Operand | null;
}

/** The rows of `params` that `ids` name. A list of tensors is one table in consecutive pieces. */
export const embeddingLookup: <X extends Operand, I extends Operand>(
  params: X,
  ids: I,
  options?: EmbeddingOptions,
) => Alike<X, I> = (...args) =>
  compose(
    'nn.embeddingLookup',
    'params ids; maxNorm',
    args,
    (params: unknown, ids: unknown, { maxNorm }: EmbeddingOptions) => {
      const isSharded = Array.isArray(params) && params[0] instanceof Typed;
      const table: Value = isSharded ? ops.concat(params, 0) : operand(params);
      const rows = ops.gather(table, indexOperand(ids), 0);
      if (maxNorm === undefined) return rows;
      const axes = Array.from({ length: rankOf('params', table) - 1 }, (_, axis) => -1 - axis);
      const squares = ops.reduceSum(square(requireKind(rows, 'float')), settingInput('', 'axis', axes), {
        keepDims: true,
      });
      const limit = operand(maxNorm, rows.dtype);
      return divide(multiply(rows, limit), sqrt(maximum(squares, square(limit))));
    },
  );
