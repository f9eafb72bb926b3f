// Layers that number the tokens of a vocabulary.

import type { Value } from '../../../graph/dispatch/bind.js';
import type { TensorLike } from '../../../graph/operand-types.js';
import * as ops from '../../../lib/ops.js';
import { countUpTo, inDType, numbersAs } from '../../../lib/scalars.js';
import { refuse } from '../../../runtime/errors.js';
import { tidy } from '../../../runtime/scope.js';
import type { Tensor } from '../../../runtime/tensor.js';
import type { ConfigOf } from '../../base/fields.js';
import * as field from '../../base/fields.js';
import type { LayerOptions } from '../../base/layer-options.js';
import { sizeOf } from '../../base/shapes.js';
import { isInferringShapes } from '../../base/symbolic.js';
import { Categorizing, encodeCategories, type OutputMode, token } from './categories.js';

/** A string, or a whole number. */
export type Token = string | number;

export const VOCABULARY = {
  /** The most tokens that the vocabulary may have, the special ones included. */
  maxTokens: field.optional(field.count()),
  /** `'int'`, the index, by default. */
  outputMode: field.choice<OutputMode>('int', 'one_hot', 'multi_hot', 'count', 'tf_idf'),
  /** Makes the vectors `maxTokens` long, however small the vocabulary is. */
  padToMaxTokens: field.flag(),
  /** The tokens, in place of `adapt`. */
  vocabulary: field.optional(field.checked<readonly Token[]>('a list of tokens', Array.isArray)),
  /** With `vocabulary`, for `'tf_idf'`: a weight for each token. */
  idfWeights: field.optional(field.list(field.number())),
  /** The size of a vocabulary that a file keeps apart. */
  vocabularySize: field.optional(field.count(undefined, 0)),
};

/** The tokens that come before those of a vocabulary. */
interface Specials {
  readonly maskToken: Token | null;
  readonly oovToken: Token;
  readonly numOovIndices: number;
}

/** A layer with a vocabulary. */
export abstract class Lookup<F extends typeof VOCABULARY = typeof VOCABULARY> extends Categorizing<F> {
  #tokens: readonly Token[] | undefined;
  #idfWeights: readonly number[] = [];

  /** @internal */
  constructor(className: string, fields: F, options: unknown) {
    super(className, fields, options);
    const { vocabulary, idfWeights } = this.#shared;
    if (vocabulary) this.setVocabulary(vocabulary, { idfWeights });
  }

