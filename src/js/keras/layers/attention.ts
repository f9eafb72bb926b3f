import type { Value } from '../../graph/dispatch/bind.js';
import type { Variable } from '../../graph/variable.js';
import * as ops from '../../lib/ops.js';
import { countUpTo, inDType } from '../../lib/scalars.js';
import { Typed } from '../../runtime/values/literal.js';
import * as field from '../base/fields.js';
import type { CallOptions, LayerOptions } from '../base/layer-options.js';
import { SeedStream } from '../base/seeds.js';
import { knownSize, type Shape, sizeOf, sizesOf } from '../base/shapes.js';
import { MaskKeeping, maskedSoftmax } from './basic.js';
import { SEED } from './noise.js';

/** For each step of the query, how many steps it is after each step of the value. */
export function lagsOf(query: Value, value: Value): Value {
  return ops.subtract(ops.expandDims(countUpTo(sizeOf(query, 1)), 1), countUpTo(sizeOf(value, 1)));
}

/** What all the masks that there are keep. */
export function allOf(masks: readonly (Value | undefined | false)[]): Value | undefined {
  const present = masks.filter((mask) => mask instanceof Typed) as Value[];
  return present.length > 0 ? present.reduce((a, b) => ops.logicalAnd(a, b)) : undefined;
}

/** A mask as bools, with a new axis. */
export const maskWithAxis = (mask: unknown, axis: number): Value | undefined =>
  mask ? ops.expandDims(inDType(ops.identity(mask as Value), 'bool'), axis) : undefined;

const SHARED = {
  /** The share of the attention weights that training drops. */
  dropout: field.fraction(0),
  ...SEED,
};

abstract class SingleHead<F extends typeof SHARED> extends MaskKeeping<F> {
  /** @internal */
  protected override readonly inputCounts: readonly [number, number?] = [2, 3];

  /** Absent without `useScale`. */
  scale: Variable | undefined;
  /** @internal */
  override seeds: SeedStream = new SeedStream(this.config.seed as number | null);

  /** Takes the options `useCausalMask` and `returnAttentionScores`. */
  override call(
    inputs: Value[],
    { mask, training, useCausalMask, returnAttentionScores }: CallOptions,
  ): Value | Value[] {
    const [query, value, key = value] = inputs;
    const [queryMask, valueMask] = [mask].flat();
    const kept = allOf([
      maskWithAxis(valueMask, -2),
      Boolean(useCausalMask) && ops.greaterEqual(lagsOf(query, value), 0),
    ]);
    const dropout = this.config.dropout as number;
    let weights = maskedSoftmax(this.score(query, key), [-1], kept);
    if (training && dropout > 0)
      weights = ops.multiply(weights, this.seeds.dropout(sizesOf(weights), dropout, weights.dtype));
    const [mixed, asked] = [ops.matmul(weights, value), maskWithAxis(queryMask, -1)];
    const output = asked ? ops.where(asked, mixed, 0) : mixed;
    return returnAttentionScores ? [output, weights] : output;
  }

  override computeMask(_inputs: unknown, masks?: readonly unknown[]): unknown {
    return masks?.[0];
  }

  /** @internal */
  protected abstract score(query: Value, key: Value): Value;

  /** @internal */
  protected scaled(x: Value): Value {
    return this.scale ? ops.multiply(x, this.cast(this.scale)) : x;
  }
}

const pairwiseSums = (query: Value, key: Value): Value => ops.add(ops.expandDims(query, -2), ops.expandDims(key, -3));

const ATTENTION = { useScale: field.flag(), scoreMode: field.choice('dot', 'concat'), ...SHARED };

/** Luong's attention over `[query, value]` or `[query, value, key]`. With `useScale` it learns a factor for the scores. */
export class Attention extends SingleHead<typeof ATTENTION> {
  #concatWeight: Variable | undefined;

  constructor(options?: LayerOptions<typeof ATTENTION>) {
    super('Attention', ATTENTION, options);
  }

  override build(): void {
    if (this.config.useScale) this.scale = this.addWeight({ name: 'scale', initializer: 'ones' });
    if (this.config.scoreMode === 'concat')
      this.#concatWeight = this.addWeight({ name: 'concat_score_weight', initializer: 'ones' });
  }

  /** @internal */
  protected score(query: Value, key: Value): Value {
    if (!this.#concatWeight) return this.scaled(ops.matmul(query, key, { transposeB: true }));
    return ops.multiply(
      ops.reduceSum(ops.tanh(this.scaled(pairwiseSums(query, key))), -1),
      this.cast(this.#concatWeight),
    );
  }
}

const ADDITIVE = { useScale: field.flag(true), ...SHARED };

/** Bahdanau's attention over `[query, value]` or `[query, value, key]`. */
export class AdditiveAttention extends SingleHead<typeof ADDITIVE> {
  constructor(options?: LayerOptions<typeof ADDITIVE>) {
    super('AdditiveAttention', ADDITIVE, options);
  }

  override build([query]: Shape[]): void {
    if (this.config.useScale) this.scale = this.addWeight({ name: 'scale', shape: [knownSize(query, -1)] });
  }

  /** @internal */
  protected score(query: Value, key: Value): Value {
    return ops.reduceSum(this.scaled(ops.tanh(pairwiseSums(query, key))), -1);
  }
}
