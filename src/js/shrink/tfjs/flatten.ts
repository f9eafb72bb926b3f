// Turns a model's graph into the kind that TensorFlow.js runs: calls inlined, variables frozen, and nothing else left.
import type { Fail } from '../../formats/failure.js';
import type { TensorDef } from '../../formats/tensor-def.js';
import type {
  AttrValue,
  FunctionDef,
  GraphDef,
  ModelDef,
  NodeDef,
} from '../../models/frontends/tensorflow/definition.js';
import { enumOf } from '../../models/frontends/tensorflow/files/graph-json-writer.js';
import { dataInputs, outputIndex, parseReference } from '../../models/frontends/tensorflow/files/references.js';
import { reachable } from '../../models/frontends/tensorflow/prune.js';
import { quote } from '../../runtime/errors.js';

const CALL = /^(Stateful)?PartitionedCall$/;
const VARIABLE = /^(VarHandleOp|VariableV2|Variable)$/;
const PASSES = /^(ReadVariableOp|PreventGradient|CheckNumerics|EnsureShape)$/;
/** What changes state must not be lost with the control edges. */
const EFFECT = /^(Assign|Resource(Scatter|Apply)|Scatter(Add|Sub|Update)|LookupTable(Import|Insert)|InitializeTable)/;
const RESOURCE = 20;

export function constantNode(name: string, tensor: TensorDef, inputs: readonly string[] = []): NodeDef {
  return {
    name,
    op: 'Const',
    inputs,
    attrs: new Map<string, AttrValue>([
      ['dtype', { type: enumOf(tensor.dtype) }],
      ['value', { tensor }],
    ]),
  };
}

export function scalarNode(name: string, value: number, dtype: 'int32' | 'float32'): NodeDef {
  const { buffer } = dtype === 'int32' ? Int32Array.of(value) : Float32Array.of(value);
  return constantNode(name, { dtype, shape: [], data: new Uint8Array(buffer) });
}

const identityNode = (name: string, input: string): NodeDef => ({
  name,
  op: 'Identity',
  inputs: [input],
  attrs: new Map(),
});

/** A frozen variable travels as its value. */
const withoutResource = (type: number): number => (type === RESOURCE ? enumOf('float32') : type);

export class Flattener {
  readonly functions = new Map<string, () => FunctionDef>();
  /** The nodes that change state, among those that were needed. */
  readonly effects: NodeDef[] = [];

  constructor(
    private readonly model: ModelDef,
    private readonly graph: GraphDef,
    private readonly fail: Fail,
  ) {}

  /** Gives the nodes that `roots` need, and the tensor that each root has become. */
  flatten(roots: readonly string[]): { nodes: NodeDef[]; tensors: string[] } {
    const nodes: NodeDef[] = [];
    const resolve = this.inline(reachable(this.graph.nodes, roots), '', new Map(), nodes, true);
    return { nodes, tensors: roots.map(resolve) };
  }

  /** Copies nodes into `out` under a prefix, and gives the function that tells what each of their tensors is called there. */
  private inline(
    nodes: readonly NodeDef[],
    prefix: string,
    given: ReadonlyMap<string, string>,
    out: NodeDef[],
    isTop = false,
  ): (tensor: string) => string {
    const byName = new Map(nodes.map((node) => [node.name, node]));
    const isBranching = nodes.some(({ op }) => op.endsWith('Switch'));
    const resolve = (tensor: string): string => {
      const reference = parseReference(tensor);
      const node = byName.get(reference.node);
      if (!node) return given.get(reference.node) ?? this.fail(`nothing is named ${quote(reference.node)}`);
      const index = Math.max(0, outputIndex(node, reference));
      if (this.calleeOf(node) || node.op === 'IdentityN') return `${prefix}${node.name}/output_${index}`;
      return prefix + node.name + (index > 0 ? `:${index}` : '');
    };
    for (const node of nodes) {
      const name = prefix + node.name;
      const inputs = dataInputs(node).map(resolve);
      const callee = this.calleeOf(node);
      if (callee || node.op === 'IdentityN') {
        const results = callee ? this.call(callee, `${name}/`, inputs, out) : inputs;
        for (const [i, result] of results.entries()) out.push(identityNode(`${name}/output_${i}`, result));
        continue;
      }
      // In the older kind of branch or loop, a constant waits for a pivot that tells it where it is.
      const pivots = node.inputs.filter(
        (input) => isBranching && inputs.length === 0 && byName.get(input.slice(1))?.op === 'Identity',
      );
      const copy = {
        name,
        op: node.op,
        attrs: node.attrs,
        inputs: [...inputs, ...pivots.map((pivot) => `^${resolve(pivot)}`)],
      };
      if (EFFECT.test(node.op)) this.effects.push(copy);
      out.push(...this.frozen(copy, isTop));
    }
    return resolve;
  }

  private calleeOf({ op, attrs }: NodeDef): FunctionDef | undefined {
    return this.graph.functions.get(CALL.test(op) ? (attrs.get('f')?.func ?? '') : op)?.();
  }

  private call(func: FunctionDef, prefix: string, inputs: readonly string[], out: NodeDef[]): string[] {
    const results = func.outputs.map(({ name }) => func.returns.get(name) ?? '');
    const needed = reachable(func.nodes, [...results, ...func.controlReturns]);
    return results.map(this.inline(needed, prefix, new Map(func.inputs.map(({ name }, i) => [name, inputs[i]])), out));
  }

  private frozen(node: NodeDef, isTop: boolean): NodeDef[] {
    const { name, op, inputs, attrs } = node;
    const [value] = (isTop && VARIABLE.test(op) && this.model.restored.get(name)?.()) || [];
    if (value) return [constantNode(name, value)];
    if (PASSES.test(op)) return [identityNode(name, inputs[0])];
    if (op === 'ResourceGather') {
      const axis = scalarNode(`${name}/axis`, Number(attrs.get('batch_dims')?.i ?? 0), 'int32');
      return [axis, { ...node, op: 'GatherV2', inputs: [...inputs, axis.name] }];
    }
    const plain = (attr: AttrValue): AttrValue => {
      if (attr.func) this.keepFunction(attr.func);
      return attr.list?.type ? { list: { type: attr.list.type.map(withoutResource) } } : attr;
    };
    return [{ ...node, attrs: new Map([...attrs].map(([key, attr]) => [key, plain(attr)])) }];
  }

  /** The body of a loop or a branch stays a function. Its nodes get unique names, since all weights share one list. */
  private keepFunction(name: string): void {
    const func = this.functions.has(name) ? undefined : this.graph.functions.get(name)?.();
    if (!func) return;
    const plain = (each: FunctionDef['inputs']) =>
      each.map((argument) => ({ ...argument, type: withoutResource(argument.type) }));
    const inputs = plain(func.inputs).map((argument) => ({ ...argument, name: `${name}/arguments/${argument.name}` }));
    const body: NodeDef[] = [];
    const results = this.call(
      func,
      `${name}/`,
      inputs.map((argument) => argument.name),
      body,
    );
    const ends = results.map((result, i) => identityNode(`${name}/results/${i}`, result));
    const nodes = reachable(
      [...body, ...ends],
      ends.map((end) => end.name),
    );
    const returns = new Map(func.outputs.map((output, i) => [output.name, `${ends[i].name}:output:0`]));
    this.functions.set(name, () => ({
      name,
      inputs,
      outputs: plain(func.outputs),
      nodes,
      returns,
      controlReturns: [],
    }));
  }
}
