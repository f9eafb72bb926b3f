// Attention with several heads, each of which projects the query, the key and the value.

import type { Value } from '../../graph/dispatch/bind.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { refuse } from '../../runtime/errors.js';
import { maskOf } from '../base/annotations.js';
import type { ConfigOf } from '../base/fields.js';
import * as field from '../base/fields.js';
import type { Sublayer } from '../base/layer.js';
import type { CallOptions, LayerOptions } from '../base/layer-options.js';
import { SeedStream } from '../base/seeds.js';
import { axesBelow, axisIn, knownSize, rankOf, type Shape, sizesOf } from '../base/shapes.js';
import { weightFields } from '../base/standard-layer.js';
import { allOf, lagsOf, maskWithAxis } from './attention.js';
import { MaskKeeping, maskedSoftmax } from './basic.js';
import { EinsumDense } from './dense.js';
import { SEED } from './noise.js';
import { repeatAlong } from './reshaping.js';

const SHARED = {
  /** The share of the attention weights that training drops. */
  dropout: field.fraction(0),
  /** True by default. */
  useBias: field.flag(true),
  /** Each step attends only to those less than so many steps away. */
  slidingWindow: field.optional(field.count()),
  ...weightFields('kernel', 'glorot_uniform'),
  ...weightFields('bias', 'zeros'),
  ...SEED,
};

/** The number of heads and their size, for each projection. */
interface Heads {
  readonly query: readonly [number, number];
  readonly key: readonly [number, number];
  readonly value: readonly [number, number];
  readonly output: readonly number[];
}

const LETTERS = 'abcdefgh';

abstract class MultiHead<F extends typeof SHARED> extends MaskKeeping<F> {
  /** @internal */
  override seeds: SeedStream = new SeedStream(this.config.seed as number | null);
  readonly #dense = new Map<keyof Heads, EinsumDense>();

  override build(query: Shape, { value, key = value }: CallOptions): void {
    if (![value, key].every((shape) => Array.isArray(shape) && shape.length === query.length))
      refuse('INVALID_ARGUMENT', 'keras', 'it must be [query, value] or [query, value, key]', {
        argument: 'the input',
      });
    const heads = this.headsFor(query);
    const { useBias } = this.#shared;
    const weights = Object.fromEntries(Object.entries(this.config).filter(([name]) => /^(kernel|bias)/.test(name)));
    const add = (role: keyof Heads, shape: Shape, inner: string, outer: string): void => {
      const free = LETTERS.slice(0, shape.length - inner.length);
      const name = role === 'output' ? 'attention_output' : role;
      const options = { ...weights, name, dtype: this.getConfig().dtype as never, biasAxes: useBias ? outer : null };
      const dense = new EinsumDense(`${free}${inner},${inner}${outer}->${free}${outer}`, heads[role], options);
      dense.ensureBuilt(shape);
      this.#dense.set(role, dense);
    };
    for (const [role, shape] of Object.entries({ query, key, value }))
      add(role as keyof Heads, shape as Shape, 'x', 'yz');
    add('output', [...query.slice(0, -1), heads.query[0], heads.value[1]], 'yz', 'tuvw'.slice(0, heads.output.length));
  }

  /** Takes the options `attentionMask`, `useCausalMask` and `returnAttentionScores`. */
  override call(query: Value, options: CallOptions): Value | Value[] {
    const { training, returnAttentionScores } = options;
    const { dropout } = this.#shared;
    const [value, key] = [options.value, options.key ?? options.value] as Value[];
    const projected = (role: keyof Heads, x: Value): Value => this.#dense.get(role)?.apply(x) as Value;
    const queries = projected('query', query);
    const [count, size] = sizesOf(queries).slice(-2) as number[];
    const [keys, values] = [projected('key', key), projected('value', value)].map((x) =>
      x.shape?.at(-2) === count ? x : repeatAlong(x, rankOf(x) - 2, count / (x.shape?.at(-2) as number)),
    );
    const axes = this.attentionAxes(rankOf(query));
    const [asking, asked, scored] = termsFor(rankOf(query), axes);
    const scores = ops.einsum([ops.multiply(queries, size ** -0.5), keys], {
      equation: `${asking},${asked}->${scored}`,
    });
    let kept = this.#maskFor(query, value, options);
    while (kept && rankOf(kept) < rankOf(scores))
      kept = ops.expandDims(kept, Math.max(-2 * axes.length, -rankOf(kept)) - 1);
    let weights = maskedSoftmax(
      scores,
      axes.map((_, i) => i - axes.length),
      kept,
    );
    // A step that may attend to nothing gets equal weights, except where Keras 3 uses its Softmax layer.
    const usesLayer = dropout > 0 || returnAttentionScores || rankOf(query) !== 3;
    if (kept && usesLayer && !this.isFromKeras2) weights = ops.where(kept, weights, 0);
    const used =
      training && dropout > 0
        ? ops.multiply(weights, this.seeds.dropout(sizesOf(weights), dropout, weights.dtype))
        : weights;
    const output = projected('output', ops.einsum([used, values], { equation: `${scored},${asked}->${asking}` }));
    return returnAttentionScores ? [output, weights] : output;
  }

