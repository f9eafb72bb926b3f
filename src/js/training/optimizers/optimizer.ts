import { group } from '../../graph/control.js';
import { bind, type Value } from '../../graph/dispatch/bind.js';
import { defaultGraph, withGraph, withObserver } from '../../graph/dispatch/context.js';
import { plainAs } from '../../graph/dispatch/inputs.js';
import { couldMatch } from '../../graph/dispatch/known.js';
import { activeTracer, EagerVariable } from '../../graph/eager-variable.js';
import type { Graph } from '../../graph/graph.js';
import { checkName } from '../../graph/names.js';
import { GraphNode } from '../../graph/node.js';
import type { Variable } from '../../graph/variable.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { opNamed } from '../../runtime/core/op-table.js';
import { typeNamed } from '../../runtime/dtypes.js';
import { describe, formatShape, refuse } from '../../runtime/errors.js';
import { Owned } from '../../runtime/owned.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import { checkEndpoint } from '../backpropagate.js';
import { gradients as graphGradients } from '../gradients.js';
import { itemsAt } from '../nesting.js';
import { GradientTape } from '../tape.js';
import { Rate } from './learning-rate.js';
import { checkSettings, type LearningRate, type OptimizerOptions, type Settings } from './options.js';
import { AVERAGE, graphOf, State, stateDType } from './state.js';
import { checkVariables, refusingUntrainable, requireGradients, trainableBehind } from './trained-variables.js';
import { type Algorithm, type Descent, slotNames, Update } from './update.js';

/** Variables, alone or nested in arrays, objects and maps. */
export type Variables = Variable | object;

/** A number that is read while tracing would stay the same on every call. */
function checkNotTraced(property: string): void {
  if (activeTracer() === undefined) return;
  refuse('INVALID_GRAPH', property, 'a traced function would keep its first value; use a variable, or read it outside');
}

/** What the optimizers share. Each computes in float32 at least, and rounds each new weight once. */
export class Optimizer extends Owned {
  /** Its class's name, unless it was given another. */
  readonly name: string;
  readonly #algorithm: Algorithm;
  readonly #options: OptimizerOptions;
  readonly #settings: Settings;
  readonly #rate: Rate;
  readonly #undecayed = new WeakSet<Variable>();
  #state: State | undefined;
  #isDisposed = false;

  /** @internal */
  constructor(algorithm: Algorithm, options: OptimizerOptions) {
    super();
    if (!algorithm?.slots) refuse('INVALID_ARGUMENT', 'Optimizer', 'make an SGD, an Adam or another of tf.optimizers');
    this.name = checkName(algorithm.name, options.name, algorithm.name);
    this.#algorithm = algorithm;
    this.#options = { ...options };
    this.#settings = checkSettings(algorithm.name, options);
    this.#rate = new Rate(algorithm.name, options.learningRate ?? algorithm.learningRate);
  }

  /** The rate of the next step. Setting it also changes that of steps which were traced before. */
  get learningRate(): number {
    checkNotTraced('learningRate');
    return this.#rate.at(() => this.iterations);
  }

  set learningRate(rate: LearningRate) {
    this.#rate.set(rate);
  }

  /** How many steps it has taken on eager variables. */
  get iterations(): number {
    checkNotTraced('iterations');
    return this.#stepsAfter(0);
  }

  /**
   * Takes one step. The gradients are nested as the variables are, and a variable whose gradient is `null` is left out.
   * For the variables of a graph, it gives a node that takes the step when run.
   */
  apply(gradients: unknown, variables: Variables): GraphNode<null> {
    const list = checkVariables('apply', variables);
    return this.#apply('apply', itemsAt('apply', 'the gradients', 'the variables are', gradients, variables), list);
  }

