// The variables that an optimizer keeps. They are where the weights are: eager, or in one graph.

import { uniform } from '../../api/random/distributions.js';
import type { Value } from '../../graph/dispatch/bind.js';
import { eagerly, withGraph, withObserver } from '../../graph/dispatch/context.js';
import { readInput } from '../../graph/dispatch/inputs.js';
import { EagerVariable } from '../../graph/eager-variable.js';
import type { Graph } from '../../graph/graph.js';
import type { Operand } from '../../graph/operand-types.js';
import { Variable } from '../../graph/variable.js';
import * as ops from '../../lib/ops.js';
import { numbersAs } from '../../lib/scalars.js';
import { type DType, typeNamed } from '../../runtime/dtypes.js';
import { refuse } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import { knownShape, shapeOf } from '../rules/shapes.js';
import type { Settings } from './options.js';

export const graphOf = (variable: Variable): Graph | undefined =>
  variable instanceof EagerVariable ? undefined : variable.graph;

/** The dtype that a variable is updated in, and that its state has. */
export const stateDType = ({ dtype }: Value): DType => (dtype === 'float64' ? dtype : 'float32');

export const AVERAGE = 'average';

export class State {
  /** How many times gradients have been applied. */
  readonly calls: Variable;
  readonly seed: Variable;
  /** For each variable that has been trained, its state by name. */
  readonly slots = new Map<Variable, Map<string, Variable>>();

  constructor(
    private readonly name: string,
    readonly graph: Graph | undefined,
    private readonly slotNames: readonly string[],
    { seed, stochastic }: Settings,
    private readonly initial: Readonly<Record<string, number>> = {},
  ) {
    const draw = (): bigint => eagerly(() => tidy(() => uniform([], 0, 2 ** 53, 'int64').item() as bigint));
    const chosen = BigInt.asIntN(64, seed ?? (stochastic ? draw() : 0n));
    this.calls = this.#create('iterations', () => numbersAs(0, 'int64'));
    this.seed = this.#create('seed', () => readInput(name, chosen, typeNamed('int64')));
  }

  slotsOf(variable: Variable): Map<string, Variable> {
    const found = this.slots.get(variable);
    if (found) return found;
    if (knownShape(variable) === undefined) {
      refuse('INVALID_SHAPE', this.name, `variable '${variable.name}' has no fixed shape, so it cannot be trained`);
    }
    const start = (slot: string): Variable => this.#create(slot, () => this.firstValue(slot, variable));
    const slots = new Map(this.slotNames.map((slot) => [slot, start(slot)]));
    this.slots.set(variable, slots);
    return slots;
  }

  /** What a slot holds before the first step on `weights`. Their moving average starts from them, whenever they join. */
  firstValue(slot: string, weights: Value): Value {
    const dtype = stateDType(weights);
    if (slot === AVERAGE) return ops.cast(weights, { dtype });
    return ops.fill(numbersAs(this.initial[slot] ?? 0, dtype), shapeOf(weights));
  }

  dispose(): void {
    if (this.graph !== undefined) return;
    const all = [...this.slots.values()].flatMap((slots) => [...slots.values()]);
    for (const variable of [this.calls, this.seed, ...all]) variable.dispose();
  }

  #create(part: string, initial: () => unknown): Variable {
    const make = (): Variable => new Variable(initial() as Operand, { name: `${this.name}/${part}`, trainable: false });
    return withGraph(this.graph, () => withObserver(undefined, () => tidy(make)));
  }
}
