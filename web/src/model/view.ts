// Runs a model, times its layers, and compares it with a smaller one. The work is done in a worker; nothing is uploaded.
import type { DType, ModelSignature } from 'tensorcast';
import { button, fill, h, page } from '../ui/dom.js';
import { Download } from '../ui/download.js';
import { causeOf } from '../ui/errors.js';
import { restoreFields, selectField } from '../ui/form.js';
import { JobStatus } from '../ui/job.js';
import { dropBox, fileButton } from '../ui/picker.js';
import { DIGITS_CREDIT } from '../ui/sample-file.js';
import type { CreateView } from '../view.js';
import { chosenModel, droppedModel } from './chosen-files.js';
import { pictureFigure } from './figures.js';
import { InputControl } from './input-control.js';
import { isLabelsFile, readLabels } from './labels.js';
import { OutputsPanel } from './outputs.js';
import { layersPanel, signaturesPanel, smallerPanel } from './panels.js';
import { pictureInput } from './picture-layout.js';
import type { Job, ModelFiles, Result, Update } from './protocol.js';
import { Runner } from './runner.js';
import { EXAMPLE_DIGITS, isDigit, pixelsOf } from './sample/digits.js';
import { SAMPLE_NAME, sampleFiles } from './sample/files.js';
import { Pad } from './sample/pad.js';

const FORMATS = ['float16', 'bfloat16', 'int8', 'float8_e4m3fn', 'int4'];
/** Dropped alone on a model that is open, one of these is its input and not another model. */
const INPUT_FILE = /\.(png|jpe?g|webp|gif|bmp|avif|npy|npz|csv|txt|wav)$/i;

