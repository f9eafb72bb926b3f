// Serves one model. The page cancels a job, and frees the model, by ending the worker.
import * as tf from 'tensorcast';
import { causeOf } from '../../ui/errors.js';
import type { Job, ModelFiles, Result, Smaller, Update } from '../protocol.js';
import { readInputs } from './inputs.js';
import { measure } from './measure.js';
import { shrink } from './shrink.js';

interface Loaded {
  original: tf.Model;
  format?: tf.DType;
  smaller?: { model: tf.Model; summary: Smaller } | string;
}

const send = (update: Update) => postMessage(update);
const progress = (activity: string, fraction?: number) => send({ kind: 'progress', activity, fraction });
let loaded: Loaded | undefined;

function signaturesOf({ signatures, inputs, outputs }: tf.Model): Map<string, tf.ModelSignature> {
  const named = Object.entries(signatures);
  if (named.length === 0) return new Map([['', { inputs, outputs, unsupportedOps: [] }]]);
  return new Map(named.sort(([, a], [, b]) => Number(b.inputs === inputs) - Number(a.inputs === inputs)));
}

/** Both models are loaded afresh, so that one with state starts level with the other. */
async function load(source: ModelFiles, format: tf.DType | undefined): Promise<Loaded> {
  loaded?.original.dispose();
  if (typeof loaded?.smaller === 'object') loaded.smaller.model.dispose();
  const original = await tf.loadModel(source.files, {
    onProgress: (fraction) => progress(`Reading ${source.name}`, fraction),
  });
  send({ kind: 'opened', signatures: signaturesOf(original) });
  const explain = (error: unknown) => `It could not be made ${format}: ${causeOf(error)}`;
  const smaller =
    format &&
    (await shrink(source, format, (fraction) => progress(`Converting to ${format}`, fraction)).catch(explain));
  return { original, format, smaller };
}

async function runJob({ model, signature, inputs, format }: Job): Promise<Result> {
  if (!loaded || loaded.format !== format) loaded = await load(model, format);
  const { original, smaller } = loaded;
  const made = typeof smaller === 'object' ? smaller : undefined;
  const ports = signature === undefined ? original.inputs : original.signatures[signature].inputs;
  const { feeds, remarks } = await readInputs(ports, inputs);
  const result: Result = { remarks, smaller: made?.summary ?? (smaller as string | undefined) };
  progress(`Running ${model.name}`);
  try {
    if (feeds.size === ports.length) result.run = measure(original, made?.model, feeds, signature);
  } catch (error) {
    result.run = `The model did not run: ${causeOf(error)}`;
  }
  for (const feed of feeds.values()) feed.dispose();
  return result;
}

addEventListener('message', async ({ data }: MessageEvent<Job>) => {
  try {
    send({ kind: 'done', result: await runJob(data) });
  } catch (error) {
    send({ kind: 'failed', message: `${data.model.name}: ${causeOf(error)}` });
  }
});