  /** The token of each index, the special ones included. */
  getVocabulary(): Token[] {
    return [...this.#leading, ...(this.#tokens ?? [])];
  }

  /** Sets the tokens, which may start with the special ones. `'tf_idf'` needs a weight for each. */
  setVocabulary(vocabulary: readonly Token[], { idfWeights }: { idfWeights?: readonly number[] | null } = {}): void {
    const [{ maxTokens, outputMode }, leading] = [this.#shared, this.#leading];
    const reject = (problem: string): never => refuse('INVALID_ARGUMENT', `the vocabulary of '${this.name}'`, problem);
    const tokens = vocabulary.slice(leading.every((special, i) => vocabulary[i] === special) ? leading.length : 0);
    const kind = typeof this.specials.oovToken;
    if (!tokens.every((item) => typeof item === kind && (kind === 'string' || Number.isSafeInteger(item)))) {
      reject(`it must hold only ${kind === 'string' ? 'strings' : 'whole numbers below 2^53'}`);
    }
    if (new Set(tokens).size < tokens.length) reject('it holds a token twice');
    if (leading.length + tokens.length > (maxTokens ?? Infinity))
      reject(`it has more tokens than maxTokens, ${maxTokens}`);
    if (outputMode === 'tf_idf') {
      const weights =
        idfWeights && idfWeights.length >= vocabulary.length
          ? idfWeights.slice(0, vocabulary.length)
          : reject('tf_idf needs a weight for each token');
      const mean = weights.reduce((sum, weight) => sum + weight, 0) / weights.length;
      this.#idfWeights = vocabulary.length > tokens.length ? weights : [...leading.map(() => mean), ...weights];
    }
    this.#tokens = tokens;
    this.revision++;
  }

  /** Takes as its vocabulary the tokens of some samples, the most frequent first. */
  adapt(data: TensorLike): void {
    const documents = tidy(() => this.documentsIn(ops.identity(data) as Tensor));
    const [counts, spreads] = [new Map<Token, number>(), new Map<Token, number>()];
    for (const tokens of documents) {
      for (const item of tokens) counts.set(item, (counts.get(item) ?? 0) + 1);
      for (const item of new Set(tokens)) spreads.set(item, (spreads.get(item) ?? 0) + 1);
    }
    for (const special of [this.specials.maskToken, this.specials.oovToken]) counts.delete(special as Token);
    const ranked = [...counts].sort(([a, timesA], [b, timesB]) => timesB - timesA || (a < b ? 1 : -1));
    const vocabulary = ranked
      .slice(0, (this.#shared.maxTokens ?? Infinity) - this.#leading.length)
      .map(([item]) => item);
    const idfWeights = vocabulary.map((item) =>
      Math.fround(Math.log1p(documents.length / (1 + (spreads.get(item) as number)))),
    );
    this.setVocabulary(vocabulary, { idfWeights });
  }

  override getConfig(): Record<string, unknown> {
    const idfWeights = this.#shared.outputMode === 'tf_idf' ? this.#idfWeights : null;
    return { ...super.getConfig(), vocabulary: this.#tokens && this.getVocabulary(), idfWeights, vocabularySize: null };
  }

  /** @internal */
  get hasVocabulary(): boolean {
    return this.#tokens !== undefined;
  }

  /** @internal */
  abstract get specials(): Specials;

  /** The tokens of each sample. @internal */
  protected abstract documentsIn(data: Tensor): Token[][];

  /** The length of the vectors. @internal */
  protected get depth(): number {
    const { padToMaxTokens, maxTokens, vocabularySize } = this.#shared;
    return (padToMaxTokens ? maxTokens : null) ?? (this.#tokens ? null : vocabularySize) ?? this.getVocabulary().length;
  }

  /** The vocabulary as an op's input. Without one, only shapes can be inferred. @internal */
  protected tokenInput(tokens: readonly Token[]): Value {
    if (!this.#tokens && !isInferringShapes())
      refuse('INVALID_ARGUMENT', 'keras', 'there is none; call adapt or setVocabulary', { argument: 'vocabulary' });
    return ops.identity(numbersAs(tokens as number[], typeof this.specials.oovToken === 'string' ? 'string' : 'int64'));
  }

  /** The int64 index of each token. Where vectors are made of them, that of the mask is -1. @internal */
  protected indicesOf(x: Value): Value {
    const [{ maskToken, numOovIndices }, first] = [this.specials, this.#leading.length];
    const keys = this.tokenInput(this.#tokens ?? []);
    const table = ops.tableBuild(keys, ops.add(countUpTo(sizeOf(keys, 0), 'int64'), first));
    const found = ops.tableFind(table, x, numbersAs(-1, 'int64'));
    const isMask = maskToken === null ? false : ops.equal(x, maskToken);
    const isUnknown = ops.logicalAnd(ops.less(found, 0), ops.logicalNot(isMask));
    const indices = ops.where(isMask, this.#shared.outputMode === 'int' ? 0 : -1, found);
    if (numOovIndices === 0) {
      const holds = ops.assert(
        ops.logicalNot(isUnknown),
        'with numOovIndices 0, every token must be in the vocabulary',
      );
      return ops.where(ops.reduceAll(holds), indices, indices);
    }
    const bucket =
      x.dtype === 'string'
        ? ops.stringsToHashBucketFast(x, { buckets: numOovIndices })
        : ops.floorMod(x, numOovIndices);
    return ops.where(isUnknown, ops.add(bucket, first - numOovIndices), indices);
  }

  /** Counts in the dtype that Keras gives, and weighted for `'tf_idf'`. @internal */
  protected weighted(counts: Value): Value {
    if (this.#shared.outputMode !== 'tf_idf') return inDType(counts, 'int64');
    return ops.multiply(
      counts,
      Float32Array.from({ length: this.depth }, (_, i) => this.#idfWeights[i] ?? 0),
    );
  }

  get #shared(): ConfigOf<typeof VOCABULARY> {
    return this.config;
  }

  get #leading(): Token[] {
    const { maskToken, oovToken, numOovIndices } = this.specials;
    const masks = maskToken !== null && this.#shared.outputMode === 'int' ? [maskToken] : [];
    return [...masks, ...new Array(numOovIndices).fill(oovToken)];
  }
}

const MOST_OOV_INDICES = 2 ** 20;

const indexFields = (oovToken: Token) => ({
  ...VOCABULARY,
  /** How many indices the tokens outside the vocabulary share: 1 by default. With 0, such a token is refused. */
  numOovIndices: field.checked<number>(
    `a whole number from 0 to ${MOST_OOV_INDICES}`,
    (value) => Number.isInteger(value) && (value as number) >= 0 && (value as number) <= MOST_OOV_INDICES,
    1,
  ),
  /** A token that stands for padding, and gets the index 0. */
  maskToken: field.optional(token()),
  /** What `invert` gives for an index outside the vocabulary. */
  oovToken: token(oovToken),
  /** Goes from indices to tokens. */
  invert: field.flag(),
});

/** Options of `StringLookup` and `IntegerLookup`. */
export type LookupOptions = LayerOptions<ReturnType<typeof indexFields>>;

abstract class IndexLookup extends Lookup<ReturnType<typeof indexFields>> {
  /** @internal */
  get specials(): Specials {
    return this.config;
  }

  override call(input: Value): Value {
    const { invert, outputMode, oovToken } = this.config;
    const x = input.dtype === 'string' ? input : inDType(input, 'int64');
    if (invert) {
      const tokens = this.getVocabulary();
      const isKnown = ops.logicalAnd(ops.greaterEqual(x, 0), ops.less(x, tokens.length));
      return ops.gather(this.tokenInput([...tokens, oovToken]), ops.where(isKnown, x, tokens.length), 0);
    }
    const indices = this.indicesOf(x);
    return outputMode === 'int' ? indices : this.weighted(encodeCategories(indices, outputMode, this.depth, 'float32'));
  }

  /** @internal */
  protected documentsIn(data: Tensor): Token[][] {
    const rows = (ops.reshape(data, [data.shape[0] ?? 1, -1]) as Tensor).toArray() as unknown[][];
    return data.dtype === 'string' ? (rows as string[][]) : rows.map((row) => row.map(Number));
  }
}

/** The index of each string in a vocabulary. */
export class StringLookup extends IndexLookup {
  constructor(options?: LookupOptions) {
    super('StringLookup', indexFields('[UNK]'), options);
  }
}

/** The index of each integer in a vocabulary. */
export class IntegerLookup extends IndexLookup {
  constructor(options?: LookupOptions) {
    super('IntegerLookup', indexFields(-1), options);
  }
}
