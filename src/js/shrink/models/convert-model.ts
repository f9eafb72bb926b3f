import type { OutputFile } from '../../formats/manifest-writer.js';
import { SHARD_BYTES } from '../../formats/manifest-writer.js';
import type { ModelSource } from '../../formats/sources/source.js';
import type { LoadOptions } from '../../models/frontend.js';
import { readModel } from '../../models/read-model.js';
import { checkInteger, checkOptions } from '../../runtime/arguments.js';
import { type DTypeLike, optionalType } from '../../runtime/dtypes.js';
import { describe } from '../../runtime/errors.js';
import { Context } from '../weights/context.js';
import { type ConvertOptions, checkConvertOptions } from '../weights/options.js';
import { deliver, exportedDraft, exportedFiles, shrunkDraft } from './model-files.js';
import type { ModelConversion } from './model-report.js';
import type { Narrower } from './narrow.js';
// Not on demand: esbuild would then put the public functions that it calls in every application.
import { shrinkDraft } from './shrink-draft.js';
import type { Calibration, Goal } from './shrink-program.js';

/** Options of {@link convertModel}. They are the flags of the command that has the action's name. */
export interface ConvertModelOptions
  extends Omit<ConvertOptions, 'action' | 'to' | 'rounding' | 'output' | 'onValues' | 'inputDtype'>,
    Pick<LoadOptions, 'tags' | 'fetchOptions'> {
  /** `'convert'` writes a TensorFlow.js graph model. The others write a model that `loadModel` runs. */
  action: ConvertOptions['action'] | 'convert';
  /** The dtype of the layers' weights. To convert, it is optional, and float16 or uint8. */
  to?: DTypeLike;
  /** `'compensated'`, the default, rounds each weight so as to undo the others' errors on the sample inputs. */
  rounding?: 'compensated' | 'nearest' | 'stochastic';
  /** Sample inputs, as `run` takes them, along the first axis. Without them, they are made up. */
  calibration?: Calibration;
  /** The least signal-to-noise ratio of any output in decibels, 20 by default. `'none'` narrows every layer. */
  minSnr?: number | 'none';
  /** The one signature to convert. The default is `'serving_default'`, or else the first. */
  signature?: string;
  /** The most bytes in each file of weights, 4 MiB by default. */
  shardSize?: number;
}

type OwnOptions = Omit<ConvertModelOptions, 'tags' | 'fetchOptions' | 'signature' | 'shardSize'>;

const CALLER = 'convertModel';
const DEFAULT_MIN_SNR = 20;

function checkSettings(options: Omit<OwnOptions, 'calibration' | 'minSnr'>): { settings: Narrower; context: Context } {
  if (options.action !== 'convert') return checkConvertOptions(options as ConvertOptions, CALLER);
  checkOptions(CALLER, options, [
    'action',
    'to',
    'rounding',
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
  if (options.rounding === 'stochastic')
    context.reject(`to convert, ${context.spell('rounding')} must be compensated or nearest`);
  return { settings: { ...options, to, rounding: undefined, action: to === 'uint8' ? 'affine' : 'cast' }, context };
}

function checkGoal(options: OwnOptions): { goal: Goal; context: Context } {
  const { calibration, minSnr = DEFAULT_MIN_SNR, rounding = 'compensated', ...rest } = options;
  if (!['compensated', 'nearest', 'stochastic'].includes(rounding))
    new Context(CALLER, {}).reject(
      `rounding must be 'compensated', 'nearest' or 'stochastic', not ${describe(rounding)}`,
    );
  const compensates = rounding === 'compensated';
  const { settings, context } = checkSettings(compensates ? rest : { ...rest, rounding });
  const { reject, spell } = context;
  if (minSnr !== 'none' && !Number.isFinite(minSnr))
    reject(`${spell('minSnr')} must be a number of decibels or 'none', not ${describe(minSnr)}`);
  const idle = (['calibration', 'minSnr', 'rounding'] as const).find((name) => options[name] !== undefined);
  if (idle && (settings.action === 'dequantize' || settings.to === undefined))
    reject(`${spell(idle)} has no effect, since no weight is narrowed`);
  return { goal: { settings, compensates, calibration, minSnr: minSnr === 'none' ? undefined : minSnr }, context };
}

/**
 * Writes a model again: for TensorFlow.js, or with its layers' weights cast or quantized. It runs the model before and
 * after, and the layers that hurt most stay wider until every output reaches `minSnr`. Biases, shapes and other
 * constants are left alone. `source` is anything that `loadModel` takes.
 *
 * @example
 * const { files, outputs, kept } = await tf.convertModel('models/posenet', { action: 'quantize', to: 'int8' });
 */
export async function convertModel(source: ModelSource, options: ConvertModelOptions): Promise<ModelConversion> {
  const { tags, fetchOptions, signature, shardSize = SHARD_BYTES, ...rest } = { ...options };
  const { goal, context } = checkGoal(rest);
  const isForTensorFlowJs = rest.action === 'convert';
  if (checkInteger(CALLER, 'shardSize', shardSize) < 1024)
    context.reject(`${context.spell('shardSize')} must be 1024 or more`);
  if (signature !== undefined && !isForTensorFlowJs)
    context.reject(`to ${rest.action} keeps every signature, so ${describe(signature)} cannot be chosen`);

  const { program, byteLength } = await readModel(CALLER, source, { tags, fetchOptions, signal: rest.signal });
  const needed = program.mapWeights((tensor) => tensor);
  const exported =
    isForTensorFlowJs && (await import('../export/export.js')).exportSignature(CALLER, needed, signature, context);
  let written: Pick<ModelConversion, 'tensors' | 'outputs' | 'kept'> & { parts: OutputFile[] };
  if (exported && rest.to === undefined)
    written = { parts: exportedFiles(exported, shardSize), tensors: [], outputs: [], kept: [] };
  else {
    const draft = exported ? await exportedDraft(CALLER, exported, shardSize) : shrunkDraft(needed, shardSize);
    written = await shrinkDraft(CALLER, draft, goal, context);
  }
  const { parts, ...report } = written;
  const outputBytes = parts.flatMap((file) => file.parts).reduce((sum, { length }) => sum + length, 0);
  if (rest.action !== 'dequantize' && report.tensors.some(({ kept }) => !kept) && outputBytes >= byteLength)
    context.warn({ kind: 'size', message: 'the result is no smaller than the model that it was made from' });
  const files = await deliver(parts, goal.settings.createFile, context);
  return { files, ...report, inputBytes: byteLength, outputBytes, warnings: context.warnings };
}
