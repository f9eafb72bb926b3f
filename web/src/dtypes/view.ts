// The first screen: one op on typed-in tensors, and why its result has the dtype it has.
import * as tf from 'tensorcast/core';
import { type Fields, writeLink } from '../link.js';
import { recall } from '../session.js';
import { valuesText } from '../text/values-text.js';
import { fill, h, page, scrollable } from '../ui/dom.js';
import { messageOf, NOT_LOADED } from '../ui/errors.js';
import { liveForm, restoreFields, selectField, valuesOf } from '../ui/form.js';
import { formatShape } from '../ui/format.js';
import { snippet } from '../ui/snippet.js';
import type { CreateView } from '../view.js';
import { Operand } from './operand.js';
import { ENUM_NUMBERS, loadOtherOps, OP_GROUPS, type Ops, opsFor, secondArgumentOf, withNamespace } from './ops.js';
import { createTables } from './tables.js';

export const createView: CreateView = ({ changed, leaving }) => {
  const y = new Operand('y', '2');
  // A tile or a link gave both their dtypes, so they lose them together.
  const x = new Operand('x', '[1, 2, 3]', () => y.release());
  const op = selectField('op', 'Op', 'divide', OP_GROUPS);
  const target = selectField('target', 'Target dtype', 'int8', [
    { group: 'By name', choices: tf.numericDTypes },
    {
      group: 'By enum number',
      choices: ENUM_NUMBERS.map((number) => [String(number), `${number} (${tf.asDType(number)})`]),
    },
  ]);
  const fields = [op, x.text, x.dtype, y.text, y.dtype, target];

  const answer = h('div', { id: 'answer', class: 'answer', role: 'status', tabindex: -1 });
  const result = h('div', { id: 'result', class: 'result' });
  const tables = createTables((picked) => {
    leaving();
    restoreFields(fields, { ...valuesOf(fields), ...picked });
    for (const operand of [x, y]) operand.picked &&= !(operand.dtype.name in picked);
    edited();
    answer.focus({ preventScroll: true });
    answer.scrollIntoView({ block: 'nearest' });
  });

  function showAnswer({ explain }: Ops, dtypes: (tf.DTypeLike | undefined)[]) {
    if (!dtypes.every((dtype) => dtype !== undefined)) {
      answer.classList.remove('refused');
      fill(answer, h('p', { class: 'muted' }, 'The dtype cannot be inferred until the values can be read.'));
      return;
    }
    const { dtype, reason, error } = explain(op.value, ...dtypes);
    answer.classList.toggle('refused', !dtype);
    fill(
      answer,
      h(
        'p',
        { class: 'signature' },
        `${op.value}(${dtypes.join(', ')}) `,
        h('b', {}, dtype ? `→ ${dtype}` : 'is refused'),
      ),
      h('p', { class: 'reason' }, withNamespace((secondArgumentOf(op.value) === 'dtype' && error) || reason)),
    );
  }

  /** Gives the dtypes that the operands turned out to have, by the names of their controls. */
  function compute(ops: Ops): Fields {
    const second = secondArgumentOf(op.value);
    y.element.hidden = second !== 'tensor';
    target.element.hidden = second !== 'dtype';
    const operands = second === 'tensor' ? [x, y] : [x];
    const first = x.read();
    const other = second === 'tensor' ? y.read(first?.tensor) : undefined;
    const wider = other?.widensX;
    const widened = first && wider ? { ...first, tensor: tf.cast(first.tensor, wider) } : first;
    const inputs = second === 'tensor' ? [widened, other] : [widened];
    const targets = second === 'dtype' ? [(Number(target.value) || target.value) as tf.DTypeLike] : [];
    showAnswer(ops, [...operands.map((operand, index) => inputs[index]?.tensor.dtype ?? operand.fixed), ...targets]);

    const dtypes = Object.fromEntries(
      inputs.flatMap((input, i) => (input ? [[operands[i].dtype.name, input.tensor.dtype]] : [])),
    );
    if (!inputs.every((input) => input !== undefined)) {
      fill(result, h('p', { class: 'muted' }, 'Mend the marked field to see the values.'));
      return dtypes;
    }
    const written = [
      ...[wider ? `tf.cast(x, '${wider}')` : 'x', 'y'].slice(0, inputs.length),
      ...targets.map((dtype) => (typeof dtype === 'string' ? `'${dtype}'` : dtype)),
    ];
    fill(
      result,
      outcome(() => ops.call(op.value, ...inputs.map(({ tensor }) => tensor), ...targets)),
      snippet(
        inputs.map(({ code }) => code),
        `tf.${op.value}(${written.join(', ')})`,
      ),
    );
    return dtypes;
  }

  function update() {
    const ops = opsFor(op.value);
    if (ops) return tables.mark({ ...valuesOf(fields), ...tf.tidy(() => compute(ops)) });
    fill(result);
    fill(answer, h('p', { class: 'muted' }, `Loading ${op.value}…`));
    loadOtherOps().then(update, () => opsFor(op.value) || fill(answer, h('p', { class: 'error' }, NOT_LOADED)));
  }

  function edited() {
    update();
    changed();
  }

  const form = liveForm('inputs', edited, x.element, op.element, y.element, target.element);
  return {
    element: page(
      'Why did my int32 become float64?',
      'Type or paste tensors, pick an op, and see which dtype TensorFlow’s rules give.',
      h('div', { class: 'card flush' }, answer, h('div', { class: 'split' }, form, result)),
      ...tables.elements,
    ),
    fields: () => ({
      ...valuesOf(fields),
      picked: [x, y].flatMap(({ name, picked }) => (picked ? name : [])).join(''),
    }),
    restore(values) {
      const unusable = restoreFields(fields, values);
      // What someone else picked lasts only until a paste. A reload brings back this tab's own link.
      const picked = recall('dtypes') === writeLink('dtypes', values) ? values.picked : '';
      for (const operand of [x, y]) operand.picked = picked?.includes(operand.name) ?? false;
      update();
      return unusable;
    },
  };
};

function outcome(run: () => tf.Tensor): HTMLElement {
  try {
    const tensor = run();
    return h(
      'div',
      {},
      h(
        'p',
        { class: 'caption' },
        'Result: ',
        h('b', {}, tensor.dtype),
        ', shape ',
        h('b', {}, formatShape(tensor.shape)),
      ),
      scrollable('Values', { class: 'values' }, valuesText(tensor)),
    );
  } catch (error) {
    return h('p', { class: 'error' }, withNamespace(messageOf(error)));
  }
}
