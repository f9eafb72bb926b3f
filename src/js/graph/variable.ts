import { checkFlag, checkOptions } from '../runtime/arguments.js';
import type { OpName } from '../runtime/core/op-table.js';
import { opNamed } from '../runtime/core/op-table.js';
import { type DTypeLike, optionalType, typeByNumber } from '../runtime/dtypes.js';
import type { Tensor } from '../runtime/tensor.js';
import { bind, withInputs } from './dispatch/bind.js';
import { builderFor, plainAs, readInput, toNodes } from './dispatch/inputs.js';
import { activeTracer, EagerVariable, type VariableSettings } from './eager-variable.js';
import { checkName } from './names.js';
import { GraphNode, type NodeRecord } from './node.js';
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

const INITIALIZER = '/initializer';

/** Adds a node to the graph that there is, or else makes an eager variable. */
function createVariable(initial: unknown, options: VariableOptions | undefined): NodeRecord | EagerVariable {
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
    const inputs = toNodes(caller, builder, values);
    const type = settings.validateShape ? undefined : inputs[0].type;
    const unique = builder.names.unique(settings.name, [INITIALIZER]);
    return builder.record({ kind: 'variable', caller, name: unique, inputs, type })[0];
  });
}

/**
 * A value that can change. In a graph it is a node, whose value each session keeps, and a run reads it as it was when
 * the run began. Anywhere else it is eager: an operand that holds its own value, and that `tidy` leaves alone.
 */
export class Variable extends GraphNode {
  /** In a graph, run this or {@link globalVariablesInitializer} before the variable is read. */
  readonly initializer!: GraphNode<null>;
  /** Whether tapes watch it, and `minimize` changes it, without being asked. */
  readonly trainable!: boolean;

  // biome-ignore lint/correctness/noUnreachableSuper: an eager variable is another object, and no node.
  constructor(initial: Operand, options?: VariableOptions) {
    const record = createVariable(initial, options);
    // biome-ignore lint/correctness/noConstructorReturn: an eager variable must not be taken for a node.
    if (record instanceof EagerVariable) return record as unknown as Variable;
    super({ ...record, inputs: Object.freeze([]) });
    const { builder } = record.graph;
    // The core adds the initializer just before its variable.
    const identity = { id: record.id - 1, name: record.name + INITIALIZER, op: 'initializer' };
    this.initializer = builder.list(
      new GraphNode<null>({ ...record, ...identity, type: typeByNumber(0), shape: null }),
    );
    builder.initializers.push(this.initializer);
    this.trainable = options?.trainable !== false;
    builder.list(this);
  }

  /** Whether a value is a variable of either kind. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof EagerVariable || (value instanceof GraphNode && #assignment in value);
  }

  /** Its value now, which later assignments do not change. In a graph, a node. */
  read(): Tensor {
    return bind('identity', [this]) as Tensor;
  }

  /** Frees an eager variable's value. A graph's variable holds none: its values are freed with their sessions. */
  dispose(): void {}

  /** The same as {@link Variable.dispose}, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Sets an eager variable, and gives it back. In a graph, a node that sets it when run, and gives the new value. */
  assign(value: Operand): GraphNode {
    return this.#assignment('assign', value);
  }

  /** As {@link Variable.assign}, but adds to the variable. */
  assignAdd(value: Operand): GraphNode {
    return this.#assignment('assignAdd', value, 'add');
  }

  /** As {@link Variable.assign}, but subtracts from the variable. */
  assignSub(value: Operand): GraphNode {
    return this.#assignment('assignSub', value, 'subtract');
  }

  #assignment(caller: string, value: unknown, combine?: OpName): GraphNode {
    return withInputs(caller, [this, plainAs(caller, value, this.type)], (values) => {
      const builder = requireBuilder(caller, values);
      const op = combine === undefined ? undefined : opNamed(combine);
      return builder.add({
        kind: 'assignment',
        caller,
        op,
        variable: this,
        inputs: toNodes(caller, builder, values.slice(1)),
      });
    });
  }
}

/** A node that, when run, initializes every variable that the default graph has so far. */
export function globalVariablesInitializer(): GraphNode<null> {
  const caller = 'globalVariablesInitializer';
  const builder = requireBuilder(caller);
  return builder.list(new GraphNode<null>(builder.record({ kind: 'group', caller, inputs: builder.initializers })[0]));
}

/** {@link globalVariablesInitializer}, by its older name. */
export const initializeAllVariables: () => GraphNode<null> = globalVariablesInitializer;
