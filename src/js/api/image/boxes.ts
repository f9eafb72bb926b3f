import type { Arg } from '../../graph/dispatch/bind.js';
import { bind, bindAll, type Value } from '../../graph/dispatch/bind.js';
import { settingInput } from '../../graph/dispatch/integers.js';
import type { Alike, Integer, Integers, NameOption, Operand, Result } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { suppressByOverlaps } from '../../lib/overlaps.js';
import { compose } from '../calling/invoke.js';
import { indexOperand, operand, operandsAlike } from '../calling/operands.js';

/** Options of `image.cropAndResize`. */
export interface CropOptions extends NameOption {
  /** `'bilinear'` by default. */
  method?: 'bilinear' | 'nearest';
  /** What a sample outside the image gives, 0 by default. */
  extrapolationValue?: number;
}

/**
 * Cuts boxes out of a batch of images and resizes each to `cropSize`, as float32. A box is `[top, left, bottom, right]`
 * as shares of the image that its entry of `boxIndices` names.
 */
export const cropAndResize: <X extends Operand, B extends Operand>(
  image: X,
  boxes: B,
  boxIndices: Operand,
  cropSize: Integers,
  options?: CropOptions,
) => Result<X | B, 'float32'> = (...args) =>
  compose(
    'image.cropAndResize',
    'image boxes boxIndices cropSize; method extrapolationValue',
    args,
    (image: Arg, boxes: unknown, owners: unknown, size: unknown, { method, extrapolationValue }: CropOptions) => {
      const inputs = [image, operand(boxes, 'float32'), operand(owners, 'int32'), settingInput('', 'cropSize', size)];
      return bind('cropAndResize', inputs, { method, extrapolationValue });
    },
  );

/** Options of `image.nonMaxSuppression`. */
export interface SuppressionOptions extends NameOption {
  /** A box that overlaps a better one by more than this share of their union is dropped. It is 0.5 by default. */
  iouThreshold?: Operand;
  /** A box is kept only if its score is above this. */
  scoreThreshold?: Operand;
}

/** Options of `image.nonMaxSuppressionWithScores`. */
export interface SoftSuppressionOptions extends SuppressionOptions {
  /** Above 0, an overlap lowers a box's score instead of dropping it (Soft-NMS). */
  softNmsSigma?: Operand;
}

function suppress(boxes: unknown, scores: unknown, most: unknown, options: SoftSuppressionOptions): Value[] {
  const { iouThreshold = 0.5, scoreThreshold = -Infinity, softNmsSigma = 0 } = options;
  const settings = [settingInput('', 'maxOutputSize', most), iouThreshold, scoreThreshold, softNmsSigma];
  return bindAll('nonMaxSuppression', [...operandsAlike([boxes, scores], 'float32'), ...settings]).slice(0, 2);
}

/** The indices of the best boxes that do not overlap a better one, best first. A box is `[top, left, bottom, right]`. */
export const nonMaxSuppression: <B extends Operand, S extends Operand>(
  boxes: B,
  scores: S,
  maxOutputSize: Integer,
  options?: SuppressionOptions,
) => Result<B | S, 'int32'> = (...args) =>
  compose(
    'image.nonMaxSuppression',
    'boxes scores maxOutputSize; iouThreshold scoreThreshold',
    args,
    (...given: Parameters<typeof suppress>) => suppress(...given)[0],
  );

/** As `nonMaxSuppression`, with the scores of the chosen boxes too. */
export const nonMaxSuppressionWithScores: <B extends Operand, S extends Operand>(
  boxes: B,
  scores: S,
  maxOutputSize: Integer,
  options?: SoftSuppressionOptions,
) => [indices: Result<B | S, 'int32'>, scores: Alike<S, B>] = (...args) =>
  compose(
    'image.nonMaxSuppressionWithScores',
    'boxes scores maxOutputSize; iouThreshold scoreThreshold softNmsSigma',
    args,
    suppress,
  );

/** Options of `image.combinedNonMaxSuppression`. */
export interface CombinedSuppressionOptions extends SuppressionOptions {
  /** Gives no more places than `maxOutputSizePerClass` times the classes. */
  padPerClass?: boolean;
  /** Clips the corners to [0, 1], which is the default. */
  clipBoxes?: boolean;
}

/**
 * Suppresses boxes class by class, and keeps the best `maxTotalSize` of each image, padded with zeros. `boxes` is
 * `[batch, n, 1 or classes, 4]` and `scores` is `[batch, n, classes]`.
 */
export const combinedNonMaxSuppression: <B extends Operand, S extends Operand>(
  boxes: B,
  scores: S,
  maxOutputSizePerClass: Integer,
  maxTotalSize: Integer,
  options?: CombinedSuppressionOptions,
) => Record<'nmsedBoxes' | 'nmsedScores' | 'nmsedClasses', Result<B | S, 'float32'>> & {
  validDetections: Result<B | S, 'int32'>;
} = (...args) =>
  compose(
    'image.combinedNonMaxSuppression',
    'boxes scores maxOutputSizePerClass maxTotalSize; iouThreshold scoreThreshold padPerClass clipBoxes',
    args,
    (boxes: unknown, scores: unknown, perClass: unknown, total: unknown, options: CombinedSuppressionOptions) => {
      const { iouThreshold = 0.5, scoreThreshold = -Infinity, padPerClass, clipBoxes } = options;
      const [nmsedBoxes, nmsedScores, nmsedClasses, validDetections] = ops.combinedNonMaxSuppression(
        operand(boxes, 'float32'),
        operand(scores, 'float32'),
        settingInput('', 'maxOutputSizePerClass', perClass),
        settingInput('', 'maxTotalSize', total),
        iouThreshold,
        scoreThreshold,
        { padPerClass, clipBoxes },
      );
      return { nmsedBoxes, nmsedScores, nmsedClasses, validDetections };
    },
  );

/** As `nonMaxSuppression`, given a matrix of how much each box overlaps each other one. */
export const nonMaxSuppressionOverlaps: <B extends Operand, S extends Operand>(
  overlaps: B,
  scores: S,
  maxOutputSize: Integer,
  options?: NameOption & { overlapThreshold?: Operand; scoreThreshold?: Operand },
) => Result<B | S, 'int32'> = (...args) =>
  compose(
    'image.nonMaxSuppressionOverlaps',
    'overlaps scores maxOutputSize; overlapThreshold scoreThreshold',
    args,
    (overlaps: unknown, scores: unknown, most: unknown, { overlapThreshold = 0.5, scoreThreshold = -Infinity }) => {
      const [matrix, given, ...thresholds] = [overlaps, scores, overlapThreshold, scoreThreshold].map((x) =>
        operand(x, 'float32'),
      );
      return suppressByOverlaps(matrix, given, indexOperand(most), ...thresholds);
    },
  );
