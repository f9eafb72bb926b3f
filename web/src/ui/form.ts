// Labelled controls, and the form whose values are a view's link.
import type { Fields } from '../link.js';
import { type Child, h } from './dom.js';
import { messageOf } from './errors.js';

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
/** A value that is its own label, or a value and a label. */
type Choice = string | readonly [value: string, label: string];
export type Choices = readonly (Choice | { group: string; choices: readonly Choice[] })[];

const VERBATIM = { spellcheck: 'false', autocapitalize: 'off', autocomplete: 'off' };

/** A control with its label, and a place beside it for what is wrong with it. */
export class Field<Kind extends Control = Control> {
  readonly element: HTMLElement;
  private readonly message: HTMLElement;

  constructor(
    readonly name: string,
    label: string,
    readonly initial: string,
    readonly control: Kind,
  ) {
    this.message = h('p', { id: `${name}-message`, class: 'message', 'aria-live': 'polite' });
    Object.assign(control, { id: name, name, value: initial });
    control.setAttribute('aria-describedby', this.message.id);
    this.element = h('div', { class: 'field' }, h('label', { for: name }, label), control, this.message);
  }

  get value(): string {
    return this.control.value;
  }

  set value(value: string) {
    this.control.value = value;
  }

  /** Shows a remark beside the control, or with no text clears it. */
  say(text = '', { invalid = false } = {}): void {
    this.message.textContent = text;
    this.control.ariaInvalid = invalid ? 'true' : null;
  }

  /** Gives `parse(value)`; if that throws, shows why beside the control and gives undefined. */
  read<T>(parse: (value: string) => T): T | undefined {
    this.say();
    try {
      return parse(this.value);
    } catch (error) {
      this.say(messageOf(error), { invalid: true });
      return undefined;
    }
  }
}

function option(choice: Choices[number]): HTMLElement {
  if (typeof choice === 'string') return option([choice, choice]);
  if ('group' in choice) return h('optgroup', { label: choice.group }, ...choice.choices.map(option));
  return h('option', { value: choice[0] }, choice[1]);
}

export const selectField = (name: string, label: string, initial: string, choices: Choices) =>
  new Field(name, label, initial, h('select', {}, ...choices.map(option)));

export const textField = (name: string, label: string, initial: string) =>
  new Field(name, label, initial, h('input', { type: 'text', ...VERBATIM }));

export const linesField = (name: string, label: string, initial: string) =>
  new Field(name, label, initial, h('textarea', { rows: 1, ...VERBATIM }));

/** A form that calls `onInput` on every edit and never submits. */
export function liveForm(className: string, onInput: () => void, ...children: Child[]): HTMLFormElement {
  const form = h('form', { class: className }, ...children);
  form.addEventListener('input', onInput);
  form.addEventListener('submit', (event) => event.preventDefault());
  return form;
}

export function valuesOf(fields: readonly Field[]): Fields {
  return Object.fromEntries(fields.map(({ name, value }) => [name, value]));
}

/** Sets each field from a link, and returns the names of those whose value is not among their choices. */
export function restoreFields(fields: readonly Field[], values: Fields): string[] {
  const unusable = [];
  for (const field of fields) {
    field.value = values[field.name] ?? field.initial;
    if (field.control instanceof HTMLSelectElement && field.control.selectedIndex < 0) {
      field.value = field.initial;
      unusable.push(field.name);
    }
  }
  return unusable;
}
