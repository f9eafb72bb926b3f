import type { Value } from '../../../graph/dispatch/bind.js';
import { expectDType, hostOp, type Strings } from '../../../lib/host-op.js';
import * as ops from '../../../lib/ops.js';
import type { HostArray } from '../../../runtime/core/host.js';
import { formatShape, refuse } from '../../../runtime/errors.js';
import type { Tensor } from '../../../runtime/tensor.js';
import { decodeText, encodeText } from '../../../runtime/text.js';
import type { Field } from '../../base/fields.js';
import * as field from '../../base/fields.js';
import type { LayerOptions } from '../../base/layer-options.js';
import { axesBelow, rankOf, reshaped, sizeOf, sizesOf } from '../../base/shapes.js';
import type { TensorFunction } from '../../regularizers.js';
import { countByRow } from './categories.js';
import { Lookup, type Token, VOCABULARY } from './lookup.js';

const STANDARDS = ['lower_and_strip_punctuation', 'lower', 'strip_punctuation'] as const;

/** An n-gram is at most this wide, since a text has about as many of each width as it has words. */
const WIDEST_NGRAM = 64;

const TEXT = {
  ...VOCABULARY,
  /** By default, ASCII letters are lowered and ASCII punctuation is dropped. It may be a function of string tensors. */
  standardize: field.optional(
    ((value, reject) => (typeof value === 'function' ? value : field.choice(...STANDARDS)(value, reject))) as Field<
      (typeof STANDARDS)[number] | TensorFunction
    >,
    true,
  ),
  /** `'whitespace'` by default. With null, each text is one token. */
  split: field.optional(field.choice('whitespace', 'character'), true),
  /** The widths of the runs of words that are tokens. One number stands for all widths up to it. */
  ngrams: field.optional<number | readonly number[], number[]>((value, reject) => {
    const widths = field.list(field.count())(value, reject);
    if (widths.length > WIDEST_NGRAM || widths.some((width) => width > WIDEST_NGRAM)) reject(`at most ${WIDEST_NGRAM}`);
    return typeof value === 'number' ? axesBelow(value).map((i) => i + 1) : widths;
  }),
  /** Cuts or pads each row of indices to this length. By default it is that of the batch's longest text. */
  outputSequenceLength: field.optional(field.count()),
};

interface Tokenizing {
  readonly standardize: string | null;
  readonly split: string | null;
  readonly ngrams: readonly number[] | null;
}

function tokensOf(text: string, { standardize, split, ngrams }: Tokenizing): string[] {
  const lowered = standardize?.includes('lower') ? text.replace(/[A-Z]+/g, (run) => run.toLowerCase()) : text;
  const plain = standardize?.includes('punctuation') ? lowered.replace(/[!-/:-@[-`{-~]/g, '') : lowered;
  const words = split === 'whitespace' ? (plain.match(/[^ \t-\r]+/g) ?? []) : split ? [...plain] : [plain];
  const runsOf = (width: number): string[] => words.slice(width - 1).map((_, i) => words.slice(i, i + width).join(' '));
  return ngrams?.flatMap(runsOf) ?? words;
}

/** Gives all the tokens of some texts, and the text that each is from. */
const tokenize = /* @__PURE__ */ hostOp(
  'keras.tokenize',
  ([{ data }]: Strings[], settings: Tokenizing): HostArray[] => {
    const rows = data.map((bytes) => tokensOf(decodeText(bytes), settings));
    const owners = Int32Array.from(rows.flatMap((tokens, row) => tokens.map(() => row)));
    return [
      { shape: [owners.length], data: rows.flat().map(encodeText) },
      { shape: [owners.length], data: owners },
    ];
  },
);

/** The kinds of partition that `ragged.toDense` takes: the number of rows, and then the row of each value. */
const BY_ROW_IDS = [0, 1];

/**
 * Makes a row of indices or of counts of each text. Index 0 is padding, and 1 any word outside the vocabulary.
 *
 * @example
 * ```js
 * const words = new tf.keras.layers.TextVectorization({ outputSequenceLength: 4 });
 * words.adapt(['the cat sat', 'the dog']);
 * ```
 */
export class TextVectorization extends Lookup<typeof TEXT> {
  constructor(options?: LayerOptions<typeof TEXT>) {
    super('TextVectorization', TEXT, options);
    if (this.config.outputMode === 'one_hot')
      refuse('UNSUPPORTED_OP', this.className, "the outputMode 'one_hot' is not supported");
  }

  /** @internal */
  get specials() {
    return { maskToken: '', oovToken: '[UNK]', numOovIndices: 1 };
  }

  override call(x: Value): Value {
    const { outputMode, outputSequenceLength: length } = this.config;
    const [texts, settings] = this.#prepare(x);
    const [tokens, owners] = tokenize(
      [texts],
      [
        ['string', [null]],
        ['int32', [null]],
      ],
      settings,
    );
    const [indices, rows] = [this.indicesOf(tokens), sizeOf(texts, 0)];
    if (outputMode !== 'int')
      return this.weighted(countByRow(indices, owners, rows, this.depth, outputMode === 'multi_hot'));
    const padded = ops.raggedToDense(indices, 0, [-1, length ?? -1], [rows, owners], { partitions: BY_ROW_IDS });
    return ops.ensureShape(padded, { shape: [texts.shape?.[0] ?? -1, length ?? -1] });
  }

  /** @internal */
  protected documentsIn(data: Tensor): Token[][] {
    const [texts, settings] = this.#prepare(data);
    return ((texts as Tensor).data() as string[]).map((text) => tokensOf(text, settings));
  }

  /** The texts as a vector, after any function of the user's, and what remains to be done to them. */
  #prepare(x: Value): [Value, Tokenizing] {
    const { standardize, split, ngrams } = this.config;
    if (rankOf(x) > 2 || (rankOf(x) === 2 && (x.shape?.[1] ?? 1) !== 1)) {
      refuse(
        'INVALID_SHAPE',
        'keras',
        `it must have one text for each sample, but its shape is ${formatShape(x.shape)}`,
        { argument: 'the input' },
      );
    }
    const isCustom = typeof standardize === 'function';
    const texts = expectDType('the input', isCustom ? standardize(x as Tensor) : x, 'string');
    return [reshaped(texts, [sizesOf(x)[0] ?? 1]), { standardize: isCustom ? null : standardize, split, ngrams }];
  }
}
