import { checkFlag, checkOptions } from '../arguments.js';
import { withInputs } from '../dispatch/bind.js';
import { plainAs, readInput, toNodes } from '../dispatch/inputs.js';
import { type DTypeLike, optionalType, typeByNumber } from '../dtypes.js';
import type { Operand } from '../ops/types.js';
import { opNamed } from '../runtime/op-table.js';
import { checkName } from './names.js';
import { GraphNode, type NodeRecord } from './node.js';
import { requireBuilder } from './placeholders.js';

/** Options of a {@link Variable}. */
export interface VariableOptions {
  /** The dtype for a plain initial value. */
  dtype?: DTypeLike;
  /** Its name in feeds, fetches and messages. */
  name?: string;
  /** With `false`, the shape may be unknown, and assignments may change it. */
  validateShape?: boolean;
}

const INITIALIZER = '/initializer';

function addVariable(initial: unknown, options: VariableOptions | undefined): NodeRecord {
  const caller = 'Variable';
  const { dtype, name, validateShape = true } = checkOptions(caller, options, ['dtype', 'name', 'validateShape']);
  const isFree = !checkFlag(caller, 'validateShape', validateShape);
  return withInputs(caller, [readInput(caller, initial, optionalType(caller, dtype))], (values) => {
    const builder = requireBuilder(caller, values);
    const inputs = toNodes(caller, builder, values);
    const unique = builder.names.unique(checkName(caller, name, caller), [INITIALIZER]);
    return builder.record({
      kind: 'variable',
      caller,
      name: unique,
      inputs,
      type: isFree ? inputs[0].type : undefined,
    })[0];
  });
}

/** A node whose value each session keeps from one run to the next. A run reads it as it was when the run began. */
export class Variable extends GraphNode {
  /** Run this, or {@link globalVariablesInitializer}, before the variable is read. */
  readonly initializer: GraphNode<null>;

  constructor(initial: Operand, options?: VariableOptions) {
    const record = addVariable(initial, options);
    super({ ...record, inputs: Object.freeze([]) });
    const { builder } = record.graph;
    // The core adds the initializer just before its variable.
    const identity = { id: record.id - 1, name: record.name + INITIALIZER, op: 'initializer' };
    this.initializer = builder.list(
      new GraphNode<null>({ ...record, ...identity, type: typeByNumber(0), shape: null }),
    );
    builder.initializers.push(this.initializer);
    builder.list(this);
  }

  /** A node that, when run, sets the variable and gives its new value. */
  assign(value: Operand): GraphNode {
    return this.#assignment('assign', value);
  }

  /** A node that, when run, adds to the variable and gives its new value. */
  assignAdd(value: Operand): GraphNode {
    return this.#assignment('assignAdd', value, 'add');
  }

  /** A node that, when run, subtracts from the variable and gives its new value. */
  assignSub(value: Operand): GraphNode {
    return this.#assignment('assignSub', value, 'subtract');
  }

  #assignment(caller: string, value: unknown, combine?: string): GraphNode {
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
