import type { ErrorSums } from '../../../api/compare.js';
import type { PlannedTensor, TensorSpec } from '../../../formats/safetensors/quantized-layout.js';
import { dtypeInfo } from '../../../runtime/dtypes.js';
import type { Tensor } from '../../../runtime/tensor.js';
import type { Context } from '../context.js';
import type { Checkpoint } from '../input/checkpoint.js';
import { partsOf, type StoredTensor } from '../input/stored-tensor.js';
import { storedPieces } from '../input/values.js';
import type { Settings } from '../options.js';
import type { TensorWriter } from '../output/tensor-writer.js';

/** What a step works with. */
export interface Job {
  context: Context;
  writer(part: TensorSpec): TensorWriter;
  advance(elements: number): void;
  observe(before: Tensor, after: Tensor): void;
}

/** How one tensor fared. */
export interface Outcome {
  /** Why it was not converted. */
  kept?: string;
  sums?: ErrorSums;
  /** How many values were outside the target's range. */
  overflow?: number;
}

/** A tensor to write. An .npz member that is copied whole brings its name and size. */
export type OutputTensor = PlannedTensor & Partial<Pick<StoredTensor, 'member' | 'byteLength'>>;

/** What becomes of one tensor. */
export interface Step {
  /** Absent if the tensor is not written. */
  output?: OutputTensor;
  run(job: Job): Promise<Outcome>;
}

export interface Request {
  checkpoint: Checkpoint;
  selected: ReadonlySet<StoredTensor>;
  settings: Settings;
  context: Context;
}

/** Sees the whole checkpoint, then decides on each tensor: a step, or the reason to keep it as it is. */
export type Planner = (request: Request) => (tensor: StoredTensor) => Step | string | Promise<Step | string>;

export const NOT_SELECTED = 'not selected';

/** Why neither cast nor quantize touches a tensor, if they do not. */
export function reasonToKeep({ dtype, opaque, quantization, foreign }: StoredTensor): string | undefined {
  if (quantization) return 'already quantized';
  if (foreign) return 'quantized by another tool';
  if (opaque) return opaque === 'string' ? opaque : 'no such dtype here';
  const { kind } = dtypeInfo(dtype);
  if (kind === 'float') return undefined;
  return kind === 'int' || kind === 'uint' ? 'integer' : kind;
}

export function omitStep(reason: string): Step {
  return { run: async () => ({ kept: reason }) };
}

export function copyStep(tensor: StoredTensor, reason: string): Step {
  async function run(job: Job): Promise<Outcome> {
    for (const part of partsOf<StoredTensor>(tensor)) {
      const writer = job.writer(part);
      for await (const [range, bytes] of storedPieces(part, job.context.pieceSize)) {
        await writer.append(bytes);
        if (part === tensor) job.advance(range.count);
      }
    }
    return { kept: reason };
  }
  return { output: tensor, run };
}
