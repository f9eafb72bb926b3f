// A GraphDef in protobuf's JSON spelling, with the values of its constants moved out to a manifest.

import { failIn } from '../../../../formats/failure.js';
import type { Json } from '../../../../formats/json.js';
import { checkLimit, MOST_NODES } from '../../../../formats/limits.js';
import { dtypeOfEnum } from '../../../../formats/protobuf/enum.js';
import type { TensorDef } from '../../../../formats/tensor-def.js';
import { typeNamed } from '../../../../runtime/dtypes.js';
import type { ArgumentDef, AttrKinds, AttrValue, FunctionDef, GraphDef, NodeDef, PortDef } from '../definition.js';

type Weights = ReadonlyMap<string, TensorDef>;

const READERS: { [Kind in Exclude<keyof AttrKinds, 'tensor'>]: (json: Json) => AttrKinds[Kind] } = {
  s: (json) => json.bytes(),
  i: (json) => json.integer(),
  f: (json) => json.float(),
  b: (json) => json.value === true,
  type: (json) => json.type(),
  shape: (json) => json.shape(),
  func: (json) => json.get('name').text(),
};

function readKinds(json: Json, read: (field: Json, reader: (json: Json) => unknown) => unknown): object {
  const known = json.entries().filter(([kind, field]) => Object.hasOwn(READERS, kind) && field.isPresent);
  return Object.fromEntries(known.map(([kind, field]) => [kind, read(field, READERS[kind as keyof typeof READERS])]));
}

function readAttr(json: Json): AttrValue {
  const list = json.get('list');
  if (list.isPresent) return { list: readKinds(list, (field, reader) => field.items().map(reader)) };
  return readKinds(json, (field, reader) => reader(field));
}

/** The manifest has no 64-bit or 8-bit types, so a node may name another dtype than its weight has. */
function constantOf(json: Json, name: string, type: number, weights: Weights): TensorDef {
  const fail = failIn(json.fail, name);
  const weight =
    weights.get(json.get('attr').get('value').get('weight').text() || name) ??
    fail('the weights manifest does not list it');
  const dtype = type ? dtypeOfEnum(type, fail) : weight.dtype;
  if (dtype === weight.dtype) return weight;
  if (dtype === 'string' || weight.dtype === 'string') fail(`its node is ${dtype}, but its weight is ${weight.dtype}`);
  return { ...weight, dtype, narrowing: weight.narrowing ?? { dtype: weight.dtype } };
}

function readNode(json: Json, weights: Weights): NodeDef {
  const [name, op] = [json.get('name').text(), json.get('op').text()];
  const attrs = new Map<string, AttrValue>();
  const given = json.get('attr');
  if (op === 'Const') {
    const tensor = constantOf(json, name, given.get('dtype').get('type').type(), weights);
    attrs.set('dtype', { type: typeNamed(tensor.dtype).number }).set('value', { tensor });
  } else for (const [key, value] of given.entries()) if (!key.startsWith('_')) attrs.set(key, readAttr(value));
  const inputs = json.get('input').items();
  return { name, op, inputs: inputs.map((input) => input.text()), attrs };
}

function readNodes(json: Json, weights: Weights): NodeDef[] {
  const nodes = json.items();
  checkLimit(nodes.length, MOST_NODES, 'nodes', json.fail);
  return nodes.map((node) => readNode(node, weights));
}

function readArguments(json: Json): ArgumentDef[] {
  return json.items().map((argument) => ({ name: argument.get('name').text(), type: argument.get('type').type() }));
}

function readFunction(json: Json, weights: Weights): FunctionDef {
  const signature = json.get('signature');
  const texts = (field: string) =>
    json
      .get(field)
      .entries()
      .map(([key, value]) => [key, value.text()] as const);
  return {
    name: signature.get('name').text(),
    inputs: readArguments(signature.get('inputArg')),
    outputs: readArguments(signature.get('outputArg')),
    nodes: readNodes(json.get('nodeDef'), weights),
    returns: new Map(texts('ret')),
    controlReturns: texts('controlRet').map(([, node]) => node),
  };
}

export function readJsonGraph(json: Json, weights: Weights): GraphDef {
  const functions = new Map<string, () => FunctionDef>();
  for (const func of json.get('library').get('function').items()) {
    let parsed: FunctionDef | undefined;
    functions.set(func.get('signature').get('name').text(), () => (parsed ??= readFunction(func, weights)));
  }
  // The converter often leaves the version out, and then the graph is no older than TensorFlow 1.0.
  const producer = json.get('versions').get('producer').float() || 22;
  return { nodes: readNodes(json.get('node'), weights), functions, producer };
}

export const tensorOfPort = (key: string, port: Json): string => port.get('name').text() || key;

/** A port with a `resourceId` stands for a table, and is not the user's to feed. */
export function readPorts(json: Json): Map<string, PortDef> {
  const ports = new Map<string, PortDef>();
  for (const [key, port] of json.entries()) {
    if (port.get('resourceId').isPresent) continue;
    const [type, shape] = [port.get('dtype').type(), port.get('tensorShape')];
    const dtype = type ? dtypeOfEnum(type, json.fail) : undefined;
    ports.set(key, { tensor: tensorOfPort(key, port), dtype, shape: shape.isPresent ? shape.shape() : null });
  }
  return ports;
}
