import * as tf from 'tensorcast/core';
import { type DTypeChoice, scalarsOf } from '../text/dtype.js';
import type { Nested } from '../text/list.js';
import { toLiteral } from '../text/literal.js';
import type { Scalar } from '../text/scalar.js';
import { readTensor } from '../text/tensor.js';
import { h } from '../ui/dom.js';
import { type Field, linesField, selectField } from '../ui/form.js';

const FROM_TEXT = 'text';
/** What `constant` gives when it is told no dtype. Links name it. */
const INFERRED = 'auto';
const SIZE_OF_X = /^\s*(tf\.)?size\(\s*x\s*\)\s*$/;

export interface Input {
  tensor: tf.Tensor;
  code: string;
  /** The dtype that x must be cast to, to stand beside it. */
  widensX?: tf.DType;
}

const knownDType = (name: string | undefined) => tf.numericDTypes.find((dtype) => dtype === name);

/** Whether numbers of that kind keep their meaning in `dtype`. */
function suits({ kind }: DTypeChoice, dtype: tf.DType): boolean {
  const widening = ['bool', 'int', 'float', 'complex'];
  const held = tf.dtypeInfo(dtype).kind.replace('uint', 'int');
  return kind === 'bool' ? held === kind : widening.indexOf(held) >= widening.indexOf(kind);
}

/** The first whole number that became another in a tensor of floats. Fractions are expected to round. */
function changedWholeNumber(values: Nested, tensor: tf.Tensor): Scalar | undefined {
  if (tf.dtypeInfo(tensor.dtype).kind !== 'float') return undefined;
  const held = tensor.data();
  const isWhole = (value: Scalar): value is number | bigint => typeof value === 'bigint' || Number.isSafeInteger(value);
  return scalarsOf(values).find(
    (value, i) => isWhole(value) && !(Number.isInteger(held[i]) && BigInt(held[i]) === BigInt(value)),
  );
}

/** Gives undefined in place of a refusal. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** The two controls that make one tensor: its values and its dtype. */
export class Operand {
  readonly element: HTMLElement;
  readonly text: Field;
  readonly dtype: Field;
  /** Whether the user chose the dtype. One that came from a tile or a link lasts only until the next paste. */
  picked = false;

  constructor(
    readonly name: string,
    initial: string,
    onNewDType: () => void = () => {},
  ) {
    this.text = linesField(name, `Tensor ${name}`, initial);
    this.dtype = selectField(`${name}Dtype`, `Dtype of ${name}`, 'int32', [
      [FROM_TEXT, 'automatic'],
      ...tf.numericDTypes,
      [INFERRED, 'as JavaScript infers'],
    ]);
    this.element = h('div', { class: 'operand' }, this.text.element, this.dtype.element);
    this.dtype.control.addEventListener('input', () => {
      this.picked = this.dtype.value !== FROM_TEXT;
      onNewDType();
    });
    this.text.control.addEventListener('input', (event) => {
      const { data, inputType = '' } = event as InputEvent;
      const isKeystroke = inputType.startsWith('delete') || (inputType === 'insertText' && data?.length === 1);
      if (this.picked || (isKeystroke && this.stillSuits())) return;
      this.release();
      onNewDType();
    });
  }

  /** The dtype that the control names, if it names one. */
  get fixed(): tf.DType | undefined {
    return knownDType(this.dtype.value);
  }

  /** Lets the text decide the dtype, unless the user picked it. */
  release(): void {
    if (!this.picked) this.dtype.value = FROM_TEXT;
  }

  /** The tensor and the code that makes it; or undefined, with the control at fault marked. `x` is the first operand. */
  read(x?: tf.Tensor): Input | undefined {
    this.dtype.say();
    if (this.name !== 'x' && SIZE_OF_X.test(this.text.value)) return this.text.read(() => x && this.sizeOf(x));
    const pasted = this.text.read(readTensor);
    if (!pasted) return undefined;
    const { values, emptyShape, notes, choice } = pasted;
    const make = (dtype?: tf.DType) => tf.constant(values as tf.TensorLike, dtype, emptyShape);
    const fits = (dtype: tf.DType) => attempt(() => changedWholeNumber(values, make(dtype)) === undefined);
    const follows = x && choice.bare && suits(choice, x.dtype) && fits(x.dtype) ? x.dtype : undefined;
    const automatic = this.dtype.value === FROM_TEXT;
    const dtype = this.fixed ?? (automatic ? (follows ?? knownDType(choice.dtype)) : knownDType(pasted.dtype));
    try {
      const tensor = make(dtype);
      if (automatic && dtype) notes.unshift(`Read as ${dtype}, ${follows ? 'like x' : choice.reason}.`);
      else if (pasted.dtype && pasted.dtype !== tensor.dtype) {
        notes.push(`The text says ${pasted.dtype}, but ${tensor.dtype} is ${this.picked ? 'picked' : 'used'}.`);
      } else if (choice.kind === 'float' && /int/.test(tensor.dtype)) {
        const why = dtype ? `${dtype} is selected` : `JavaScript cannot tell 2.0 from 2, so they give ${tensor.dtype}`;
        notes.push(`These look like floats, but ${why}.`);
      }
      const changed = changedWholeNumber(values, tensor);
      if (changed !== undefined) notes.push(`${tensor.dtype} cannot hold ${changed}, so it is rounded.`);
      this.text.say(notes.join(' '));
      const rest = [dtype && `'${dtype}'`, dtype && emptyShape && toLiteral(emptyShape)].filter(Boolean);
      return { tensor, code: `const ${this.name} = tf.constant(${[toLiteral(values), ...rest].join(', ')});` };
    } catch (error) {
      if (!(error instanceof tf.TensorcastError)) throw error;
      const problem = this.fixed ? `${this.fixed} cannot hold these values. Pick another dtype, or “automatic”.` : '';
      this.text.say(`${problem} ${problem ? `(${error.detail})` : error.detail}`.trim(), { invalid: !problem });
      this.dtype.say('', { invalid: Boolean(problem) });
      return undefined;
    }
  }

  private sizeOf(x: tf.Tensor): Input {
    const wanted = this.fixed ?? (this.dtype.value === FROM_TEXT ? x.dtype : 'int32');
    if (wanted === 'int32') return { tensor: tf.size(x), code: `const ${this.name} = tf.size(x);` };
    const holds = tf.cast(tf.cast(tf.size(x), wanted), 'int32').item() === x.size;
    const problem = `${wanted} cannot hold the size, ${x.size}`;
    if (!holds && this.picked) throw new Error(`${problem}. Pick another dtype, or “automatic”.`);
    const dtype = holds ? wanted : 'float32';
    this.text.say(
      holds
        ? `size gives int32, and dtypes never mix, so it is cast to ${dtype}.`
        : `${problem}, so it and x are cast to ${dtype}.`,
    );
    const code = `const ${this.name} = tf.cast(tf.size(x), '${dtype}');`;
    return { tensor: tf.cast(tf.size(x), dtype), code, widensX: holds ? undefined : dtype };
  }

  /** Whether the dtype of a tile or a link can stay. Half-typed text is given the benefit of the doubt. */
  private stillSuits(): boolean {
    const { fixed } = this;
    const choice = attempt(() => readTensor(this.text.value))?.choice;
    if (!fixed || !choice) return true;
    const fits = () => tf.tidy(() => tf.constant(readTensor(this.text.value).values as tf.TensorLike, fixed).size >= 0);
    return choice.bare && suits(choice, fixed) && attempt(fits) === true;
  }
}