export const createView: CreateView = ({ changed }) => {
  const format = selectField('format', 'Smaller dtype', 'int8', [['', 'None'], ...FORMATS]);
  const signature = selectField('signature', 'Signature', '', []);
  const pad = new Pad(edited);
  const runner = new Runner(receive);
  const status = new JobStatus('model-status', { onCancel: cancel, onRetry: () => (model ? run('run') : open()) });
  const download = new Download();
  const title = h('bdi');
  const inputs = h('div', { class: 'stack' });
  const outputs = new OutputsPanel(useLabels);
  const drawn = h('div');
  const runs = h('span', { class: 'caption' });
  const state = h(
    'div',
    { id: 'state', class: 'toolbar', hidden: true },
    button('Run', () => run('run'), { class: 'primary' }),
    button('Reset state', () => run('reset')),
    runs,
  );
  const cost = h('div', { id: 'cost' });
  const layers = h('section', { id: 'layers', class: 'card' });
  const ports = h('section', { id: 'signatures', class: 'card' });
  const credit = h('p', { class: 'caption' }, `The sample is a convolutional digit classifier. ${DIGITS_CREDIT}`);
  const panel = h(
    'div',
    { id: 'model', class: 'stack', hidden: true },
    h(
      'section',
      { class: 'card flush split' },
      h('div', { class: 'inputs' }, h('h2', {}, title), signature.element, inputs, state),
      outputs.element,
    ),
    h(
      'section',
      { class: 'card' },
      h('h2', {}, 'Make it smaller'),
      h('div', { class: 'toolbar' }, format.element),
      cost,
    ),
    layers,
    ports,
    credit,
  );

  /** A link says which of the two was on screen, but holds nothing of the user's model. */
  let source: 'sample' | 'file' | undefined;
  let model: ModelFiles | undefined;
  let opening: Promise<ModelFiles> | undefined;
  let signatures: Map<string, ModelSignature> | undefined;
  let controls: InputControl[] = [];
  let labels: string[] | undefined;

  function run(action?: Job['action']) {
    if (!model) return;
    const values: Job['inputs'] =
      source === 'sample'
        ? new Map([['image', { text: `[${pixelsOf(pad.digit)}]` }]])
        : new Map(controls.map(({ port, value }) => [port.name, value]));
    status.advance(`${signatures ? 'Running' : 'Reading'} ${model.name}`);
    outputs.element.ariaBusy = 'true';
    runner.submit({
      model,
      signature: (signatures && signature.value) || undefined,
      inputs: values,
      format: (format.value as DType) || undefined,
      labels,
      action,
    });
  }

  async function useLabels(file: Blob) {
    try {
      labels = await readLabels(file);
      run();
    } catch (error) {
      status.settle(`The labels: ${causeOf(error)}`, { failed: true });
    }
  }

  function edited() {
    run();
    changed();
  }

  function cancel() {
    runner.stop();
    opening = undefined;
    showResult({ remarks: new Map() });
  }

  function close() {
    cancel();
    for (const control of controls) control.stopCamera();
    [model, signatures, controls, labels] = [undefined, undefined, [], undefined];
    panel.hidden = true;
  }

  /** Opens the user's model, or without one the sample. */
  async function open(chosen?: Promise<ModelFiles>) {
    close();
    source = chosen ? 'file' : 'sample';
    const own = chosen ?? sampleFiles().then((files) => ({ name: SAMPLE_NAME, files }));
    opening = own;
    status.advance('Reading the model');
    try {
      const files = await own;
      const [, listed] = [...files.files].find(([path]) => isLabelsFile(path)) ?? [];
      const names = listed && (await readLabels(listed).catch(() => undefined));
      if (opening !== own) return;
      [model, labels] = [files, names];
      run();
    } catch (error) {
      if (opening === own) status.settle(causeOf(error), { failed: true, retry: !chosen });
    }
  }

  function choose(chosen?: ModelFiles | Promise<ModelFiles>) {
    open(chosen && Promise.resolve(chosen));
    changed();
  }

  function showInputs() {
    const wanted = source === 'sample' ? [] : (signatures?.get(signature.value)?.inputs ?? []);
    const earlier = controls;
    for (const control of earlier) control.stopCamera();
    controls = wanted.map((port, index) => {
      const control = new InputControl(port, index, () => run());
      const namesake = earlier.find((other) => other.port.name === port.name);
      const before = namesake ?? (earlier.length === 1 && wanted.length === 1 ? earlier[0] : undefined);
      if (before) control.inherit(before);
      return control;
    });
    const none = source === 'sample' ? [pad.element, drawn] : [h('p', { class: 'muted' }, 'It takes no inputs.')];
    fill(inputs, ...(controls.length > 0 ? controls.map(({ element }) => element) : none));
  }

  function showModel(opened: Map<string, ModelSignature>, hasState: boolean) {
    signatures = opened;
    state.hidden = !hasState;
    title.textContent = model?.name ?? '';
    fill(signature.control, ...[...opened.keys()].map((name) => h('option', { value: name }, name)));
    signature.element.hidden = opened.size < 2 || source === 'sample';
    credit.hidden = source !== 'sample';
    fill(ports, ...signaturesPanel(opened));
    showInputs();
    panel.hidden = false;
  }

  function showResult(result: Result) {
    const { remarks, run: ran, smaller, runs: count = 0 } = result;
    for (const control of controls) control.show(remarks.get(control.port.name));
    const digit = source === 'sample' && remarks.get('image')?.picture;
    fill(drawn, digit && pictureFigure(digit));
    runs.textContent = `${count} ${count === 1 ? 'run' : 'runs'} since its state was fresh`;
    const done = typeof ran === 'object' ? ran : undefined;
    const made = typeof smaller === 'object' ? smaller : undefined;
    outputs.show(result, remarks.get(pictureInput(controls.map(({ port }) => port))?.name ?? '')?.picture);
    // Not an error: a model that is quantized already has this said of it as it opens.
    const reason = typeof smaller === 'string' && h('p', { class: 'muted' }, smaller);
    fill(cost, ...(made ? [...smallerPanel(made, done), download.element] : [reason]));
    if (made) download.show(made.zip, made.command);
    layers.hidden = !done;
    if (done) fill(layers, ...layersPanel(done.layers));
    outputs.element.ariaBusy = runner.isBusy ? 'true' : null;
  }

  function receive(update: Update) {
    if (update.kind === 'progress') status.advance(update.activity, update.fraction);
    // A worker that follows a cancelled one opens the same model again.
    else if (update.kind === 'opened') signatures ?? showModel(update.signatures, update.hasState);
    else if (update.kind === 'early') showResult(update.result);
    else if (update.kind === 'done') {
      showResult(update.result);
      if (!runner.isBusy) status.settle();
    } else {
      cancel();
      status.settle(update.message, { failed: true, retry: source === 'sample' || signatures !== undefined });
    }
  }

  function drop(transfer: DataTransfer) {
    const [file, ...others] = transfer.files;
    const isAlone = file !== undefined && others.length === 0 && model !== undefined;
    if (isAlone && isLabelsFile(file.name)) useLabels(file);
    else if (isAlone && INPUT_FILE.test(file.name) && controls.length > 0) {
      const wanted = file.type.startsWith('image/') && pictureInput(controls.map(({ port }) => port));
      (controls.find(({ port }) => port === wanted) ?? controls[0]).useFile(file);
    } else choose(droppedModel(transfer));
  }

  format.control.addEventListener('input', edited);
  signature.control.addEventListener('input', () => {
    showInputs();
    run();
  });
  const currentFields = () => ({ source: source ?? 'sample', format: format.value, digit: pad.digit });

  return {
    element: page(
      'Does my model run here, and how small can it get?',
      'Run a TensorFlow, Keras or TFLite model, see what it gives, and see what a smaller dtype costs. It never leaves this browser.',
      dropBox(
        'Drop a .keras, .h5, .tflite or .pb file, a SavedModel, or a TensorFlow.js model here.',
        drop,
        ...fileButton('Choose files', { id: 'model-files', multiple: true }, (files) => choose(chosenModel(files))),
        ...fileButton('Choose a folder', { id: 'model-folder', webkitdirectory: true }, (files) =>
          choose(chosenModel(files)),
        ),
        button('Use the sample', () => choose()),
      ),
      status.element,
      panel,
    ),
    fields: currentFields,
    restore(values) {
      const before = source && JSON.stringify(currentFields());
      const { digit = EXAMPLE_DIGITS[0] } = values;
      const unusable = [...restoreFields([format], values), ...(isDigit(digit) ? [] : ['digit'])];
      if (!source || digit !== pad.digit) pad.digit = isDigit(digit) ? digit : EXAMPLE_DIGITS[0];
      const wanted = values.source === 'file' ? 'file' : 'sample';
      if (wanted === source) {
        if (JSON.stringify(currentFields()) !== before) run();
      } else if (wanted === 'sample') open();
      else {
        close();
        source = wanted;
        status.settle(
          'This link was made with a model, and models stay on their owner’s computer. Choose it to run it.',
        );
      }
      return unusable;
    },
  };
};