  /** Takes one step down the loss that `lossFn` gives, and gives that. By default it trains every variable read. */
  minimize<Loss extends Tensor | GraphNode>(lossFn: () => Loss, variables?: Variables): Loss;
  /** In a graph: a node that takes one step when run. Call it before `globalVariablesInitializer`. */
  minimize(loss: GraphNode | Tensor, variables?: Variables): GraphNode<null>;
  minimize(loss: unknown, variables?: Variables): unknown {
    const caller = 'minimize';
    const chosen = variables === undefined ? undefined : checkVariables(caller, variables);
    if (loss instanceof GraphNode) return this.#minimizeNode(loss, chosen);
    if (typeof loss !== 'function') {
      refuse('INVALID_ARGUMENT', caller, `expected a function that gives the loss, or a node, not ${describe(loss)}`);
    }
    return tidy(() => {
      const tape = new GradientTape({ watchAccessedVariables: chosen === undefined });
      if (chosen) tape.watch(chosen);
      const record = (): Value => tape.record(() => ops.identity(checkEndpoint(caller, 'the loss', loss())));
      const value = chosen ? record() : refusingUntrainable(record);
      const list = chosen ?? tape.watchedVariables();
      const found = tape.gradient(value, list, { outputGradients: this.#settings.lossScale });
      if (chosen) requireGradients(chosen, found);
      const step = this.#apply(caller, found, list);
      return step ? step.graph.builder.withControls([step], () => ops.identity(value)) : value;
    });
  }

  /** Spares variables, such as biases, from the weight decay. Call it before the first step. */
  excludeFromWeightDecay(variables: Variables): void {
    const caller = 'excludeFromWeightDecay';
    if (this.#state?.slots.size) refuse('INVALID_ARGUMENT', caller, 'call it before the first step');
    for (const variable of checkVariables(caller, variables)) this.#undecayed.add(variable);
  }

  /** With `useEma`, sets each variable that it has trained to its moving average. In a graph, a node does that. */
  finalizeVariableValues(): GraphNode<null> {
    const state = this.#state;
    return this.#assign(state?.graph, () => {
      const next = new Map<Variable, Value>();
      for (const [variable, slots] of state?.slots ?? []) {
        const average = slots.get(AVERAGE);
        if (average) next.set(variable, inDType(average, variable.dtype));
      }
      return next;
    });
  }

  /** Frees its state, and leaves the variables that it trained. */
  dispose(): void {
    this.#isDisposed = true;
    this.#state?.dispose();
  }

  /** The same as {@link Optimizer.dispose}, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** What a checkpoint needs of it. @internal */
  get parts(): {
    algorithm: Algorithm;
    options: OptimizerOptions;
    rate: Rate;
    state: State | undefined;
    slotNames: string[];
  } {
    const algorithm = this.#algorithm;
    return {
      algorithm,
      options: this.#options,
      rate: this.#rate,
      state: this.#state,
      slotNames: slotNames(algorithm, this.#settings),
    };
  }

  /** Its state, which is made if need be, for variables that are eager or else in `graph`. @internal */
  stateIn(caller: string, graph: Graph | undefined): State {
    if (this.#isDisposed) refuse('DISPOSED', caller, `the ${this.name} optimizer was disposed; make a new one`);
    this.#state ??= new State(this.name, graph, this.parts.slotNames, this.#settings, this.#algorithm.initial);
    if (this.#state.graph === graph) return this.#state;
    return refuse('INVALID_GRAPH', caller, 'an optimizer serves eager variables or those of one graph; make another');
  }

  #stepsAfter(moreCalls: number): number {
    const calls: unknown = this.#state?.calls;
    if (calls instanceof GraphNode) refuse('INVALID_GRAPH', 'iterations', `fetch '${calls.name}' from a session`);
    const before = calls instanceof EagerVariable ? Number(calls.current().item()) : 0;
    return Math.floor((before + moreCalls) / this.#settings.accumulated);
  }

  #minimizeNode(loss: GraphNode, chosen: Variable[] | undefined): GraphNode<null> {
    const list = chosen ?? trainableBehind(loss);
    const found = graphGradients(loss, list, this.#settings.lossScale);
    if (chosen) requireGradients(chosen, found);
    return this.#apply('minimize', found, list);
  }

  #apply(caller: string, gradients: readonly unknown[], variables: readonly Variable[]): GraphNode<null> {
    if (gradients.every((gradient) => gradient === undefined || gradient === null)) {
      const remedy = 'the loss must be computed from them by differentiable ops, inside the function or the graph';
      refuse('INVALID_ARGUMENT', caller, `no variable has a gradient; ${remedy}`);
    }
    const graph = graphOf(variables[0]);
    const tracer = activeTracer();
    if (graph === undefined && tracer === undefined && defaultGraph() !== undefined) {
      refuse('INVALID_GRAPH', caller, `'${variables[0].name}' is an eager variable; make it inside the graph`);
    }
    return this.#assign(graph, () => {
      const descents = variables.flatMap((variable, i) => this.#descent(caller, variable, gradients[i], i));
      const [state] = variables.map((variable) => this.stateIn(caller, graphOf(variable)));
      const earlier = tracer?.assignments(state.calls as unknown as EagerVariable) ?? 0;
      const rate = this.#rate.input(() => this.#stepsAfter(earlier));
      const update = new Update(this.#algorithm, this.#settings, state);
      update.descend(descents, rate);
      if (this.#settings.useEma) for (const variable of variables) update.average(variable);
      return update.next;
    });
  }

  #descent(caller: string, variable: Variable, given: unknown, position: number): Descent[] {
    if (given === undefined || given === null) return [];
    const gradient = bind(opNamed('identity', caller), [plainAs(caller, given, typeNamed(stateDType(variable)))]);
    const isFloat = gradient.type.info.kind === 'float' && !gradient.type.info.storageOnly;
    if (!isFloat || !couldMatch(gradient.shape, variable.shape)) {
      const [own, its] = [variable, gradient].map(({ dtype, shape }) => `${dtype} ${formatShape(shape)}`);
      const problem = `variable ${position}, '${variable.name}', is ${own}, but its gradient is ${its}`;
      refuse(isFloat ? 'INVALID_SHAPE' : 'INVALID_DTYPE', caller, problem);
    }
    return [{ variable, gradient, position, decays: !this.#undecayed.has(variable) }];
  }

  /** Computes every new value before it assigns any, so that a refusal changes nothing. */
  #assign(graph: Graph | undefined, compute: () => Map<Variable, Value>): GraphNode<null> {
    const assign = (): GraphNode<null> | undefined => {
      const assignments = Array.from(compute(), ([variable, value]) => variable.assign(value));
      return graph?.builder.named(this.name, () => [group(graph.builder, assignments)])[0];
    };
    return withGraph(graph ?? defaultGraph(), () => withObserver(undefined, () => tidy(assign))) as GraphNode<null>;
  }
}
