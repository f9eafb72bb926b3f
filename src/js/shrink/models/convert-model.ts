import { summarizeError } from '../../api/compare.js';
import { SHARD_BYTES } from '../../formats/manifest-writer.js';
import type { ModelSource } from '../../formats/sources/source.js';
import type { TensorDef } from '../../formats/tensor-def.js';
import type { LoadOptions } from '../../models/frontend.js';
import type { Program } from '../../models/program.js';
import { readModel } from '../../models/read-model.js';
import { checkInteger, checkOptions } from '../../runtime/arguments.js';
import { type DTypeLike, optionalType } from '../../runtime/dtypes.js';
import { describe } from '../../runtime/errors.js';
import { Context } from '../weights/context.js';
import type { Conversion, ConvertedTensor } from '../weights/convert.js';
import { addErrors, NO_ERROR } from '../weights/error-sums.js';
import { type ConvertOptions, checkConvertOptions } from '../weights/options.js';
import { layerWeights } from './layer-weights.js';
import { deliver, exportedDraft, shrunkDraft } from './model-files.js';
import { type Narrower, narrow, storedBytes } from './narrow.js';

/** Options of {@link convertModel}. They are the flags of the command that has the action's name. */
export interface ConvertModelOptions
  extends Omit<ConvertOptions, 'action' | 'to' | 'output' | 'onValues' | 'inputDtype'>,
    Pick<LoadOptions, 'tags' | 'fetchOptions'> {
  /** `'convert'` writes a TensorFlow.js graph model. The others write a model that `loadModel` runs. */
  action: ConvertOptions['action'] | 'convert';
  /** The dtype of the layers' weights. To convert, it is optional, and float16 or uint8. */
  to?: DTypeLike;
  /** The one signature to convert. The default is `'serving_default'`, or else the first. */
  signature?: string;
  /** The most bytes in each file of weights, 4 MiB by default. */
  shardSize?: number;
}

const CALLER = 'convertModel';

function checkSettings(options: Omit<ConvertModelOptions, 'tags' | 'signature' | 'shardSize'>): {
  settings: Narrower;
  context: Context;
} {
  if (options.action !== 'convert') return checkConvertOptions(options as ConvertOptions, CALLER);
  checkOptions(CALLER, options, [
    'action',
    'to',
    'include',
    'exclude',
    'createFile',
    'onProgress',
    'signal',
    'spellOption',
  ]);
  const context = new Context(CALLER, options);
  const to = optionalType(CALLER, options.to)?.name;
  if (to && to !== 'float16' && to !== 'uint8') {
    context.reject(
      `TensorFlow.js reads weights in float16 or uint8, not ${to}; for others, quantize or cast the model`,
      'INVALID_DTYPE',
    );
  }
  return { settings: { ...options, to, action: to === 'uint8' ? 'affine' : 'cast' }, context };
}

const storedAs = ({ dtype, narrowing }: TensorDef): string => narrowing?.dtype ?? dtype;

/** The model with its layers' weights narrowed, and a row for each of those. */
async function withNarrowWeights(
  model: Program,
  names: ReadonlyMap<TensorDef, string>,
  settings: Narrower,
  context: Context,
): Promise<Pick<Conversion, 'tensors' | 'error'> & { replaced: Map<TensorDef, TensorDef> }> {
  const weights = [...layerWeights(CALLER, model)].map(([def, reading]) => ({
    def,
    reading,
    name: names.get(def) as string,
  }));
  const selected = context.select(weights.map(({ name }) => name));
  const advance = context.progress(weights.length);
  const replaced = new Map<TensorDef, TensorDef>();
  const tensors: ConvertedTensor[] = [];
  let sums = NO_ERROR;
  for (const { def, reading, name } of weights) {
    const isChosen = selected.has(name) && def.shape.length >= (settings.minRank ?? 0);
    let outcome = isChosen ? await narrow(def, name, reading, settings, context) : 'not selected';
    const row = { name, shape: def.shape, from: storedAs(def), to: storedAs(def), inputBytes: storedBytes(def) };
    if (
      typeof outcome !== 'string' &&
      outcome.tensor.narrowing?.groups &&
      storedBytes(outcome.tensor) >= row.inputBytes
    ) {
      outcome = 'with its scales it would be no smaller';
    }
    if (typeof outcome === 'string') {
      tensors.push({ ...row, outputBytes: row.inputBytes, kept: outcome });
    } else {
      tensors.push({
        ...row,
        to: storedAs(outcome.tensor),
        outputBytes: storedBytes(outcome.tensor),
        error: summarizeError(outcome.sums),
      });
      replaced.set(def, outcome.tensor);
      sums = addErrors(sums, outcome.sums);
    }
    advance(name, 1);
  }
  const error = replaced.size > 0 ? summarizeError(sums) : undefined;
  return { replaced, tensors, error };
}

/**
 * Writes a model again: for TensorFlow.js, or with its layers' weights cast or quantized, each along the axis that its
 * layer suits. Biases, shapes and other constants are left alone. `source` is anything that `loadModel` takes.
 */
export async function convertModel(source: ModelSource, options: ConvertModelOptions): Promise<Conversion> {
  const { tags, fetchOptions, signature, shardSize = SHARD_BYTES, ...rest } = { ...options };
  const { settings, context } = checkSettings(rest);
  const isForTensorFlowJs = rest.action === 'convert';
  if (checkInteger(CALLER, 'shardSize', shardSize) < 1024)
    context.reject(`${context.spell('shardSize')} must be 1024 or more`);
  if (signature !== undefined && !isForTensorFlowJs)
    context.reject(`to ${rest.action} keeps every signature, so ${describe(signature)} cannot be chosen`);

  const { program, byteLength } = await readModel(CALLER, source, { tags, fetchOptions, signal: rest.signal });
  const needed = program.mapWeights((tensor) => tensor);
  const exported = isForTensorFlowJs
    ? (await import('../export/export.js')).exportSignature(CALLER, needed, signature, context)
    : undefined;
  const draft = exported ? await exportedDraft(CALLER, exported, shardSize) : shrunkDraft(needed, shardSize);
  const { replaced, tensors, error } =
    exported && settings.to === undefined
      ? { replaced: new Map(), tensors: [], error: undefined }
      : await withNarrowWeights(draft.program, draft.names, settings, context);
  const outputs = draft.files(replaced);
  const outputBytes = outputs.flatMap(({ parts }) => parts).reduce((sum, { length }) => sum + length, 0);
  const files = await deliver(outputs, settings.createFile, context);
  return { files, tensors, inputBytes: byteLength, outputBytes, error, warnings: context.warnings };
}
