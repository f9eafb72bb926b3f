import { summarizeError } from '../../api/compare.js';
import { concatenate, encodeText } from '../../formats/bytes.js';
import { Json } from '../../formats/json.js';
import { Manifest, type OutputFile, SHARD_BYTES } from '../../formats/manifest-writer.js';
import type { ModelSource } from '../../formats/sources/source.js';
import type { TensorDef } from '../../formats/tensor-def.js';
import type { LoadOptions } from '../../models/frontend.js';
import type { Program } from '../../models/program.js';
import { weightsOf } from '../../models/program.js';
import { readModel } from '../../models/read-model.js';
import { shrunkJson } from '../../models/shrunk-model.js';
import { checkInteger, checkOptions } from '../../runtime/arguments.js';
import { type DTypeLike, optionalType } from '../../runtime/dtypes.js';
import { describe } from '../../runtime/errors.js';
import { Context } from '../weights/context.js';
import type { Conversion, ConvertedTensor } from '../weights/convert.js';
import { addErrors, NO_ERROR } from '../weights/error-sums.js';
import { type ConvertOptions, checkConvertOptions } from '../weights/options.js';
import { layerWeights } from './layer-weights.js';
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
  names: Map<TensorDef, string>,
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

async function deliver(outputs: readonly OutputFile[], { createFile }: Narrower, context: Context): Promise<File[]> {
  if (!createFile) return outputs.map(({ name, parts }) => new File(parts as BlobPart[], name));
  for (const { name, parts } of outputs) {
    const file = await createFile(name);
    await file.write(concatenate(parts, context.reject), 0);
    await file.close?.();
  }
  return [];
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
  const manifest = new Manifest();
  const exported = isForTensorFlowJs
    ? (await import('../export/export.js')).exportSignature(CALLER, needed, signature, context)
    : undefined;
  let whole = needed;
  if (exported && settings.to !== undefined) {
    const { graphModelProgram } = await import('../../models/frontends/tfjs/index.js');
    whole = await graphModelProgram(new Json(exported.json, context.reject), exported.weights);
  }
  const names = exported ? new Map(Array.from(exported.weights, ([name, def]) => [def, name])) : weightsOf(needed);
  const { replaced, tensors, error } =
    exported && settings.to === undefined
      ? { replaced: new Map(), tensors: [], error: undefined }
      : await withNarrowWeights(whole, names, settings, context);
  for (const [name, tensor] of exported?.weights ?? []) manifest.add(name, replaced.get(tensor) ?? tensor);
  const json =
    exported?.json ??
    shrunkJson(
      needed.mapWeights((def) => replaced.get(def) ?? def),
      manifest,
    );
  const { weightsManifest, shards } = manifest.finish(shardSize);
  const outputs = [
    ...shards,
    { name: 'model.json', parts: [encodeText(JSON.stringify({ ...json, weightsManifest }))] },
  ];
  const outputBytes = outputs.flatMap(({ parts }) => parts).reduce((sum, { length }) => sum + length, 0);
  const files = await deliver(outputs, settings, context);
  return { files, tensors, inputBytes: byteLength, outputBytes, error, warnings: context.warnings };
}
