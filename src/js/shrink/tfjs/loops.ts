// TensorFlow.js frees every tensor that a function made and does not return, even one that it has put in a list. So a
// loop's body returns each such item too, as one more variable that nothing reads.

import type { Fail } from '../../formats/failure.js';
import { dtypeOfEnum } from '../../formats/protobuf/enum.js';
import type { AttrValue, FunctionDef, GraphDef, NodeDef } from '../../models/frontends/tensorflow/definition.js';
import { constantNode } from './flatten.js';

interface Item {
  readonly tensor: string;
  readonly type: number;
}

function itemsOf({ nodes }: FunctionDef): Item[] {
  const writes = nodes.filter(({ op }) => op === 'TensorListSetItem' || op === 'TensorListPushBack');
  return writes.map(({ inputs, attrs }) => ({
    tensor: inputs[inputs.length - 1],
    type: attrs.get('element_dtype')?.type ?? 0,
  }));
}

export function withItemsReturned(graph: GraphDef, fail: Fail): GraphDef {
  const functions = new Map([...graph.functions].map(([name, read]) => [name, read()]));
  const extras = new Map<string, Item[]>();
  const inLoop = (node: NodeDef): NodeDef[] => {
    const [body, test] = ['body', 'cond'].map((key) => node.attrs.get(key)?.func ?? '');
    const items = node.op.endsWith('While') ? itemsOf(functions.get(body) as FunctionDef) : [];
    if (items.length === 0) return [node];
    extras.set(body, items).set(
      test,
      items.map(({ type }) => ({ tensor: '', type })),
    );
    const starts = items.map(({ type }, i) => {
      const dtype = dtypeOfEnum(type, fail);
      return constantNode(`${node.name}/item_${i}`, {
        dtype,
        shape: [],
        data: dtype === 'string' ? [] : new Uint8Array(),
      });
    });
    const attrs = new Map<string, AttrValue>(node.attrs);
    attrs.set('T', { list: { type: [...(attrs.get('T')?.list?.type ?? []), ...items.map(({ type }) => type)] } });
    const shapes = attrs.get('output_shapes')?.list?.shape ?? [];
    attrs.set('output_shapes', { list: { shape: [...node.inputs, ...items].map((_, i) => shapes[i] ?? null) } });
    return [...starts, { ...node, attrs, inputs: [...node.inputs, ...starts.map(({ name }) => name)] }];
  };
  const nodes = graph.nodes.flatMap(inLoop);
  const rewritten = [...functions.values()].map((func) => ({ ...func, nodes: func.nodes.flatMap(inLoop) }));
  const extended = rewritten.map((func): [string, () => FunctionDef] => {
    if (!extras.has(func.name) && itemsOf(func).length > 0)
      fail('TensorFlow.js lacks writing to a list inside a branch', 'UNSUPPORTED_OP');
    const added = (extras.get(func.name) ?? []).map((item, i) => ({ ...item, name: `${func.name}/item_${i}` }));
    const returned = added.filter(({ tensor }) => tensor);
    const returns = new Map([...func.returns, ...returned.map(({ name, tensor }): [string, string] => [name, tensor])]);
    const whole = { ...func, inputs: [...func.inputs, ...added], outputs: [...func.outputs, ...returned], returns };
    return [func.name, () => whole];
  });
  return { ...graph, nodes, functions: new Map(extended) };
}
