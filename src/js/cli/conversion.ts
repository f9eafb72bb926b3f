// What cast, quantize and dequantize share: plan every tensor, lay out the file, fill it, and report.
import { stat } from 'node:fs/promises';
import type { Extent } from '../io/safetensors-header.js';
import { type Checkpoint, type ReadOptions, withCheckpoint } from './checkpoint.js';
import { type Outcome, reportConversion, type TensorResult } from './conversion-report.js';
import { OutputFile } from './output-file.js';
import { layOutOutput, outputFormat } from './output-layout.js';
import { withProgress } from './progress.js';
import type { PlannedTensor } from './scheme.js';
import { type Selection, select } from './selection.js';
import { partsOf, readableCount, type StoredTensor, type TensorSpec } from './stored-tensor.js';
import { TensorWriter } from './tensor-writer.js';
import { warn } from './terminal.js';
import { storedPieces } from './values.js';

export interface ConversionOptions extends ReadOptions, Selection {
  force?: boolean;
  json?: boolean;
}

/** What a step works with. */
export interface Job {
  pieceSize: number;
  writer(part: TensorSpec): TensorWriter;
  advance(elements: number): void;
}

/** What becomes of one tensor. */
export interface Step {
  output: PlannedTensor;
  run(job: Job): Promise<Outcome>;
}

/** Given the file and its selected tensors, decides on each: a step, or the reason to keep it as it is. */
export type Planner = (checkpoint: Checkpoint, selected: StoredTensor[]) => (tensor: StoredTensor) => Step | string;

function copyStep(tensor: StoredTensor, reason: string): Step {
  async function run(job: Job): Promise<Outcome> {
    for (const part of partsOf<StoredTensor>(tensor)) {
      const writer = job.writer(part);
      for await (const [{ count }, bytes] of storedPieces(part, job.pieceSize)) {
        await writer.append(bytes);
        if (part === tensor) job.advance(count);
      }
    }
    return { kept: reason };
  }
  return { output: tensor, run };
}

export async function convert(
  input: string,
  output: string,
  options: ConversionOptions,
  planner: Planner,
): Promise<void> {
  const isSafetensors = outputFormat(output) === 'safetensors';
  await withCheckpoint(input, options, async (checkpoint) => {
    const { file: source, tensors, metadata } = checkpoint;
    const selected = select(
      tensors.map(({ name }) => name),
      options,
    );
    const plan = planner(
      checkpoint,
      tensors.filter(({ name }) => selected.has(name)),
    );
    const steps = tensors.map((tensor) => {
      const step = selected.has(tensor.name) ? plan(tensor) : 'not selected';
      return typeof step === 'string' ? copyStep(tensor, step) : step;
    });
    const layout = layOutOutput(
      output,
      steps.map((step) => step.output),
      metadata,
    );
    const extentOf = (part: TensorSpec) => layout.extents.get(part.name) as Extent;

    const results: TensorResult[] = [];
    const total = tensors.reduce((sum, tensor) => sum + readableCount(tensor), 0);
    await OutputFile.create(output, source, options.force ?? false, (file) =>
      withProgress(total, async (advance) => {
        for (const [i, tensor] of tensors.entries()) {
          const outcome = await steps[i].run({
            pieceSize: options.pieceSize,
            writer: (part) => new TensorWriter(file, part, extentOf(part), isSafetensors),
            advance: (elements) => advance(tensor.name, elements),
          });
          const planned = steps[i].output;
          const outputBytes = partsOf<TensorSpec>(planned).reduce((sum, part) => sum + extentOf(part).byteLength, 0);
          results.push({ tensor, output: planned, outputBytes, ...outcome });
        }
        await layout.finish(file);
      }),
    );

    const files = { input, output, inputBytes: source.size, outputBytes: (await stat(output)).size };
    reportConversion(files, results, options.json);
    if (!isSafetensors && Object.keys(metadata).length)
      warn(`${output} has no metadata: only .safetensors can hold it`);
  });
}
