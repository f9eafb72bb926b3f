// What training needs besides the weights to go on as if it had never stopped.

import { onBehalfOf } from '../../formats/failure.js';
import type { Json } from '../../formats/json.js';
import { type TensorDef, tensorOf } from '../../formats/tensor-def.js';
import { couldMatch } from '../../graph/dispatch/known.js';
import type { Variable } from '../../graph/variable.js';
import * as ops from '../../lib/ops.js';
import { inDType, numbersAs } from '../../lib/scalars.js';
import { quote } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import type { Optimizer } from '../../training/optimizers/optimizer.js';
import type { Layer } from '../base/layer.js';
import { reshaped } from '../base/shapes.js';
import type { Weight } from '../base/weight.js';
import { LearningRateSchedule } from '../training/schedules.js';
import type { KerasFiles } from './files.js';
import { pathsOf } from './paths.js';

/** The optimizer's state for each weight, in Python's order: in groups, each of which takes the weights in turn. */
function slotsInOrder(optimizer: Optimizer, weights: readonly Variable[], isInterleaved = true): Variable[] {
  const { algorithm, slotNames } = optimizer.parts;
  const state = optimizer.stateIn('keras', undefined);
  const extra = slotNames.filter((name) => !algorithm.slots.includes(name));
  const own =
    algorithm.name === 'RMSprop'
      ? ['velocity', 'momentum', 'averageGradient'].filter((name) => slotNames.includes(name))
      : algorithm.slots;
  const together = isInterleaved && algorithm.name !== 'RMSprop' ? own.slice(0, 2) : [];
  const groups = [...extra.map((name) => [name]), together, ...own.slice(together.length).map((name) => [name])];
  return groups.flatMap((names) =>
    weights.flatMap((weight) => names.map((name) => state.slotsOf(weight).get(name) as Variable)),
  );
}

/** Python's Nadam keeps the product of its momenta so far, which here follows from the count of steps. */
function momentumProduct({ parts: { algorithm }, iterations }: Optimizer): number {
  let product = 1;
  for (let step = 1; step <= iterations && Math.fround(product) > 0; step++)
    product *= (algorithm.attributes.momentum as number) * (1 - 0.96 ** step / 2);
  return product;
}

/** The optimizer's variables as Python lists them. Call it inside `tidy`. */
export function optimizerVariables(optimizer: Optimizer, weights: readonly Variable[]): Tensor[] {
  const { algorithm, rate } = optimizer.parts;
  const scalar = (value: number): Tensor => ops.identity(numbersAs(value, 'float32')) as Tensor;
  return [
    optimizer.stateIn('save', undefined).calls.read(),
    ...(rate.source instanceof LearningRateSchedule ? [] : [scalar(optimizer.learningRate)]),
    ...slotsInOrder(optimizer, weights).map((slot) => slot.read()),
    ...(algorithm.name === 'Nadam' ? [scalar(momentumProduct(optimizer))] : []),
  ];
}

/** As in Keras, the optimizer starts afresh if the file has no state that fits the trainable weights. */
export function restoreOptimizer(optimizer: Optimizer, weights: readonly Variable[], files: KerasFiles): void {
  const stored = files.optimizerState();
  const [count] = stored;
  if (count?.shape.length !== 0 || count.dtype === 'string') return;
  // The count of steps, and perhaps some other scalars, come before the slots.
  const fitting = (slots: Variable[]): [Variable, TensorDef][] | undefined => {
    const arrays = stored.slice(
      0,
      optimizer.parts.algorithm.name === 'Nadam' && stored.at(-1)?.shape.length === 0 ? -1 : undefined,
    );
    const found = arrays.slice(Math.max(1, arrays.length - slots.length));
    const fits = slots.every(
      ({ shape }, i) => found[i] && found[i].dtype !== 'string' && couldMatch(shape, found[i].shape),
    );
    return fits ? slots.map((slot, i) => [slot, found[i] as TensorDef]) : undefined;
  };
  const pairs = fitting(slotsInOrder(optimizer, weights)) ?? fitting(slotsInOrder(optimizer, weights, false));
  const { calls, seed } = optimizer.stateIn('keras', undefined);
  for (const [variable, values] of pairs ? [...pairs, [calls, count] as const] : []) {
    tidy(() => void variable.assign(inDType(tensorOf(values, files.fail), variable.dtype)));
  }
  const rounding = files.metadata.get('tensorcast').get('roundingSeed');
  if (rounding.isPresent) seed.assign(BigInt.asIntN(64, BigInt(rounding.integer())));
}

/** A layer's random stream and recurrent states, which Keras does not save. */
const statesOf = (layer: Layer): Weight[] =>
  layer.seeds ? [layer.seeds.state] : layer.ownVariables().slice(layer.ownWeights.length);

export function notesOnStates(model: Layer, optimizer: Optimizer | undefined): object {
  const listed = (variable: Weight): number[] => Array.from(variable.data() as Float32Array, Number);
  const states = [...pathsOf(model)]
    .map(([layer, path]) => [path, statesOf(layer).map(listed)] as const)
    .filter(([, values]) => values.length > 0);
  const isStochastic = optimizer?.parts.options.rounding === 'stochastic';
  const rounding = isStochastic && {
    rounding: 'stochastic',
    roundingSeed: String(optimizer.stateIn('save', undefined).seed.read().item()),
  };
  return { states: Object.fromEntries(states), ...rounding };
}

export function restoreStates(model: Layer, notes: Json): void {
  for (const [layer, path] of notes.isPresent ? pathsOf(model) : []) {
    for (const [i, values] of notes.get('states').get(path).items().entries()) {
      const variable = statesOf(layer)[i] ?? notes.fail(`it is damaged: ${quote(layer.name)} has no such state`);
      const numbers = values.items().map((item) => item.float());
      onBehalfOf(
        (reason) => notes.fail(`it is damaged: ${reason}`),
        () => variable.restore(() => reshaped(ops.identity(numbersAs(numbers, variable.dtype)), variable.shape)),
      );
    }
  }
}
