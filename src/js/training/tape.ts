import type { Value } from '../graph/dispatch/bind.js';
import { currentObserver, withObserver } from '../graph/dispatch/context.js';
import { GraphNode } from '../graph/node.js';
import { Variable } from '../graph/variable.js';
import { checkFlag, checkFunction, checkOptions, checkSynchronous } from '../runtime/arguments.js';
import { share } from '../runtime/core/cells.js';
import { refuse } from '../runtime/errors.js';
import { Owned } from '../runtime/owned.js';
import { addToScope, type Scoped } from '../runtime/scope.js';
import { Tensor } from '../runtime/tensor.js';
import { asksForZeros, backpropagate, checkEndpoint, type Endpoint } from './backpropagate.js';
import { carriesGradient, isInexact } from './gradient-types.js';
import { type Key, keyOf } from './keys.js';
import { itemsAt, leavesOf, type Nested, withLeaves } from './nesting.js';
import { isConstantOp } from './rules/index.js';
import { ruleOfRun } from './run-gradient.js';
import { type Recorded, type Step, stepOfNode, stepOfOp } from './steps.js';

/** Options of a {@link GradientTape}. */
export interface TapeOptions {
  /** Allows any number of calls to `gradient`, until `dispose`. */
  persistent?: boolean;
  /** With `false`, a variable counts only if it is given to `watch`. */
  watchAccessedVariables?: boolean;
}

/** Options of {@link GradientTape.gradient}. */
export interface GradientOptions {
  /** The gradient of the target, nested as that is. It is ones by default. */
  outputGradients?: unknown;
  /** What a source that no path reaches gets: `null` by default, or zeros. */
  unconnectedGradients?: 'none' | 'zero';
}

/** Tensors, variables or nodes, alone or nested in arrays, objects and maps. */
export type Differentiable = Tensor | GraphNode | object;

/** A reference that outlives the tensor, and that gradients take for it. */
export function aliasOf(tensor: Tensor): Tensor {
  const stored = tensor.storedFor('gradient');
  share(stored.cell);
  return new Tensor(stored);
}

/** The nodes of branches and loops are not ops, so a tape does not see them being added. It follows them all. */
function isControlFlow(key: Key): key is GraphNode {
  return key instanceof GraphNode && ['switch', 'merge', 'carry', 'loopEnd'].includes(key.record.kind);
}

/**
 * Records ops, to differentiate them. It keeps the tensors that it needs, through any `tidy` inside `record`, and frees
 * them in `gradient` or `dispose`. Like a tensor, it is disposed at the end of a `tidy` that made it.
 */
export class GradientTape extends Owned {
  readonly #persistent: boolean;
  readonly #watchesVariables: boolean;
  /** What is watched, and what has been computed from that. */
  readonly #tracked = new Set<Key>();
  readonly #variables = new Set<Variable>();
  /** The step that made each of the latter. */
  readonly #steps = new Map<Key, Step>();
  readonly #held: Pick<Scoped, 'dispose'>[] = [];
  #state: 'open' | 'used' | 'disposed' = 'open';
  #isRecording = false;
  #isKept = false;

  constructor(options?: TapeOptions) {
    super();
    const caller = 'GradientTape';
    const given = checkOptions(caller, options, ['persistent', 'watchAccessedVariables']);
    this.#persistent = checkFlag(caller, 'persistent', given.persistent);
    this.#watchesVariables = checkFlag(caller, 'watchAccessedVariables', given.watchAccessedVariables ?? true);
    addToScope(this);
  }

  /** Follows a float tensor, or each one in a collection, from now on. Trainable variables need no watching. */
  watch(x: Differentiable): void {
    const caller = 'watch';
    this.#checkOpen(caller);
    for (const leaf of leavesOf(caller, x)) {
      const value = checkEndpoint(caller, 'what is watched', leaf);
      if (!isInexact(value)) {
        const remedy = "whole numbers make int32, so write constant(values, 'float32')";
        refuse('INVALID_DTYPE', caller, `${value.dtype} has no gradient; ${remedy}`);
      }
      this.#track(keyOf(value));
    }
  }

