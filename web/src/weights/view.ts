// What a smaller format would cost a weights file. The work is done in a worker; nothing is uploaded.
import type { DType } from 'tensorcast';
import { button, page } from '../ui/dom.js';
import { messageOf, NOT_LOADED } from '../ui/errors.js';
import { liveForm, restoreFields, valuesOf } from '../ui/form.js';
import { JobStatus } from '../ui/job.js';
import { dropBox, fileButton } from '../ui/picker.js';
import type { CreateView } from '../view.js';
import type { Job, Update } from './protocol.js';
import { Report } from './report.js';
import { loadSample, SAMPLE_NAME } from './sample.js';
import { createSettings, storedAsField } from './settings.js';

export const createView: CreateView = ({ changed }) => {
  const settings = createSettings();
  const storedAs = storedAsField();
  const fields = [...settings.fields, storedAs];
  const report = new Report();
  const status = new JobStatus('job-status', { onCancel: settle, onRetry: start });

  /** A link says which of the two was on screen, but holds nothing of the user's file, not even its name. */
  let source: 'sample' | 'file' | undefined;
  let file: File | undefined;
  let running: AbortController | undefined;

  /** Ends any job, and says why there is no result to show. */
  function settle(...why: Parameters<JobStatus['settle']>) {
    running?.abort();
    Object.assign(report.element, { hidden: true, inert: false, ariaBusy: null });
    status.settle(...why);
  }

  function receive(update: Update, job: Job) {
    if (update.kind === 'progress') status.advance(update.activity, update.fraction);
    else if (update.kind === 'done') {
      settle();
      report.show(job, update.result);
    } else {
      settle(update.message, { failed: true });
      if (update.needsDType) storedAs.element.hidden = false;
    }
  }

  async function run(signal: AbortSignal, chosen: Job['settings']) {
    const input =
      source === 'file' && file ? { file, storedAs: (storedAs.value as DType) || undefined } : await loadSample();
    if (signal.aborted) return;
    const job: Job = { ...input, settings: chosen };
    const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    signal.addEventListener('abort', () => worker.terminate());
    worker.addEventListener('message', ({ data }) => receive(data, job), { signal });
    worker.addEventListener('error', ({ message }) => settle(message ?? NOT_LOADED, { failed: true, retry: true }), {
      signal,
    });
    worker.postMessage(job);
  }

  function start() {
    const chosen = settings.read();
    storedAs.element.hidden = storedAs.value === '';
    if (source === 'file' && !file)
      return settle(
        'This link was made with a file, and files stay on their owner’s computer. Choose it to see the result.',
      );
    if (!chosen) return settle();

    // The last result stays in place, dimmed, so that the page does not jump at every change.
    const { hidden } = report.element;
    settle();
    Object.assign(report.element, { hidden, inert: true, ariaBusy: 'true' });
    status.advance(`Reading ${source === 'file' ? file?.name : SAMPLE_NAME}`);
    running = new AbortController();
    const { signal } = running;
    run(signal, chosen).catch((error) => signal.aborted || settle(messageOf(error), { failed: true, retry: true }));
  }

  function edited() {
    start();
    changed();
  }

  function open(opened?: File) {
    // A dtype that came with a link is meant for the first file; one that was picked, for the last.
    if (file || !opened) storedAs.value = '';
    source = opened ? 'file' : 'sample';
    file = opened;
    edited();
  }

  const openOne = (files: File[]) =>
    files.length === 1
      ? open(files[0])
      : settle('Drop one file at a time. The tensorcast command takes a folder of shards.', { failed: true });
  const currentFields = () => ({ source: source ?? 'sample', ...valuesOf(fields) });

  return {
    element: page(
      'What would int8 or float8 cost my weights?',
      'See the size, error and bias of each format. Your file never leaves this browser.',
      dropBox(
        'Drop a .safetensors, .npy or .npz file here.',
        ({ files }) => openOne([...files]),
        ...fileButton('Choose a file', { accept: '.npy,.npz,.safetensors' }, openOne),
        button('Use the sample', () => open()),
      ),
      liveForm('card settings', edited, ...fields.map((field) => field.element)),
      status.element,
      report.element,
    ),
    fields: currentFields,
    restore(values) {
      const before = source && JSON.stringify(currentFields());
      source = values.source === 'file' ? 'file' : 'sample';
      const unusable = restoreFields(fields, values);
      if (JSON.stringify(currentFields()) !== before) start();
      return unusable;
    },
  };
};
