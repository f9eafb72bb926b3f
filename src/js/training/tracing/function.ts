import { isPlain } from '../../graph/dispatch/context.js';
import { toTensor } from '../../graph/dispatch/to-tensor.js';
import { GraphNode } from '../../graph/node.js';
import type { TensorLike } from '../../graph/operand-types.js';
import type { Rounding } from '../../graph/session.js';
import type { Variable } from '../../graph/variable.js';
import * as ops from '../../lib/ops.js';
import { checkFunction } from '../../runtime/arguments.js';
import { refuse } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import { Tensor } from '../../runtime/tensor.js';
import { type TypedArray, typeOfArray } from '../../runtime/values/arrays.js';
import { entriesOf, leavesOf, mapLeaves } from '../nesting.js';
import { Draws } from './draws.js';
import { HeldValues } from './held-values.js';
import { Trace } from './trace.js';

/** The arguments of a traced function, where a typed array may stand for a tensor. */
export type Feedable<Args extends unknown[]> = {
  [Index in keyof Args]: Args[Index] extends Tensor ? Args[Index] | TypedArray | Variable : Args[Index];
};

/** What `function` gives. */
export interface TracedFunction<Args extends unknown[], Result> {
  /** Runs the trace for these arguments, which is made on first use. */
  (...args: Feedable<Args>): Result;
  /** How many times the function has been traced. */
  readonly traceCount: number;
  /** Frees its graphs. A later call traces again. */
  dispose(): void;
  /** The same as `dispose`, for `using`. */
  [Symbol.dispose](): void;
}

const caller = 'function';
/** The traces that were used longest ago make way for new ones. */
const MOST_TRACES = 64;

const isFed = (leaf: unknown): leaf is TensorLike => leaf instanceof Tensor || typeOfArray(leaf) !== undefined;

/** Tells apart the calls that need traces of their own. */
class Signatures {
  readonly #objects = new WeakMap<object, number>();
  readonly #symbols = new Map<symbol, number>();
  #count = 0;

  /** Appends the tensors among `value` to `fed`, and the objects that it does not look into to `instances`. */
  of(value: unknown, fed: Tensor[], instances: unknown[], depth = 0): string {
    if (isFed(value)) {
      const tensor = toTensor(caller, value);
      fed.push(tensor);
      return `${tensor.dtype}[${tensor.shape}]`;
    }
    const entries = entriesOf(caller, value, depth);
    if (entries === undefined) {
      if (typeof value === 'object') instances.push(value);
      return this.identityOf(value);
    }
    const parts = entries.map(([key, item]) => `${this.identityOf(key)}:${this.of(item, fed, instances, depth + 1)}`);
    return `${Array.isArray(value) ? 'array' : value instanceof Map ? 'map' : 'object'}(${parts})`;
  }

  /** A primitive by its value, and anything else by which one it is. */
  identityOf(value: unknown): string {
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value !== 'symbol' && Object(value) !== value) return Object.is(value, -0) ? '-0' : typeof value + value;
    const known = (typeof value === 'symbol' ? this.#symbols : this.#objects) as Map<unknown, number>;
    if (!known.has(value)) known.set(value, this.#count++);
    return `#${known.get(value)}`;
  }
}

type Callable = (this: unknown, ...args: unknown[]) => unknown;

interface Kept {
  readonly trace: Trace;
  readonly held: HeldValues;
}

class Traces {
  count = 0;
  readonly #fn: Callable;
  readonly #signatures = new Signatures();
  readonly #traces = new Map<string, Kept>();
  readonly #draws: Draws;
  readonly #rounding: () => Rounding;

  constructor(fn: Callable, rounding: () => Rounding) {
    this.#fn = fn;
    this.#rounding = rounding;
    this.#draws = new Draws(fn);
  }

  call(self: unknown, args: unknown[]): unknown {
    if (!isPlain() || leavesOf(caller, args).some((leaf) => leaf instanceof GraphNode)) {
      // The tape or the graph that is being built must see each op.
      const inputs = mapLeaves(caller, args, (leaf) => (typeOfArray(leaf) ? ops.identity(leaf as TypedArray) : leaf));
      return this.#fn.apply(self, inputs as unknown[]);
    }
    const fed: Tensor[] = [];
    const instances: unknown[] = [];
    const signature = this.#signatures.of(args, fed, instances) + this.#signatures.identityOf(self);
    const earlier = this.#traces.get(signature);
    if (earlier && !(earlier.trace.isCurrent && earlier.held.areUnchanged(self, instances))) this.#drop(signature);
    const kept = this.#traces.get(signature) ?? this.#trace(self, args, fed, instances);
    this.#traces.delete(signature);
    this.#traces.set(signature, kept);
    if (this.#traces.size > MOST_TRACES) this.#drop(this.#traces.keys().next().value as string);
    return kept.trace.run(fed, this.#draws);
  }

  dispose(): void {
    for (const signature of this.#traces.keys()) this.#drop(signature);
  }

  #drop(signature: string): void {
    this.#traces.get(signature)?.trace.dispose();
    this.#traces.delete(signature);
  }

  /** As in Python, a function that makes variables is traced again, and must then use those. */
  #trace(self: unknown, args: unknown[], fed: Tensor[], instances: unknown[], isRepeat = false): Kept {
    const held = new HeldValues(self, instances);
    const trace = new Trace(this.#rounding());
    this.count++;
    try {
      trace.build(fed, (inputs) => {
        const seen = mapLeaves(caller, args, (leaf) => (isFed(leaf) ? inputs.shift() : leaf));
        return this.#fn.apply(self, seen as unknown[]);
      });
    } catch (error) {
      trace.dispose();
      throw error;
    }
    held.settle(instances, trace.captured);
    trace.captured.clear();
    if (!trace.madeVariables) return { trace, held };
    trace.dispose();
    if (!isRepeat) return this.#trace(self, args, fed, instances, true);
    return refuse('INVALID_GRAPH', caller, 'the function makes a new variable on every call; make it outside, or once');
  }
}

/**
 * Traces `fn` into a graph, once for each set of dtypes and shapes, and runs that in its place. Draws and assignments
 * happen on every call, and other JavaScript only while tracing. Tensors and typed arrays are fed; any other argument
 * is built in, so each new one traces again. It is exported as `function` too, which a named import cannot use.
 * @example
 * ```js
 * const double = tf.function((x) => x.multiply(2));
 * double(tf.constant([1.5])).toArray(); // => [3]
 * ```
 */
export function traceFunction<Args extends unknown[] = Tensor[], Result = unknown>(
  fn: (...args: Args) => Result,
): TracedFunction<Args, Result> {
  checkFunction(caller, fn);
  return traceRounding(fn, () => 'eager');
}

/** As `traceFunction`, but each new trace asks how it may round. @internal */
export function traceRounding<Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
  rounding: () => Rounding,
): TracedFunction<Args, Result> {
  const traces = new Traces(fn as Callable, rounding);
  function call(this: unknown, ...args: unknown[]): unknown {
    return tidy(() => traces.call(this, args));
  }
  const dispose = { value: (): void => traces.dispose() };
  const members = { traceCount: { get: () => traces.count }, dispose, [Symbol.dispose]: dispose };
  return Object.defineProperties(call, members) as unknown as TracedFunction<Args, Result>;
}
