import type { ModelPort } from 'tensorcast';
import { button, fill, h } from '../ui/dom.js';
import { type Field, linesField, selectField } from '../ui/form.js';
import { formatShape } from '../ui/format.js';
import { fileButton } from '../ui/picker.js';
import { Camera } from './camera.js';
import { pictureFigure } from './figures.js';
import { layoutOf } from './picture-layout.js';
import type { InputRemark, InputValue } from './protocol.js';

const PIXEL_RANGES = ['0 to 1', '0 to 255', '-1 to 1'];

/** The controls that give one input of a model its value: typed text, or a file in its place. */
export class InputControl {
  readonly element: HTMLElement;
  readonly text: Field;
  private readonly range: Field;
  private readonly colour: Field;
  private readonly chosen = h('span', { class: 'caption' });
  private readonly seen = h('div');
  private readonly camera = new Camera(
    (file) => this.useFile(file),
    (problem) => this.text.say(problem),
  );
  private file: File | undefined;

  constructor(
    readonly port: ModelPort,
    index: number,
    private readonly onChange: () => void,
  ) {
    const { name, dtype, shape } = port;
    this.text = linesField(`input${index}`, `${name}: ${dtype} ${formatShape(shape)}`, '');
    this.text.control.setAttribute('placeholder', dtype === 'string' ? 'Type its text' : 'Type or paste values');
    this.range = selectField(`range${index}`, 'Pixel values', PIXEL_RANGES[0], PIXEL_RANGES);
    this.colour = selectField(`colour${index}`, 'Channels', 'RGB', ['RGB', 'Grey']);
    this.text.control.addEventListener('input', () => this.useFile(undefined));
    for (const { control } of [this.range, this.colour]) control.addEventListener('input', onChange);
    const choose = fileButton('Choose an image or file', {}, ([file]) => this.useFile(file));
    const takesPictures = dtype !== 'string' && (shape?.length ?? 0) > 2 && layoutOf(shape) !== undefined;
    this.element = h(
      'div',
      { class: 'stack model-input' },
      this.text.element,
      h(
        'div',
        { class: 'toolbar' },
        ...choose,
        takesPictures && this.camera.button,
        this.range.element,
        this.colour.element,
      ),
      this.camera.element,
      this.chosen,
      this.seen,
    );
    this.showFile();
  }

  get value(): InputValue {
    const pixelRange = this.range.value.split(' to ').map(Number) as InputValue['pixelRange'];
    return { text: this.text.value, file: this.file, pixelRange, grey: this.colour.value === 'Grey' };
  }

  /** Takes over what the user gave another control, if this input can have the same values. */
  inherit(other: InputControl): void {
    const [{ dtype, shape }, theirs] = [this.port, other.port];
    const isImage = other.file?.type.startsWith('image/') && (dtype === 'string' || layoutOf(shape));
    const fits =
      !shape ||
      !theirs.shape ||
      (shape.length === theirs.shape.length &&
        shape.every((size, axis) => (size ?? theirs.shape?.[axis]) === (theirs.shape?.[axis] ?? size)));
    if (!isImage && !(fits && dtype === theirs.dtype)) return;
    for (const field of ['text', 'range', 'colour'] as const) this[field].value = other[field].value;
    this.file = other.file;
    this.showFile();
  }

  show(remark: InputRemark | undefined): void {
    this.text.say(remark?.text, remark);
    fill(this.seen, remark?.picture && pictureFigure(remark.picture));
  }

  stopCamera(): void {
    this.camera.stop();
  }

  useFile(file: File | undefined): void {
    this.file = file;
    if (file) this.text.value = '';
    this.showFile();
    this.onChange();
  }

  private showFile(): void {
    const { file, port, chosen } = this;
    const isImage = file?.type.startsWith('image/') && port.dtype !== 'string';
    this.range.element.hidden = !isImage || !port.dtype.includes('float');
    this.colour.element.hidden = !isImage || !(port.shape?.slice(1).every((size) => size === null) ?? true);
    chosen.hidden = !file;
    fill(
      chosen,
      file && h('bdi', {}, file.name),
      ' ',
      button('Remove', () => this.useFile(undefined), { class: 'quiet' }),
    );
  }
}
