// Builds the subgraphs of a file into one graph. Those of branches and loops are built where they are called.
import { type Fail, failWith } from '../../../formats/failure.js';
import { checkLimit, DEEPEST_NESTING, MOST_NODES } from '../../../formats/limits.js';
import type { Builder } from '../../../graph/builder.js';
import type { Value } from '../../../graph/dispatch/bind.js';
import type { AnyNode } from '../../../graph/node.js';
import { quote, rethrow } from '../../../runtime/errors.js';
import { tidy } from '../../../runtime/scope.js';
import type { FindConverter } from './converters/index.js';
import type { LiteModel, LiteOperator, LiteSubgraph, LiteTensor } from './file/definition.js';
import { itemAt } from './file/read.js';
import { type Constants, Operand } from './operand.js';
import { type Binding, Operation, type Scope } from './operation.js';
import { Cell, type State } from './state.js';

const LONGEST_NODE_NAME = 300;

/** What all the subgraphs of one graph share. */
export interface Importer {
  readonly model: LiteModel;
  readonly builder: Builder;
  readonly constants: Constants;
  readonly state: State;
  readonly converterOf: FindConverter;
  readonly fail: Fail;
  /** How many operators have been built, and subgraphs called. */
  built: number;
}

/** One use of a subgraph. */
export class SubgraphScope implements Scope {
  readonly builder: Builder;
  readonly state: State;
  readonly effects: AnyNode[] = [];
  readonly #bindings = new Map<LiteTensor, Binding>();

  /** Builds it. `inputs` are by the subgraph's own tensors. */
  constructor(
    private readonly importer: Importer,
    { inputs, operators }: LiteSubgraph,
    given: readonly (Binding | Value)[],
    private readonly depth = 0,
  ) {
    ({ builder: this.builder, state: this.state } = importer);
    checkLimit(depth, DEEPEST_NESTING, 'subgraphs inside one another', importer.fail);
    importer.built += operators.length + 1;
    checkLimit(importer.built + this.builder.nodes.length / 8, MOST_NODES, 'operators', importer.fail);
    if (given.length !== inputs.length)
      importer.fail(`a subgraph takes ${inputs.length} inputs, and is given ${given.length}`);
    for (const [i, tensor] of inputs.entries()) this.#bind(tensor, given[i]);
    for (const operator of operators) tidy(() => this.#convert(operator));
  }

  /** Whether a tensor is a constant, or something gives it a value. */
  has(tensor: LiteTensor): boolean {
    return this.#bindings.has(tensor) || tensor.isVariable || tensor.constant !== undefined;
  }

  binding(tensor: LiteTensor): Binding {
    const value = tensor.isVariable ? this.state.read(this.state.cell(tensor)) : undefined;
    return this.#bindings.get(tensor) ?? new Operand(this.importer.constants, tensor, value);
  }

  subgraph(index: number): LiteSubgraph {
    return itemAt(this.importer.model.subgraphs, index, 'subgraph', this.importer.fail);
  }

  call(subgraph: LiteSubgraph, inputs: readonly (Binding | Value)[], isNested: boolean): ReturnType<Scope['call']> {
    const { constants } = this.importer;
    constants.depth += Number(isNested);
    const inner = new SubgraphScope(this.importer, subgraph, inputs, this.depth + 1);
    const outputs = subgraph.outputs.map((tensor) => inner.binding(tensor));
    constants.depth -= Number(isNested);
    return { outputs, effects: inner.effects };
  }

  #bind(tensor: LiteTensor, value: Binding | Value): void {
    if (value instanceof Cell) this.#bindings.set(tensor, value);
    else if (value instanceof Operand) this.#bindings.set(tensor, value.renamed(tensor));
    else if (value.dtype === tensor.dtype)
      this.#bindings.set(tensor, new Operand(this.importer.constants, tensor, value));
    else
      this.importer.fail(
        `giving the ${tensor.dtype} tensor ${quote(tensor.name)} from ${value.dtype} values is not supported`,
        'UNSUPPORTED_OP',
      );
  }

  #convert(operator: LiteOperator): void {
    const { name, outputs } = operator;
    const context = { node: outputs[0]?.name ?? name, op: name };
    const fail = failWith(this.importer.fail, context);
    const convert = this.importer.converterOf(operator) ?? fail('it is not supported', 'UNSUPPORTED_OP');
    try {
      // Profiles and refusals call its nodes by its first output.
      this.builder.named(context.node.slice(0, LONGEST_NODE_NAME).replace(/[#\0]/g, '_') || name, () => {
        const results = [convert(new Operation(operator, this, fail))].flat();
        if (results.length < outputs.length) fail(`it has ${outputs.length} outputs, but gives ${results.length}`);
        for (const [i, tensor] of outputs.entries()) this.#bind(tensor, results[i]);
        return [];
      });
    } catch (error) {
      rethrow(error, context);
    }
  }
}
