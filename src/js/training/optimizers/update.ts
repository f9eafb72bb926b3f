// The ops of one call to an optimizer, which give the next value of each variable and change none.

import type { Arg } from '../../graph/dispatch/bind.js';
import { type Attributes, bindAll, type Value } from '../../graph/dispatch/bind.js';
import type { Variable } from '../../graph/variable.js';
import { equal, minus, over, plus, square, times, where } from '../../lib/algebra.js';
import * as ops from '../../lib/ops.js';
import { inDType, numbersAs } from '../../lib/scalars.js';
import { addAll } from '../../lib/sums.js';
import { opNamed } from '../../runtime/core/op-table.js';
import type { Settings } from './options.js';
import { AVERAGE, type State, stateDType } from './state.js';

/** What tells one optimizer from another. */
export interface Algorithm {
  readonly name: string;
  /** The default. */
  readonly learningRate: number;
  /** Those of the op `optimizer.update`. */
  readonly attributes: Attributes;
  /** The state that the op takes, in order. */
  readonly slots: readonly string[];
  /** What a slot starts at, where that is not 0. */
  readonly initial?: Readonly<Record<string, number>>;
}

/** A variable that has a gradient. */
export interface Descent {
  readonly variable: Variable;
  readonly gradient: Value;
  /** Its place in the caller's list. */
  readonly position: number;
  readonly decays: boolean;
}

const ACCUMULATED = 'accumulatedGradient';

export function slotNames({ slots }: Algorithm, { useEma, accumulated }: Settings): string[] {
  return [...slots, ...(useEma ? [AVERAGE] : []), ...(accumulated > 1 ? [ACCUMULATED] : [])];
}

/** What each gradient is multiplied by: `unscale`, and less where a norm is clipped. */
function scalesFor(gradients: Value[], unscale: number, { clipnorm, globalClipnorm }: Settings): unknown[] {
  const most = clipnorm || globalClipnorm;
  if (most === 0) return gradients.map(() => numbersAs(unscale, 'float64'));
  const energies = gradients.map((gradient) => {
    const wide = inDType(gradient, gradient.dtype === 'float64' ? 'float64' : 'float32');
    return inDType(ops.reduceSum(square(unscale === 1 ? wide : times(wide, unscale))), 'float64');
  });
  const scaleFor = (energy: Value): Value => over(most * unscale, ops.maximum(ops.sqrt(energy), most));
  if (clipnorm > 0) return energies.map(scaleFor);
  return new Array(gradients.length).fill(scaleFor(addAll(energies)));
}

export class Update {
  readonly next = new Map<Variable, Value>();
  /** How many steps came before. */
  readonly #step: Value;
  /** While gradients are accumulated: whether this call takes a step. */
  readonly #isDue: Value | undefined;

  constructor(
    private readonly algorithm: Algorithm,
    private readonly settings: Settings,
    private readonly state: State,
  ) {
    const { accumulated } = settings;
    const calls = plus(state.calls, 1);
    this.next.set(state.calls, calls);
    this.#step = accumulated > 1 ? ops.floorDiv(state.calls, accumulated) : state.calls;
    this.#isDue = accumulated > 1 ? equal(ops.floorMod(calls, accumulated), 0) : undefined;
  }

  descend(descents: readonly Descent[], learningRate: Arg): void {
    const { algorithm, settings, state } = this;
    const gradients = descents.map((descent) => this.#accumulate(descent));
    const scales = scalesFor(gradients, 1 / (settings.lossScale * settings.accumulated), settings);
    const op = opNamed('optimizer.update', algorithm.name);
    descents.forEach(({ variable, position, decays }, i) => {
      const slots = algorithm.slots.map((name) => this.#slot(variable, name));
      const results = bindAll(op, [variable, gradients[i], learningRate, scales[i], this.#step, state.seed, ...slots], {
        ...algorithm.attributes,
        weightDecay: decays ? settings.weightDecay : 0,
        limit: settings.clipvalue || undefined,
        stochastic: settings.stochastic,
        position,
      });
      [variable, ...slots].forEach((changed, j) => {
        this.next.set(changed, this.#isDue ? where(this.#isDue, results[j], changed) : results[j]);
      });
    });
  }

  #slot(variable: Variable, name: string): Variable {
    return this.state.slotsOf(variable).get(name) as Variable;
  }

  #accumulate({ variable, gradient }: Descent): Value {
    if (this.#isDue === undefined) return gradient;
    const slot = this.#slot(variable, ACCUMULATED);
    const sum = plus(slot, inDType(gradient, slot.dtype));
    this.next.set(slot, where(this.#isDue, 0, sum));
    return sum;
  }

  /** Call it after `descend`, also for a variable that had no gradient. */
  average(variable: Variable): void {
    const { emaMomentum, emaOverwriteFrequency } = this.settings;
    const slot = this.#slot(variable, AVERAGE);
    const weights = this.next.get(variable) ?? variable;
    const kept = times(inDType(ops.notEqual(this.#step, 0), slot.dtype), emaMomentum);
    const average = plus(times(kept, slot), times(minus(1, kept), inDType(weights, stateDType(variable))));
    this.next.set(slot, average);
    if (emaOverwriteFrequency === 0) return;
    const overwrites = equal(ops.floorMod(plus(this.#step, 1), emaOverwriteFrequency), 0);
    this.next.set(variable, where(overwrites, inDType(average, variable.dtype), weights));
  }
}
