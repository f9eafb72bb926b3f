import { checkFlag, checkOptions } from '../runtime/arguments.js';
import { type DTypeLike, optionalType } from '../runtime/dtypes.js';
import type { Tensor } from '../runtime/tensor.js';
import { withInputs } from './dispatch/bind.js';
import { builderFor, readInput, toNodes } from './dispatch/inputs.js';
import { activeTracer, EagerVariable, type VariableSettings } from './eager-variable.js';
import { GraphVariable } from './graph-variable.js';
import { checkName } from './names.js';
import { GraphNode } from './node.js';
import type { Operand } from './operand-types.js';
import { requireBuilder } from './placeholders.js';

/** Options of a {@link Variable}. */
export interface VariableOptions {
  /** The dtype for a plain initial value. */
  dtype?: DTypeLike;
  /** Its name in feeds, fetches and messages. */
  name?: string;
  /** With `false`, the shape may be unknown, and assignments may change it. */
  validateShape?: boolean;
  /** With `false`, tapes and `minimize` leave it out unless it is named. */
  trainable?: boolean;
}

/**
 * A value that can change. Outside a graph it is eager: an operand that holds its own value, and that `tidy` leaves
 * alone. In a graph it is a node, whose value each session keeps, and a run reads it as it was when the run began.
 * Types cannot show which of the two it is, so it has the members of both.
 * @example
 * ```js
 * const total = new tf.Variable(1.5);
 * total.assignAdd(2).item(); // => 3.5
 * ```
 */
export interface Variable extends GraphNode, Pick<Tensor, 'data' | 'toArray' | 'item'>, Disposable {
  /** In a graph, run this or {@link globalVariablesInitializer} before the variable is read. */
  readonly initializer: GraphNode<null>;
  /** Whether tapes watch it, and `minimize` changes it, without being asked. It can be set at any time. */
  trainable: boolean;
  /** Its value now, which later assignments do not change. In a graph, a node. */
  read(): Tensor;
  /** Sets an eager variable, and gives it back. In a graph, a node that sets it when run, and gives the new value. */
  assign(value: Operand): Variable;
  /** As `assign`, but adds to the variable. */
  assignAdd(value: Operand): Variable;
  /** As `assign`, but subtracts from the variable. */
  assignSub(value: Operand): Variable;
  /** Frees an eager variable's value. A graph's variable holds none: its values are freed with their sessions. */
  dispose(): void;
}

function createVariable(initial: unknown, options?: VariableOptions): EagerVariable | GraphVariable {
  const caller = 'Variable';
  const given = checkOptions(caller, options, ['dtype', 'name', 'validateShape', 'trainable']);
  const { dtype, name, validateShape = true, trainable = true } = given;
  const settings: VariableSettings = {
    name: checkName(caller, name, caller),
    validateShape: checkFlag(caller, 'validateShape', validateShape),
    trainable: checkFlag(caller, 'trainable', trainable),
  };
  return withInputs(caller, [readInput(caller, initial, optionalType(caller, dtype))], (values) => {
    const builder = builderFor(values);
    if (builder === undefined || activeTracer()) return new EagerVariable(values[0], settings);
    return new GraphVariable(builder, toNodes(caller, builder, values)[0], settings);
  });
}

/** The type of `new Variable(…)`. */
export interface VariableConstructor {
  /** Makes an eager variable, or inside `asDefault` or from a node, a variable of that graph. */
  new (initial: Operand, options?: VariableOptions): Variable;
}

/** Makes a variable of the kind that the context calls for. `instanceof` knows both kinds. */
export const Variable = /* @__PURE__ */ Object.defineProperties(createVariable, {
  name: { value: 'Variable' },
  [Symbol.hasInstance]: { value: (x: unknown): boolean => x instanceof EagerVariable || x instanceof GraphVariable },
}) as unknown as VariableConstructor;

/** A node that, when run, initializes every variable that the default graph has so far. */
export function globalVariablesInitializer(): GraphNode<null> {
  const caller = 'globalVariablesInitializer';
  const builder = requireBuilder(caller);
  return builder.list(new GraphNode<null>(builder.record({ kind: 'group', caller, inputs: builder.initializers })[0]));
}

/** {@link globalVariablesInitializer}, by its older name. */
export const initializeAllVariables: () => GraphNode<null> = globalVariablesInitializer;
