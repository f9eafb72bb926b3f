// Takes a cell along a sequence whose first axis is time.

import { whileLoop } from '../../../graph/control-flow.js';
import type { Value } from '../../../graph/dispatch/bind.js';
import type { PartialShape } from '../../../graph/node.js';
import * as ops from '../../../lib/ops.js';
import { refuse } from '../../../runtime/errors.js';
import type { Layer } from '../../base/layer.js';
import { alignedMask } from '../../base/math.js';
import { reshaped, type Size, sizesOf } from '../../base/shapes.js';
import { flatten } from '../../base/symbolic.js';
import { type CellStep, GatedCell } from './cells.js';

/** A cell of the user's is a layer with these, whose `call(x, { states })` gives `[output, nextStates]`. */
interface CustomCell {
  readonly stateSize?: number | readonly number[];
  readonly outputSize?: number;
}

/** The sizes of each of a cell's states, and of its output, without the batch. */
export function sizesOfCell(cell: Layer, input: readonly Size[]): { states: Size[][]; output: Size[] } {
  const { stateSize, outputSize } = cell as CustomCell;
  const states = cell instanceof GatedCell ? cell.stateSizes(input) : [stateSize ?? []].flat().map((size) => [size]);
  if (states.length === 0)
    refuse('INVALID_ARGUMENT', 'keras', `${cell.className} needs a stateSize`, { argument: 'cell' });
  return { states, output: outputSize === undefined ? states[0] : [outputSize] };
}

function stepOf(cell: Layer, sequence: Value, initial: readonly Value[], training: boolean): [Value, CellStep] {
  if (cell instanceof GatedCell) return cell.unroll(sequence, initial, training);
  const step: CellStep = (input, states) => {
    const [output, ...next] = flatten(cell.apply(input, { states })) as Value[];
    return [output, next];
  };
  return [sequence, step];
}

const elementOf = (shape: PartialShape): number[] => (shape ?? []).map((size) => size ?? -1);

/** Gives the element of a sequence at a step. From a list, its gradient is not the size of the whole sequence. */
function reader(sequence: Value): (step: Value) => Value {
  const [element, { dtype }] = [elementOf(sequence.shape).slice(1), sequence];
  const list = ops.listFromTensor(sequence, element);
  return (step) => ops.listGet(list, step, element, { dtype });
}

export interface ScanSettings {
  readonly training: boolean;
  /** Of shape [steps, batch]. A step that it hides changes no state. */
  readonly mask: Value | undefined;
  /** Whether such a step gives zeros, and not the output before it. */
  readonly zeroOutputForMask: boolean;
  readonly givesSequence: boolean;
}

/** The output of every step or of the last, and the last states. */
export function scan(
  cell: Layer,
  sequence: Value,
  initial: readonly Value[],
  settings: ScanSettings,
): [Value, Value[]] {
  const { training, mask, zeroOutputForMask, givesSequence } = settings;
  const [length, batch, ...sizes] = sizesOf(sequence);
  const [inputs, step] = stepOf(cell, sequence, initial, training);
  const [inputAt, { dtype }] = [reader(inputs), initial[0]];
  const blank = ops.zeros([batch, ...sizesOfCell(cell, sizes).output], { dtype });
  const element = elementOf(blank.shape);

  const pass = (time: Value, outputs: Value, previous: Value, ...states: Value[]): Value[] => {
    let [output, next] = step(inputAt(time), states);
    if (mask) {
      const counts = ops.gather(mask, time, 0);
      output = ops.where(alignedMask(counts, output), output, zeroOutputForMask ? 0 : previous);
      next = next.map((state, i) => ops.where(alignedMask(counts, state), state, states[i]));
    }
    return [ops.add(time, 1), givesSequence ? ops.listPush(outputs, output) : outputs, output, ...next];
  };
  const start = [ops.identity(0), ops.listReserve(element, 0, undefined, { dtype }), blank, ...initial];
  const [, outputs, last, ...states] = whileLoop((time) => ops.less(time, length), pass as never, start);
  if (!givesSequence) return [last, states];
  return [reshaped(ops.listStack(outputs, element, { dtype }), [length, ...sizesOf(blank)]), states];
}