  /** @internal */
  override sublayers(): Sublayer[] {
    return Array.from(this.#dense, ([role, dense]) => [`${this.storedPrefix}${role}_dense`, dense]);
  }

  /** @internal */
  protected override arrange(inputs: unknown, options: CallOptions): [unknown, CallOptions] {
    if (!Array.isArray(inputs) || typeof inputs[0] === 'number' || 'value' in options) return [inputs, options];
    const [query, value, key] = inputs;
    return [query, { ...options, value, ...(key && { key }) }];
  }

  /** @internal */
  protected attentionAxes(rank: number): number[] {
    return axesBelow(rank).slice(1, -1);
  }

  /** @internal */
  protected abstract headsFor(query: Shape): Heads;
  /** What Python's attributes for the projections start with. @internal */
  protected abstract readonly storedPrefix: string;

  get #shared(): ConfigOf<typeof SHARED> {
    return this.config;
  }

  #maskFor(query: Value, value: Value, options: CallOptions): Value | undefined {
    const { slidingWindow } = this.#shared;
    return allOf([
      maskWithAxis(options.queryMask ?? options.mask, -1),
      maskWithAxis(options.valueMask ?? maskOf(options.value), -2),
      maskWithAxis(options.keyMask ?? maskOf(options.key), -2),
      Boolean(options.useCausalMask) && ops.greaterEqual(lagsOf(query, value), 0),
      slidingWindow !== null && ops.less(ops.abs(lagsOf(query, value)), slidingWindow),
      Boolean(options.attentionMask) && inDType(ops.identity(options.attentionMask as Value), 'bool'),
    ]);
  }
}

/** The terms of `einsum` for the projected query, for the key or the value, and for the scores. */
function termsFor(rank: number, axes: readonly number[]): string[] {
  const letters = [...LETTERS.slice(0, rank - 1)];
  const others = letters.map((letter, axis) => (axes.includes(axis) ? letter.toUpperCase() : letter));
  const batch = letters.filter((_, axis) => !axes.includes(axis));
  const scored = [...batch, 'y', ...axes.map((axis) => letters[axis]), ...axes.map((axis) => others[axis])];
  return [`${letters.join('')}yz`, `${others.join('')}yz`, scored.join('')];
}

const MULTI_HEAD = {
  numHeads: field.count(),
  keyDim: field.count(),
  /** The size of each head's value: `keyDim` by default. */
  valueDim: field.optional(field.count()),
  /** The output's last sizes: by default, that of the query. */
  outputShape: field.optional(field.list(field.count())),
  /** By default, all but the batch and the features. */
  attentionAxes: field.optional(field.list(field.integer())),
  ...SHARED,
};

/**
 * The attention of Vaswani and others (2017), over `[query, value]` or `[query, value, key]`.
 *
 * @example
 * ```js
 * const mixed = new tf.keras.layers.MultiHeadAttention(4, 16).apply([x, x], { useCausalMask: true });
 * ```
 */
export class MultiHeadAttention extends MultiHead<typeof MULTI_HEAD> {
  /** @internal */
  protected readonly storedPrefix = '';

  /** @param keyDim - The size of each head's query and key. */
  constructor(numHeads: number, keyDim: number, options?: LayerOptions<typeof MULTI_HEAD>) {
    super('MultiHeadAttention', MULTI_HEAD, options, { numHeads, keyDim });
  }

  /** @internal */
  protected headsFor(query: Shape): Heads {
    const { numHeads, keyDim, valueDim, outputShape } = this.config;
    const output = outputShape ?? [knownSize(query, -1)];
    return { query: [numHeads, keyDim], key: [numHeads, keyDim], value: [numHeads, valueDim ?? keyDim], output };
  }

  /** @internal */
  protected override attentionAxes(rank: number): number[] {
    return this.config.attentionAxes?.map((axis) => axisIn(axis, rank)) ?? super.attentionAxes(rank);
  }
}

const GROUPED = { headDim: field.count(), numQueryHeads: field.count(), numKeyValueHeads: field.count(), ...SHARED };

/** Multi-head attention in which several heads of the query share one of the key and the value. */
export class GroupQueryAttention extends MultiHead<typeof GROUPED> {
  /** @internal */
  protected readonly storedPrefix = '_';

  constructor(
    headDim: number,
    numQueryHeads: number,
    numKeyValueHeads: number,
    options?: LayerOptions<typeof GROUPED>,
  ) {
    super('GroupQueryAttention', GROUPED, options, { headDim, numQueryHeads, numKeyValueHeads });
    if (this.config.numQueryHeads % this.config.numKeyValueHeads !== 0) {
      refuse('INVALID_ARGUMENT', this.className, 'numKeyValueHeads must divide numQueryHeads');
    }
  }

  /** @internal */
  protected headsFor(query: Shape): Heads {
    const { headDim, numQueryHeads, numKeyValueHeads } = this.config;
    const shared = [numKeyValueHeads, headDim] as const;
    return { query: [numQueryHeads, headDim], key: shared, value: shared, output: [knownSize(query, -1)] };
  }
}
