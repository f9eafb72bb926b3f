import { type Grouping, planQuantized, QUANTIZABLE_DTYPES } from '../../../formats/safetensors/quantized-layout.js';
import { sizeOf } from '../../../runtime/core/stored.js';
import { type DType, dtypeInfo } from '../../../runtime/dtypes.js';
import { formatShape } from '../../../runtime/errors.js';
import type { Context } from '../context.js';
import { partsOf, type StoredTensor } from '../input/stored-tensor.js';
import { findNonFinite } from './finite.js';
import { quantizeTensor } from './quantize-stream.js';
import { tensorSeed } from './rounding.js';
import { scaleCostWarning } from './scale-cost.js';
import { type Job, NOT_SELECTED, type Planner, type Request, reasonToKeep } from './step.js';

/** Biases and norms are a sliver of a model and sensitive to error, so by default only matrices are quantized. */
const DEFAULT_MIN_RANK = 2;

function reasonNotToQuantize(tensor: StoredTensor): string | undefined {
  const narrow = QUANTIZABLE_DTYPES.includes(tensor.dtype) ? undefined : `already ${tensor.dtype}`;
  return reasonToKeep(tensor) ?? narrow ?? (sizeOf(tensor.shape) ? undefined : 'empty');
}

/** Vectors are quantized if the whole model, or all that was asked for, has nothing larger. */
function defaultMinRank({ checkpoint, selected, settings }: Request): number {
  // The matrices may be in the shards that are not here.
  if (checkpoint.partial && !settings.include) return DEFAULT_MIN_RANK;
  // Another tool's matrices still show that the vectors are biases and norms.
  const counted = [...selected].filter((tensor) => tensor.foreign || !reasonNotToQuantize(tensor));
  return Math.min(
    DEFAULT_MIN_RANK,
    counted.reduce((rank, { shape }) => Math.max(rank, shape.length), 0),
  );
}

function groupingFor({ shape, fail }: StoredTensor, options: Grouping, { spell }: Context): Grouping {
  const { blockSize, axis = blockSize && -1 } = options;
  // A scalar has one scale, whatever the layout.
  if (axis === undefined || shape.length === 0) return {};
  if (axis < -shape.length || axis >= shape.length) {
    fail(
      `its shape ${formatShape(shape)} has no axis ${axis}; count from the end, as in ${spell('axis', -1)}, or use ${spell('exclude')}`,
    );
  }
  return { axis: axis < 0 ? axis + shape.length : axis, blockSize };
}

export const planQuantize: Planner = (request) => {
  const { checkpoint, selected, settings, context } = request;
  const to = settings.to as DType;
  const hasZeroPoint = settings.zeroPoint || dtypeInfo(to).kind === 'uint';
  const minRank = settings.minRank ?? defaultMinRank(request);
  const taken = new Set(checkpoint.tensors.flatMap(partsOf<StoredTensor>).map(({ name }) => name));

  return async (tensor) => {
    const { name, shape } = tensor;
    const reason = selected.has(tensor) ? reasonNotToQuantize(tensor) : NOT_SELECTED;
    if (reason) return reason;
    if (shape.length < minRank) return `below ${context.spell('minRank', minRank)}`;
    const grouping = groupingFor(tensor, settings, context);
    const problem = settings.keepNonFinite && (await findNonFinite(tensor, context.pieceSize));
    if (problem) {
      context.warn({ kind: 'non-finite', tensor: name, message: `${problem}, so it was kept as it is` });
      return 'not finite';
    }
    const output = planQuantized(tensor, to, grouping, hasZeroPoint, taken);
    const warning = scaleCostWarning(output, context);
    if (warning) context.warn(warning);
    const seed = await tensorSeed(name, settings, context.reject);
    return { output, run: (job: Job) => quantizeTensor({ tensor, output, seed, job }) };
  };
};
