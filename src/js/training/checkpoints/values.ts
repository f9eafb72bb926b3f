// Reads and writes variables of either kind: eager ones, and those whose values a session holds.

import { EagerVariable } from '../../graph/eager-variable.js';
import type { GraphNode } from '../../graph/node.js';
import { Session } from '../../graph/session.js';
import type { Variable } from '../../graph/variable.js';
import { describe, refuse } from '../../runtime/errors.js';
import type { Tensor } from '../../runtime/tensor.js';

/** The nodes that set a graph's variable are added only once. */
const setters = new WeakMap<Variable, { input: GraphNode; assignment: GraphNode }>();

function setterOf(variable: Variable): { input: GraphNode; assignment: GraphNode } {
  let setter = setters.get(variable);
  if (setter === undefined) {
    const { type, shape, name, graph } = variable;
    const input = graph.builder.add({
      kind: 'placeholder',
      caller: 'placeholder',
      name: `${name}/restored`,
      type,
      shape,
    });
    setter = { input, assignment: variable.assign(input) };
    setters.set(variable, setter);
  }
  return setter;
}

export class Values {
  constructor(
    private readonly caller: string,
    readonly session: Session | undefined,
  ) {
    if (session !== undefined && !(session instanceof Session)) {
      refuse('INVALID_ARGUMENT', caller, `session must be a Session, not ${describe(session)}`);
    }
  }

  /** It makes tensors and lends others, so call it in `tidy`. */
  read(variables: readonly Variable[]): Tensor[] {
    const nodes = this.#nodesAmong(variables);
    const fetched = this.session?.run(nodes) ?? [];
    return variables.map(
      (variable) => (variable instanceof EagerVariable ? variable.current() : fetched.shift()) as Tensor,
    );
  }

  /** The values must fit their variables. */
  write(values: ReadonlyMap<Variable, Tensor>): void {
    const nodes = this.#nodesAmong([...values.keys()]);
    const feeds = nodes.map((node) => [setterOf(node).input, values.get(node) as Tensor] as const);
    const assignments = nodes.map((node) => setterOf(node).assignment);
    this.session?.run(assignments, feeds);
    for (const [variable, value] of values) if (variable instanceof EagerVariable) variable.store(value);
  }

  #nodesAmong(variables: readonly Variable[]): Variable[] {
    const nodes = variables.filter((variable) => !(variable instanceof EagerVariable && variable.current()));
    if (nodes.length === 0 || this.session) return nodes;
    return refuse('INVALID_ARGUMENT', this.caller, `'${nodes[0].name}' is in a graph, so give the option { session }`);
  }
}
