// Walks and rewrites a model's definition.

import type { TensorDef } from '../../../formats/tensor-def.js';
import type { AttrValue, FunctionDef, GraphDef, ModelDef, NodeDef } from './definition.js';
import { parseReference } from './files/references.js';

function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** The nodes that the named tensors need, in their order in the list. */
export function reachable(nodes: readonly NodeDef[], roots: Iterable<string>): NodeDef[] {
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const needed = new Set(Array.from(roots, (root) => parseReference(root).node));
  for (const name of needed) for (const input of byName.get(name)?.inputs ?? []) needed.add(parseReference(input).node);
  return nodes.filter(({ name }) => needed.has(name));
}

/** The graph with only `nodes`, and the functions that they may call. */
function withNodes(graph: GraphDef, nodes: readonly NodeDef[]): GraphDef {
  const functions = new Map<string, () => FunctionDef>();
  const lists = [nodes];
  for (const list of lists) {
    for (const { op, attrs } of list) {
      for (const name of [op, ...[...attrs.values()].flatMap((value) => value.func ?? value.list?.func ?? [])]) {
        const func = functions.has(name) ? undefined : graph.functions.get(name)?.();
        if (!func) continue;
        functions.set(name, () => func);
        lists.push(func.nodes);
      }
    }
  }
  return { ...graph, nodes, functions };
}

/** Without what no signature needs, such as the saver and the optimizer's state. Each tensor is read only once. */
export function pruned(model: ModelDef): ModelDef {
  const { graph, signatures, initializer } = model;
  const ports = [...signatures.values()].flatMap(({ inputs, outputs }) => [...inputs.values(), ...outputs.values()]);
  const sharesGraph = initializer?.graph === graph;
  const roots = [...ports.map(({ tensor }) => tensor), ...(sharesGraph ? initializer.targets : [])];
  const kept = withNodes(graph, signatures.size > 0 ? reachable(graph.nodes, roots) : graph.nodes);
  const names = new Set(kept.nodes.map(({ name }) => name));
  return {
    ...model,
    graph: kept,
    restored: new Map(
      [...model.restored].filter(([name]) => names.has(name)).map(([name, read]) => [name, once(read)]),
    ),
    initializer: initializer && {
      ...initializer,
      graph: sharesGraph ? kept : withNodes(initializer.graph, initializer.graph.nodes),
    },
  };
}

/** A pruned model with each stored tensor replaced. A tensor's name is its node's, after that of any function around it. */
export function mapTensors(model: ModelDef, change: (tensor: TensorDef, name: string) => TensorDef): ModelDef {
  const inNodes = (nodes: readonly NodeDef[], prefix: string): NodeDef[] =>
    nodes.map((node) => {
      const tensor = node.attrs.get('value')?.tensor;
      if (!tensor) return node;
      return {
        ...node,
        attrs: new Map<string, AttrValue>(node.attrs).set('value', { tensor: change(tensor, prefix + node.name) }),
      };
    });
  const inGraph = (graph: GraphDef): GraphDef => {
    const nodes = inNodes(graph.nodes, '');
    const functions = [...graph.functions].map(([name, read]): [string, () => FunctionDef] => {
      const func = { ...read(), nodes: inNodes(read().nodes, `${name}/`) };
      return [name, () => func];
    });
    return { ...graph, nodes, functions: new Map(functions) };
  };
  const graph = inGraph(model.graph);
  const { initializer } = model;
  const restored = [...model.restored].map(([name, read]): [string, () => TensorDef[]] => {
    const tensors = read().map((tensor) => change(tensor, name));
    return [name, () => tensors];
  });
  return {
    ...model,
    graph,
    restored: new Map(restored),
    initializer: initializer && {
      ...initializer,
      graph: initializer.graph === model.graph ? graph : inGraph(initializer.graph),
    },
  };
}
