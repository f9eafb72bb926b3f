// TensorFlow.js fills tables with a graph of its own, which cannot read files.
import type { Fail } from '../../formats/failure.js';
import { Attrs } from '../../models/frontends/tensorflow/converters/converter.js';
import type { AttrValue, InitializerDef, ModelDef, NodeDef } from '../../models/frontends/tensorflow/definition.js';
import { parseReference } from '../../models/frontends/tensorflow/files/references.js';
import { readColumn, readLines } from '../../models/frontends/tensorflow/files/vocabulary.js';
import { reachable } from '../../models/frontends/tensorflow/prune.js';
import { quote } from '../../runtime/errors.js';
import { constantNode, Flattener } from './flatten.js';

/** Gives the nodes that fill a table from constants, in place of one that reads an asset. */
function withVocabulary(node: NodeDef, sourceOf: (tensor: string) => NodeDef, model: ModelDef, fail: Fail): NodeDef[] {
  const file =
    model.assetNodes.get(sourceOf(node.inputs[1]).name) ?? fail('a table is filled from a file that is no asset');
  const [attrs, table] = [node, sourceOf(node.inputs[0])].map((each) => new Attrs(each, 0));
  const lines = readLines(
    model.assets.get(file)?.() ?? fail(`the asset ${quote(file)} is missing`),
    attrs.int('vocab_size'),
    fail,
  );
  const layout = { delimiter: attrs.bytes('delimiter')[0], offset: attrs.int('offset') };
  const columns = ['key', 'value'].map((part) =>
    constantNode(
      `${node.name}/${part}s`,
      readColumn(lines, { ...layout, dtype: table.dtype(`${part}_dtype`), index: attrs.int(`${part}_index`) }, fail),
    ),
  );
  const types = new Map(columns.map((column, i) => [i === 0 ? 'Tin' : 'Tout', column.attrs.get('dtype') as AttrValue]));
  return [
    ...columns,
    {
      name: node.name,
      op: 'LookupTableImportV2',
      inputs: [node.inputs[0], ...columns.map(({ name }) => name)],
      attrs: types,
    },
  ];
}

/** Newer converters leave a placeholder for each table. Here it becomes the table's own node, as older ones wrote it. */
export function withTables(model: ModelDef): ModelDef {
  const { graph, initializer } = model;
  if (!initializer?.captures.size) return model;
  const made = new Map(initializer.graph.nodes.map((node) => [node.name, node]));
  const tables = new Set<NodeDef>();
  const nodes = graph.nodes.map((node): NodeDef => {
    let table = made.get(parseReference(initializer.captures.get(node.name) ?? '').node);
    while (table?.op === 'Identity') table = made.get(parseReference(table.inputs[0]).node);
    if (!table) return node;
    tables.add(table);
    return { name: node.name, op: 'Identity', inputs: [table.name], attrs: new Map() };
  });
  return { ...model, graph: { ...graph, nodes: [...tables, ...nodes] } };
}

/** The flat graph that fills the tables named `used`, if there are any. A table has one name in both graphs. */
export function tableInitializer(model: ModelDef, used: ReadonlySet<string>, fail: Fail): InitializerDef | undefined {
  if (!model.initializer || used.size === 0) return undefined;
  const flattener = new Flattener(model, model.initializer.graph, fail);
  const { nodes } = flattener.flatten(model.initializer.targets);
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const sourceOf = (tensor: string): NodeDef => {
    let node = byName.get(parseReference(tensor).node) as NodeDef;
    while (node.op === 'Identity') node = byName.get(parseReference(node.inputs[0]).node) as NodeDef;
    return node;
  };
  const fills = flattener.effects.filter(({ op, inputs }) => /Table/.test(op) && used.has(sourceOf(inputs[0]).name));
  for (const fill of fills) {
    // It finds a table by the very tensor that made it, and not by a copy.
    const direct = { ...fill, inputs: [sourceOf(fill.inputs[0]).name, ...fill.inputs.slice(1)] };
    for (const node of fill.op.includes('TextFile') ? withVocabulary(direct, sourceOf, model, fail) : [direct])
      byName.set(node.name, node);
  }
  const targets = fills.map(({ name }) => name);
  const graph = {
    ...model.initializer.graph,
    nodes: reachable([...byName.values()], targets),
    functions: flattener.functions,
  };
  return { graph, targets, captures: new Map() };
}
