// Field numbers are those of TensorFlow's graph.proto, node_def.proto, attr_value.proto and function.proto.

import { checkLimit, MOST_NODES } from '../../../../formats/limits.js';
import type { Message } from '../../../../formats/protobuf/message.js';
import { readShape, readTensor } from '../../../../formats/protobuf/tensor-proto.js';
import type { ArgumentDef, AttrList, AttrValue, FunctionDef, GraphDef, NodeDef } from '../definition.js';

function readList(list: Message): AttrList {
  switch (list.lastField) {
    case 2:
      return { s: list.byteStrings(2) };
    case 3:
      return { i: list.integers(3) };
    case 4:
      return { f: list.floats(4) };
    case 5:
      return { b: list.integers(5).map(Boolean) };
    case 6:
      return { type: list.integers(6).map(Number) };
    case 7:
      return { shape: list.messages(7).map(readShape) };
    case 8:
      return { tensor: list.messages(8).map(readTensor) };
    case 9:
      return { func: list.messages(9).map((func) => func.text(1)) };
    default:
      return {};
  }
}

function readAttr(value: Message): AttrValue {
  switch (value.lastField) {
    case 1:
      return { list: readList(value.message(1)) };
    case 2:
      return { s: value.bytes(2) };
    case 3:
      return { i: value.integers(3).pop() };
    case 4:
      return { f: value.floats(4).pop() };
    case 5:
      return { b: value.int(5) !== 0 };
    case 6:
      return { type: value.int(6) };
    case 7:
      return { shape: readShape(value.message(7)) };
    case 8:
      return { tensor: readTensor(value.message(8)) };
    case 10:
      return { func: value.message(10).text(1) };
    default:
      return {};
  }
}

/** Its attributes are read at first use, so nodes that are pruned cost little. */
class ProtoNode implements NodeDef {
  readonly name: string;
  readonly op: string;
  readonly inputs: string[];
  readonly #message: Message;
  #attrs: Map<string, AttrValue> | undefined;

  constructor(message: Message) {
    this.name = message.text(1);
    this.op = message.text(2);
    this.inputs = message.texts(3);
    this.#message = message;
  }

  get attrs(): ReadonlyMap<string, AttrValue> {
    if (this.#attrs) return this.#attrs;
    const attrs = new Map<string, AttrValue>();
    for (const entry of this.#message.messages(5)) {
      const name = entry.text(1);
      // Those that start with an underscore are hints for TensorFlow's own runtime.
      if (!name.startsWith('_')) attrs.set(name, readAttr(entry.message(2)));
    }
    this.#attrs = attrs;
    return attrs;
  }
}

export const readNode = (message: Message): NodeDef => new ProtoNode(message);

function readNodes(message: Message, field: number): NodeDef[] {
  checkLimit(message.count(field), MOST_NODES, 'nodes', message.fail);
  return message.messages(field).map(readNode);
}

function readArgument(argument: Message): ArgumentDef {
  return { name: argument.text(1), type: argument.int(3) };
}

function readFunction(message: Message): FunctionDef {
  const signature = message.message(1);
  return {
    name: signature.text(1),
    inputs: signature.messages(2).map(readArgument),
    outputs: signature.messages(3).map(readArgument),
    nodes: readNodes(message, 3),
    returns: message.map(4, (entry) => entry.text(2)),
    controlReturns: [...message.map(6, (entry) => entry.text(2)).values()],
  };
}

/** A `GraphDef`. */
export function readGraph(message: Message): GraphDef {
  const library = message.message(2);
  checkLimit(library.count(1), MOST_NODES, 'functions', message.fail);
  const functions = new Map<string, () => FunctionDef>();
  for (const func of library.messages(1)) {
    let parsed: FunctionDef | undefined;
    functions.set(func.message(1).text(1), () => (parsed ??= readFunction(func)));
  }
  return { nodes: readNodes(message, 1), functions, producer: message.message(4).int(1) };
}
