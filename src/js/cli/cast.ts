import {
  cast,
  type DType,
  dtypeInfo,
  fromBytes,
  round,
  saturateCast,
  stochasticCast,
  type Tensor,
  tidy,
} from '../index.js';
import { errorSums } from '../ops/compare.js';
import { type ConversionOptions, convert, type Job, type Step } from './conversion.js';
import { addErrors, NO_ERROR } from './error-report.js';
import { RangeWatch } from './range-watch.js';
import { checkRounding, type RoundingOptions, tensorSeed } from './rounding.js';
import type { StoredTensor } from './stored-tensor.js';
import { valueDType, valuePieces } from './values.js';

export interface CastOptions extends ConversionOptions, RoundingOptions {
  saturate?: boolean;
}

/** Why neither cast nor quantize touches a tensor, if they do not. */
export function reasonToKeep({ dtype, opaque, quantization }: StoredTensor): string | undefined {
  if (quantization) return 'already quantized';
  if (opaque) return 'no such dtype here';
  const { kind } = dtypeInfo(dtype);
  if (kind === 'float') return undefined;
  return kind === 'int' || kind === 'uint' ? 'integer' : kind;
}

function roundToNearest(x: Tensor, dtype: DType, saturate = false): Tensor {
  // A cast to an integer truncates.
  if (dtypeInfo(dtype).kind !== 'float') return cast(round(x), dtype);
  return saturate ? saturateCast(x, dtype) : cast(x, dtype);
}

/** Casts the numbers that a tensor stands for. */
export function castStep(tensor: StoredTensor, dtype: DType, options: CastOptions): Step {
  const output = { name: tensor.name, dtype, shape: tensor.shape };
  async function run(job: Job) {
    const writer = job.writer(output);
    const seed = tensorSeed(tensor.name, options);
    const from = valueDType(tensor);
    const watch = new RangeWatch(dtype);
    let sums = NO_ERROR;
    for await (const [{ start, count }, bytes] of valuePieces(tensor, job.pieceSize)) {
      const converted = tidy(() => {
        const stored = fromBytes(bytes, from, [count]);
        const x = dtypeInfo(from).storageOnly ? cast(stored, 'float32') : stored;
        const result = seed
          ? stochasticCast(x, dtype, { seed, offset: start })
          : roundToNearest(x, dtype, options.saturate);
        const pieceSums = errorSums(x, result);
        watch.add(x, result, pieceSums);
        sums = addErrors(sums, pieceSums);
        return result.bytes();
      });
      await writer.append(converted);
      job.advance(count);
    }
    return { sums, overflow: watch.overflow, warnings: watch.warnings() };
  }
  return { output, run };
}

export function castCommand(input: string, output: string, options: CastOptions & { to: DType }): Promise<void> {
  checkRounding(options);
  const { to } = options;
  const plan = (tensor: StoredTensor) =>
    reasonToKeep(tensor) ?? (tensor.dtype === to ? `already ${to}` : castStep(tensor, to, options));
  return convert(input, output, options, () => plan);
}
