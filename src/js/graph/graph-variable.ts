// A variable in a graph: a node, whose value each session keeps.

import type { OpName } from '../runtime/core/op-table.js';
import { opNamed } from '../runtime/core/op-table.js';
import { typeByNumber } from '../runtime/dtypes.js';
import { refuse } from '../runtime/errors.js';
import type { Builder } from './builder.js';
import type { Value } from './dispatch/bind.js';
import { bind, withInputs } from './dispatch/bind.js';
import { plainAs, toNodes } from './dispatch/inputs.js';
import type { VariableSettings } from './eager-variable.js';
import type { NodeRecord } from './node.js';
import { GraphNode } from './node.js';
import type { Operand } from './operand-types.js';
import { requireBuilder } from './placeholders.js';

const INITIALIZER = '/initializer';

function addVariable(builder: Builder, initial: GraphNode, { name, validateShape }: VariableSettings): NodeRecord {
  const declared = { name: builder.names.unique(name, [INITIALIZER]), type: validateShape ? undefined : initial.type };
  return builder.record({ kind: 'variable', caller: 'Variable', inputs: [initial], ...declared })[0];
}

/** See the interface Variable. */
export class GraphVariable extends GraphNode {
  readonly initializer: GraphNode<null>;
  trainable: boolean;

  constructor(builder: Builder, initial: GraphNode, settings: VariableSettings) {
    const record = addVariable(builder, initial, settings);
    super({ ...record, inputs: Object.freeze([]) });
    // The core adds the initializer just before its variable.
    const identity = { id: record.id - 1, name: record.name + INITIALIZER, op: 'initializer' };
    this.initializer = builder.list(
      new GraphNode<null>({ ...record, ...identity, type: typeByNumber(0), shape: null }),
    );
    builder.initializers.push(this.initializer);
    this.trainable = settings.trainable;
    builder.list(this);
  }

  read(): Value {
    return bind('identity', [this]);
  }

  data(): never {
    return this.#refuseReading('data');
  }

  toArray(): never {
    return this.#refuseReading('toArray');
  }

  item(): never {
    return this.#refuseReading('item');
  }

  /** Its values are freed with their sessions. */
  dispose(): void {}

  [Symbol.dispose](): void {}

  assign(value: Operand): GraphNode {
    return this.#assignment('assign', value);
  }

  assignAdd(value: Operand): GraphNode {
    return this.#assignment('assignAdd', value, 'add');
  }

  assignSub(value: Operand): GraphNode {
    return this.#assignment('assignSub', value, 'subtract');
  }

  #refuseReading(caller: string): never {
    return refuse('INVALID_GRAPH', caller, `'${this.name}' is in a graph, so get its value from session.run`);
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
