// Finds which tensors of a checkpoint fill which variable or table, by following the saver's restore op. Names cannot
// tell: variables share them, and a checkpoint's keys are paths through Python objects.

import type { Bundle } from '../../../../formats/checkpoint/bundle.js';
import type { Fail } from '../../../../formats/failure.js';
import { checkLimit, DEEPEST_NESTING, MOST_NODES } from '../../../../formats/limits.js';
import { quote } from '../../../../runtime/errors.js';
import { decodeText } from '../../../../runtime/text.js';
import type { GraphDef, NodeDef } from '../definition.js';
import { dataInputs, parseReference } from './references.js';

/** A tensor of the checkpoint, and the part of it that is meant. */
export interface SavedTensor {
  readonly key: string;
  readonly slice: string;
}

/** The top-level graph, or one call of a function. */
interface Scope {
  readonly nodes: ReadonlyMap<string, NodeDef>;
  /** The caller's tensor for each argument. */
  readonly passed: ReadonlyMap<string, string>;
  readonly caller: Scope | undefined;
  readonly depth: number;
}

const WRITERS = /^(Assign|AssignVariableOp|LookupTableImport(V2)?)$/;
const FORWARDERS = /^(Identity|DisableCopyOnRead|Reshape|Cast)$/;

const byName = (nodes: readonly NodeDef[]): Map<string, NodeDef> => new Map(nodes.map((node) => [node.name, node]));

/** The node that makes a tensor, through identities and arguments. */
function origin(start: Scope, tensor: string): { scope: Scope; node: NodeDef; index: number } | undefined {
  let scope: Scope | undefined = start;
  let next: string | undefined = tensor;
  for (let steps = 0; scope && next !== undefined && steps < 4 * DEEPEST_NESTING; steps++) {
    const { node: name, index } = parseReference(next);
    const node = scope.nodes.get(name);
    if (node && !FORWARDERS.test(node.op)) return { scope, node, index };
    if (node) next = node.inputs[0];
    else [next, scope] = [scope.passed.get(name), scope.caller];
  }
  return undefined;
}

function savedTensor(scope: Scope, tensor: string): SavedTensor | undefined {
  const source = origin(scope, tensor);
  if (source?.node.op !== 'RestoreV2') return undefined;
  const [key, slice] = [1, 2].map((input) => {
    const strings = origin(source.scope, source.node.inputs[input] ?? '')?.node.attrs.get('value')?.tensor?.data;
    // The last string of a constant stands for all that follow.
    const bytes = Array.isArray(strings) ? (strings[source.index] ?? strings.at(-1)) : undefined;
    return bytes ? decodeText(bytes) : '';
  });
  return { key, slice };
}

/** For each node of the graph that `restoreOp` fills, the tensors that it gets. */
export function traceRestore(graph: GraphDef, restoreOp: string, fail: Fail): Map<string, SavedTensor[]> {
  const top: Scope = { nodes: byName(graph.nodes), passed: new Map(), caller: undefined, depth: 0 };
  const reached = new Set([top.nodes.get(parseReference(restoreOp).node)]);
  for (const node of reached) {
    for (const input of node?.inputs ?? []) reached.add(top.nodes.get(parseReference(input).node));
  }
  const pending = [...reached].flatMap((node) => (node ? [{ scope: top, node }] : []));
  const restored = new Map<string, SavedTensor[]>();
  for (const { scope, node } of pending) {
    if (WRITERS.test(node.op)) {
      const [handle, ...values] = dataInputs(node);
      const target = origin(scope, handle);
      const saved = values.flatMap((value) => savedTensor(scope, value) ?? []);
      if (target?.scope === top && saved.length > 0) restored.set(target.node.name, saved);
    } else if (node.op.endsWith('PartitionedCall') || graph.functions.has(node.op)) {
      const name = node.attrs.get('f')?.func ?? node.op;
      const func =
        graph.functions.get(name)?.() ?? fail(`it calls the function ${quote(name)}, which it does not hold`);
      checkLimit(scope.depth + 1, DEEPEST_NESTING, 'levels of nested functions', fail);
      checkLimit(pending.length + func.nodes.length + func.inputs.length, MOST_NODES, 'nodes', fail);
      const passed = new Map(func.inputs.map((argument, i) => [argument.name, node.inputs[i]]));
      const inner: Scope = { nodes: byName(func.nodes), passed, caller: scope, depth: scope.depth + 1 };
      for (const member of func.nodes) pending.push({ scope: inner, node: member });
    }
  }
  return restored;
}

export function variablesOf(graph: GraphDef): NodeDef[] {
  return graph.nodes.filter(({ op }) => /^(Variable|VariableV2|VarHandleOp)$/.test(op));
}

/**
 * The same for a graph with no saver, such as a TensorFlow 1 Hub module, whose checkpoint is keyed by the variables'
 * names. `NAME/part_0`, `NAME/part_1` and so on are the pieces of `NAME`, along the axis where they are shorter.
 */
export function matchByName(graph: GraphDef, bundle: Bundle): Map<string, SavedTensor[]> {
  const keys = new Set(bundle.keys);
  const restored = new Map<string, SavedTensor[]>();
  const variables = byName(variablesOf(graph));
  for (const name of variables.keys()) {
    if (keys.has(name)) restored.set(name, [{ key: name, slice: '' }]);
    const key = name.replace(/\/part_0$/, '');
    if (keys.has(name) || !keys.has(key)) continue;
    const { shape } = bundle.describe(key);
    for (let part = 0, start = 0; variables.has(`${key}/part_${part}`); part++) {
      const sizes = variables.get(`${key}/part_${part}`)?.attrs.get('shape')?.shape ?? shape;
      const axis = shape.findIndex((size, i) => sizes[i] !== size);
      const extents = shape.map((_, i) => (i === axis ? `${start},${sizes[i]}` : '-'));
      restored.set(`${key}/part_${part}`, [{ key, slice: `${shape.join(' ')} ${extents.join(':')}` }]);
      start += sizes[axis] ?? 0;
    }
  }
  return restored;
}