  /** Runs a synchronous function, records the ops that it applies to what is watched, and gives its result. */
  record<T>(fn: () => T): T {
    const caller = 'record';
    checkFunction(caller, fn);
    this.#checkOpen(caller);
    if (this.#isRecording) refuse('INVALID_ARGUMENT', caller, 'this tape is recording already; nest another one');
    const outer = currentObserver();
    this.#isRecording = true;
    try {
      const result = withObserver((application) => {
        outer?.(application);
        if (this.#state === 'open') this.#note(application);
      }, fn);
      checkSynchronous(caller, result);
      return result;
    } finally {
      this.#isRecording = false;
    }
  }

  /** The variables that it has watched, in the order that it met them. */
  watchedVariables(): Variable[] {
    return [...this.#variables];
  }

  /** The gradient of the target's sum with respect to each source, nested as they are, or `null` where no path leads. */
  gradient<const Sources extends Differentiable>(
    target: Differentiable | null,
    sources: Sources,
    options?: GradientOptions,
  ): Nested<Sources, Tensor | null> {
    const caller = 'gradient';
    this.#checkOpen(caller);
    const given = checkOptions(caller, options, ['outputGradients', 'unconnectedGradients']);
    const read = (role: string, nested: unknown): Endpoint[] =>
      leavesOf(caller, nested).map((leaf) => checkEndpoint(caller, role, leaf));
    const request = {
      caller,
      targets: read('the target', target),
      seeds: itemsAt(caller, 'outputGradients', 'the target is', given.outputGradients, target),
      sources: read('each source', sources),
      fillsZeros: asksForZeros(caller, given.unconnectedGradients),
      stepOf: (key: Key) => (isControlFlow(key) ? stepOfNode(key) : this.#steps.get(key)),
      isTracked: (key: Key) => this.#isTracked(key) || this.#isWatchedByDefault(key),
    };
    if (!this.#persistent) this.#state = 'used';
    try {
      const found = backpropagate(request);
      if (!this.#persistent) this.#release();
      return withLeaves(caller, sources, found) as Nested<Sources, Tensor | null>;
    } catch (error) {
      if (this.#state === 'used') this.#state = 'open';
      throw error;
    }
  }

  /** Frees what it has recorded. */
  dispose(): void {
    this.#state = 'disposed';
    this.#release();
  }

  /** The same as {@link GradientTape.dispose}, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  get isScoped(): boolean {
    return this.#state === 'open' && !this.#isKept;
  }

  /** @internal */
  exempt(): void {
    this.#isKept = true;
  }

  #release(): void {
    for (const item of this.#held.splice(0)) item.dispose();
    this.#tracked.clear();
    this.#steps.clear();
  }

  #checkOpen(caller: string): void {
    if (this.#state === 'used') {
      refuse('DISPOSED', caller, 'the tape has given its gradient; to ask again, make it with { persistent: true }');
    }
    if (this.#state === 'disposed') {
      refuse(
        'DISPOSED',
        caller,
        'the tape was disposed, by dispose() or at the end of a tidy; return it, or keep() it',
      );
    }
  }

  #isWatchedByDefault(key: Key): boolean {
    return this.#watchesVariables && key instanceof Variable && key.trainable && isInexact(key);
  }

  #isTracked(key: Key): boolean {
    return this.#tracked.has(key) || isControlFlow(key);
  }

  #track(key: Key): void {
    this.#tracked.add(key);
    if (key instanceof Variable) this.#variables.add(key);
  }

  #note(recorded: Recorded): void {
    const { op, inputs, outputs, retain } = recorded;
    const keys = inputs.map(keyOf);
    for (const key of keys) if (this.#isWatchedByDefault(key)) this.#track(key);
    if (isConstantOp(op.name) || !outputs.some(carriesGradient) || !keys.some((key) => this.#isTracked(key))) return;
    const hold = (value: Value): Value => {
      if (!(value instanceof Tensor)) return value;
      const alias = aliasOf(value);
      this.#held.push(alias);
      return alias;
    };
    const order = outputs[0] instanceof GraphNode ? outputs[0].id : this.#steps.size;
    const rule = recorded.run ? ruleOfRun(recorded.run) : recorded.rule;
    const step = stepOfOp({ ...recorded, rule, inputs: inputs.map(hold), outputs: outputs.map(hold) }, order);
    if (retain) this.#held.push(retain());
    for (const key of outputs.filter(carriesGradient).map(keyOf)) {
      this.#tracked.add(key);
      this.#steps.set(key, step);
    }
  }
}
