import * as tf from 'tensorcast';
import { toLiteral } from '../text/literal.js';
import { parseTensor } from '../text/tensor.js';
import { h } from '../ui/dom.js';
import { type Field, linesField, selectField } from '../ui/form.js';

const INFERRED = 'auto';

/** The two controls that make one tensor: its values and its dtype. */
export class Operand {
  readonly element: HTMLElement;
  readonly text: Field;
  readonly dtype: Field;

  constructor(
    private readonly name: string,
    initial: string,
  ) {
    this.text = linesField(name, `Tensor ${name}`, initial);
    this.dtype = selectField(`${name}Dtype`, `Dtype of ${name}`, 'int32', [
      [INFERRED, 'inferred'],
      ...tf.numericDTypes,
    ]);
    this.element = h('div', { class: 'operand' }, this.text.element, this.dtype.element);

    // A pasted printout that names its dtype picks it, once: the user may then pick another.
    let lastNamed: string | undefined;
    this.text.control.addEventListener('input', () => {
      const named = knownDType(this.text.read(parseTensor)?.dtype);
      if (named && named !== lastNamed) this.dtype.value = named;
      lastNamed = named;
    });
  }

  /** The dtype that was picked, unless it is left to be inferred. */
  get picked(): tf.DType | undefined {
    return this.dtype.value === INFERRED ? undefined : (this.dtype.value as tf.DType);
  }

  /** The tensor and the code that makes it; or undefined, with the cause shown beside the field. */
  read(): { tensor: tf.Tensor; code: string } | undefined {
    return this.text.read((text) => {
      const { values, dtype: named, notes } = parseTensor(text);
      const dtype = this.picked ?? knownDType(named);
      const tensor = tf.constant(values as tf.TensorLike, dtype);
      if (named && knownDType(named) !== tensor.dtype)
        notes.push(`The text says ${named}, but ${tensor.dtype} is used.`);
      if (!dtype && tf.dtypeInfo(tensor.dtype).kind === 'int' && /\d\./.test(text)) {
        notes.push(
          `JavaScript cannot tell 2.0 from 2, so whole numbers give ${tensor.dtype}. Pick a float dtype if you mean one.`,
        );
      }
      this.text.say(notes.join(' '));
      return { tensor, code: `const ${this.name} = tf.constant(${toLiteral(values)}${dtype ? `, '${dtype}'` : ''});` };
    });
  }
}

function knownDType(name: string | undefined): tf.DType | undefined {
  return tf.numericDTypes.find((dtype) => dtype === name);
}
