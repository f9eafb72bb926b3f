import { errorSums } from '../../../api/compare.js';
import { cast, fromBytes, round, saturateCast, stochasticCast } from '../../../api/index.js';
import { type DType, dtypeInfo } from '../../../runtime/dtypes.js';
import { tidy } from '../../../runtime/scope.js';
import type { Tensor } from '../../../runtime/tensor.js';
import { addErrors, NO_ERROR } from '../error-sums.js';
import type { StoredTensor } from '../input/stored-tensor.js';
import { valueDType, valuePieces } from '../input/values.js';
import type { Settings } from '../options.js';
import { RangeWatch } from './range-watch.js';
import { tensorSeed } from './rounding.js';
import { type Job, NOT_SELECTED, type Planner, reasonToKeep, type Step } from './step.js';

export function roundToNearest(x: Tensor, dtype: DType, saturate = false): Tensor {
  // A cast to an integer truncates.
  if (dtypeInfo(dtype).kind !== 'float') return cast(round(x), dtype);
  return saturate ? saturateCast(x, dtype) : cast(x, dtype);
}

/** Casts the numbers that a tensor stands for. */
export function castStep(tensor: StoredTensor, dtype: DType, settings: Settings): Step {
  const output = { name: tensor.name, dtype, shape: tensor.shape };
  async function run(job: Job) {
    const { context } = job;
    const writer = job.writer(output);
    const seed = await tensorSeed(tensor.name, settings, context.reject);
    const from = valueDType(tensor);
    const watch = new RangeWatch(dtype);
    let sums = NO_ERROR;
    for await (const [{ start, count }, bytes] of valuePieces(tensor, context.pieceSize)) {
      const converted = tidy(() => {
        const stored = fromBytes(bytes, from, [count]);
        const x = dtypeInfo(from).storageOnly ? cast(stored, 'float32') : stored;
        const result = seed
          ? stochasticCast(x, dtype, { seed, offset: start })
          : roundToNearest(x, dtype, settings.saturate);
        const pieceSums = errorSums(x, result);
        watch.add(x, result, pieceSums);
        sums = addErrors(sums, pieceSums);
        job.observe(x, result);
        return result.bytes();
      });
      await writer.append(converted);
      job.advance(count);
    }
    for (const warning of watch.warnings(sums, context)) context.warn({ ...warning, tensor: tensor.name });
    return { sums, overflow: watch.overflow };
  }
  return { output, run };
}

export const planCast: Planner =
  ({ selected, settings }) =>
  (tensor) => {
    if (!selected.has(tensor)) return NOT_SELECTED;
    const to = settings.to as DType;
    return reasonToKeep(tensor) ?? (tensor.dtype === to ? `already ${to}` : castStep(tensor, to, settings));
  };
