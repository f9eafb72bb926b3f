// The decoders take logits of shape [time, batch, classes], and the length of each sequence.
import type { Alike, NameOption, Operand, Result } from '../../graph/operand-types.js';
import type { SparseValue } from '../../graph/sparse-value.js';
import { decodeByBeamSearch, decodeGreedily } from '../../lib/sparse/ctc.js';
import { compose } from '../calling/invoke.js';
import { flag, floatOperand, indexOperand, integer } from '../calling/operands.js';

/** Gives a sparse matrix for each path, with a row of labels for each sequence, and scores of shape `[batch, paths]`. */
export type CtcDecoder<Options> = <X extends Operand>(
  inputs: X,
  sequenceLength: Operand,
  options?: Options,
) => [decoded: SparseValue<Result<X, 'int64'>>[], scores: Alike<X>];

/** Options of `nn.ctcGreedyDecoder`. */
export interface GreedyDecoderOptions extends NameOption {
  /** Takes a run of one class as one label, which is the default. */
  mergeRepeated?: boolean;
  /** The class that stands for no label, the last by default. */
  blankIndex?: number | null;
}

/** Takes the likeliest class at each step. A score is the negated sum of those logits. */
export const ctcGreedyDecoder: CtcDecoder<GreedyDecoderOptions> = (...args) =>
  compose(
    'nn.ctcGreedyDecoder',
    'inputs sequenceLength; mergeRepeated blankIndex',
    args,
    (inputs: unknown, lengths: unknown, { mergeRepeated = true, blankIndex }: GreedyDecoderOptions) => {
      const { paths, scores } = decodeGreedily(
        floatOperand(inputs),
        indexOperand(lengths),
        flag('mergeRepeated', mergeRepeated),
        integer('blankIndex', blankIndex ?? -1),
      );
      return [paths, scores];
    },
  );

/** Options of `nn.ctcBeamSearchDecoder`. */
export interface BeamSearchOptions extends NameOption {
  /** How many prefixes are kept at each step, 100 by default. */
  beamWidth?: number;
  /** How many paths to give, 1 by default. */
  topPaths?: number;
}

/** Searches for the likeliest labels. The last class is the blank, and a score is a log probability. */
export const ctcBeamSearchDecoder: CtcDecoder<BeamSearchOptions> = (...args) =>
  compose(
    'nn.ctcBeamSearchDecoder',
    'inputs sequenceLength; beamWidth topPaths',
    args,
    (inputs: unknown, lengths: unknown, { beamWidth = 100, topPaths = 1 }: BeamSearchOptions) => {
      const { paths, scores } = decodeByBeamSearch(
        floatOperand(inputs),
        indexOperand(lengths),
        integer('beamWidth', beamWidth),
        integer('topPaths', topPaths),
        false,
      );
      return [paths, scores];
    },
  );
