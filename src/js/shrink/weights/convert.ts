// Plans every tensor, lays out the files, fills them, and reports.

import { type Comparison, summarizeError } from '../../api/compare.js';
import { quote } from '../../runtime/errors.js';
import type { WeightsWarning } from './context.js';
import { addErrors, NO_ERROR } from './error-sums.js';
import { openCheckpoint, requireReadable } from './input/checkpoint.js';
import type { WeightsSource } from './input/source.js';
import { type StoredTensor, storedBytes, typeName } from './input/stored-tensor.js';
import { type ConvertOptions, checkConvertOptions } from './options.js';
import { outputFormat } from './output/layout.js';
import { type Written, writeFiles } from './output/write-files.js';
import { planCast } from './steps/cast.js';
import { planDequantize } from './steps/dequantize.js';
import { planQuantize } from './steps/quantize.js';
import { copyStep, omitStep, type Request, type Step } from './steps/step.js';
import { plural } from './wording.js';

/** A row of a {@link Conversion}. */
export interface ConvertedTensor {
  /** Its name in the input. */
  name: string;
  /** Its shape in the input. */
  shape: readonly number[];
  /** Its dtype before. */
  from: string;
  /** Its dtype after. */
  to: string;
  /** Its size before, with any scales and zero points. */
  inputBytes: number;
  /** Its size after. */
  outputBytes: number;
  /** Why it was not converted, if it was not. */
  kept?: string;
  /** Whether the output goes without it. `kept` then says why. */
  omitted?: boolean;
  /** What converting it cost. */
  error?: Comparison;
  /** How many of its values a cast found outside the target's range. */
  overflow?: number;
}

/** What {@link convertWeights} gives. */
export interface Conversion {
  /** The files that were written, unless `createFile` took them. */
  files: File[];
  /** The size of the input's files. */
  inputBytes: number;
  /** The size of the output's files. */
  outputBytes: number;
  /** Over all the converted tensors; absent if there are none. */
  error?: Comparison;
  /** Every tensor of the input, in its order. */
  tensors: ConvertedTensor[];
  /** What the user should hear of, even if they do not read the rows. */
  warnings: WeightsWarning[];
}

const PLANNERS = { cast: planCast, quantize: planQuantize, dequantize: planDequantize };

function selectTensors({
  checkpoint: { tensors },
  context,
}: Pick<Request, 'checkpoint' | 'context'>): Set<StoredTensor> {
  const names = context.select(tensors.map(({ name }) => name));
  const selected = tensors.filter(({ name }) => names.has(name));
  for (const tensor of selected) requireReadable(tensor, context);
  return new Set(selected);
}

async function planSteps(request: Request): Promise<Map<StoredTensor, Step>> {
  const { checkpoint, settings, context } = request;
  const holdsMembers = settings.output !== undefined && outputFormat(settings.output) === 'npz';
  const plan = PLANNERS[settings.action](request);
  const steps = new Map<StoredTensor, Step>();
  for (const tensor of checkpoint.tensors) {
    const step = await plan(tensor);
    if (typeof step !== 'string') steps.set(tensor, step);
    else if (tensor.member === undefined || holdsMembers) steps.set(tensor, copyStep(tensor, step));
    else {
      const message = `left out, since only an .npz file can hold ${tensor.unreadable ? 'it' : 'strings'}`;
      context.warn({ kind: 'left-out', tensor: tensor.name, message });
      steps.set(tensor, omitStep('not numbers'));
    }
  }
  return steps;
}

function warnOfWholeFile({ checkpoint, selected, settings, context }: Request, steps: Map<StoredTensor, Step>): void {
  const { input, files, partial } = checkpoint;
  const leftAlone = [...selected].filter(
    (tensor) => tensor.foreign?.values === tensor && steps.get(tensor)?.output === tensor,
  );
  if (leftAlone.length > 0) {
    const { name, foreign } = leftAlone[0];
    const example = `${quote(name)} with ${quote(foreign?.scale.name ?? '')}`;
    context.warn({
      kind: 'other-tool',
      message: `left alone ${plural(leftAlone.length, 'tensor')} that another tool quantized, such as ${example}`,
      remedy: foreign?.restored ? 'dequantize the file first' : 'only that tool can apply scales in this layout',
    });
  }
  if (partial) {
    const message = `${input.name} came without its other shards, which may hold its tensors' scales`;
    context.warn({ kind: 'shard', message, remedy: 'convert their folder as a whole' });
  }
  const { output } = settings;
  if (output && outputFormat(output) !== 'safetensors' && files.some(({ metadata }) => Object.keys(metadata).length)) {
    context.warn({ kind: 'left-out', message: `${output} has no metadata: only .safetensors can hold it` });
  }
}

function rowOf({ tensor, output, outputBytes, kept, sums, overflow }: Written): ConvertedTensor {
  return {
    name: tensor.name,
    shape: tensor.shape,
    from: typeName(tensor),
    to: kept || !output ? typeName(tensor) : output.dtype,
    inputBytes: storedBytes(tensor),
    outputBytes,
    kept,
    omitted: output ? undefined : true,
    error: sums && summarizeError(sums),
    overflow,
  };
}

/**
 * Casts, quantizes or dequantizes a weights file or a sharded checkpoint, a piece at a time, and reports what that cost.
 * Tensors that are not converted are copied. This is what the `tensorcast` command runs.
 */
export async function convertWeights(source: WeightsSource, options: ConvertOptions): Promise<Conversion> {
  const { settings, context } = checkConvertOptions(options);
  const { action, output } = settings;
  if (output !== undefined && outputFormat(output) !== 'safetensors' && action === 'quantize') {
    context.reject(`only a .safetensors file can hold values with their scales, so ${output} cannot`);
  }
  const checkpoint = await openCheckpoint(source, context);
  const request = { checkpoint, selected: selectTensors({ checkpoint, context }), settings, context };
  const steps = await planSteps(request);
  const { written, files, outputBytes } = await writeFiles(request, steps);
  warnOfWholeFile(request, steps);
  const sums = written.flatMap((row) => row.sums ?? []);
  return {
    files,
    inputBytes: checkpoint.bytes,
    outputBytes,
    error: sums.length ? summarizeError(sums.reduce(addErrors, NO_ERROR)) : undefined,
    tensors: written.map(rowOf),
    warnings: context.warnings,
  };
}
