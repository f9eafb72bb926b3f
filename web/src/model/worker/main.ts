// Serves one model. The page cancels a job, and frees the model, by ending the worker.
import * as tf from 'tensorcast';
import { causeOf } from '../../ui/errors.js';
import { pictureInput } from '../picture-layout.js';
import type { Job, ModelFiles, Result, Run, Smaller, Update } from '../protocol.js';
import { readInputs } from './inputs.js';
import { describeOutputs } from './outputs.js';
import { shrink } from './shrink.js';
import { TimedModel } from './timed-model.js';

const send = (update: Update) => postMessage(update);
const progress = (activity: string, fraction?: number) => send({ kind: 'progress', activity, fraction });

let original: TimedModel | undefined;
let smaller: { format: tf.DType; twin?: TimedModel; summary: Smaller | string } | undefined;
/** For a model with state: its runs since that was fresh, and the last, which stays on show while inputs are edited. */
let history: { runs: number; last?: Result['run'] } = { runs: 0 };

function signaturesOf({ signatures, inputs, outputs }: tf.Model): Map<string, tf.ModelSignature> {
  const named = Object.entries(signatures);
  if (named.length === 0) return new Map([['', { inputs, outputs, unsupportedOps: [] }]]);
  return new Map(named.sort(([, a], [, b]) => Number(b.inputs === inputs) - Number(a.inputs === inputs)));
}

async function open({ name, files }: ModelFiles): Promise<TimedModel> {
  const opened = await TimedModel.load(files, { onProgress: (fraction) => progress(`Reading ${name}`, fraction) });
  send({ kind: 'opened', signatures: signaturesOf(opened.model), hasState: opened.model.hasState });
  return opened;
}

async function makeSmaller(source: ModelFiles, format: tf.DType): Promise<typeof smaller> {
  try {
    const { files, summary } = await shrink(source, format, (fraction) =>
      progress(`Converting to ${format}`, fraction),
    );
    return { format, summary, twin: await TimedModel.load(files) };
  } catch (error) {
    return { format, summary: `It could not be made ${format}: ${causeOf(error)}` };
  }
}

function resetState(): void {
  for (const each of [original, smaller?.twin]) each?.model.resetState();
  history = { runs: 0 };
}

async function evaluate(first: TimedModel, { model, signature, inputs, labels, action }: Job): Promise<Result> {
  const { hasState, metadata } = first.model;
  const ports = signature === undefined ? first.model : first.model.signatures[signature];
  const { feeds, remarks } = await readInputs(ports.inputs, inputs);
  const hints = {
    input: remarks.get(pictureInput(ports.inputs)?.name ?? '')?.picture?.pixels,
    labels: labels ?? metadata.labels ?? [],
  };
  const run = (): Run => {
    const models = smaller?.twin ? [first, smaller.twin] : [first];
    const [results, others] = models.map((each) => each.run(feeds, signature));
    history.runs++;
    const timings = models.map((each) => each.time(feeds, signature));
    return {
      outputs: describeOutputs(results, others, ports.outputs, hints),
      layers: timings[0].layers,
      costs: timings.map(({ cost }) => cost),
    };
  };
  const isRead = feeds.size === ports.inputs.length;
  progress(`Running ${model.name}`);
  try {
    if (isRead && (!hasState || action === 'run')) history.last = tf.tidy(run);
  } catch (error) {
    history.last = `The model did not run: ${causeOf(error)}`;
  }
  tf.dispose(feeds);
  return {
    remarks,
    run: isRead ? history.last : undefined,
    runs: hasState ? history.runs : undefined,
    smaller: smaller?.summary,
  };
}

async function runJob(job: Job): Promise<Result> {
  const { model, format, action } = job;
  original ??= await open(model);
  if (smaller?.format !== format) {
    smaller?.twin?.dispose();
    smaller = undefined;
    // A model with state starts level with its smaller twin.
    if (format) resetState();
    // Shrinking runs the model many times, so the original is shown first.
    if (format) send({ kind: 'early', result: await evaluate(original, { ...job, action: undefined }) });
    smaller = format && (await makeSmaller(model, format));
  }
  if (action === 'reset') resetState();
  return evaluate(original, job);
}

addEventListener('message', async ({ data }: MessageEvent<Job>) => {
  try {
    send({ kind: 'done', result: await runJob(data) });
  } catch (error) {
    send({ kind: 'failed', message: `${data.model.name}: ${causeOf(error)}` });
  }
});
