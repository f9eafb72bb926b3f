// Writes GraphDefs that TensorFlow would not.
import { BinaryWriter } from '@bufbuild/protobuf/wire';

/** A message from `[field, value]` pairs: a number is a varint, and text or bytes are delimited. */
export function message(...fields) {
  const writer = new BinaryWriter();
  for (const [field, value] of fields) {
    if (typeof value === 'number') writer.tag(field, 0).int64(BigInt(value));
    else writer.tag(field, 2).bytes(Buffer.from(value));
  }
  return writer.finish();
}

const repeated = (field, values) => values.map((value) => [field, value]);
const shapeOf = (sizes) => message(...sizes.map((size) => [2, message([1, size])]));

export const FLOAT = 1;
export const attr = {
  int: (value) => message([3, value]),
  text: (value) => message([2, value]),
  type: (number) => message([6, number]),
  shape: (sizes) => message([7, shapeOf(sizes)]),
  func: (name) => message([10, message([1, name])]),
  tensor: (type, sizes, ...fields) => message([8, message([1, type], [2, shapeOf(sizes)], ...fields)]),
};

export function node(name, op, inputs = [], attrs = {}) {
  const entries = Object.entries(attrs).map(([key, value]) => message([1, key], [2, value]));
  return message([1, name], [2, op], ...repeated(3, inputs), ...repeated(5, entries));
}

export const input = (name, type = FLOAT) => node(name, 'Placeholder', [], { dtype: attr.type(type) });
export const constant = (name, ...tensor) => node(name, 'Const', [], { value: attr.tensor(...tensor) });
export const floats = (...values) => [5, new Uint8Array(Float32Array.from(values).buffer)];
export const call = (name, func, inputs) => node(name, 'PartitionedCall', inputs, { f: attr.func(func) });

/** A function from one float `x` to one float. */
export function func(name, nodes, result) {
  const argument = (key) => message([1, key], [3, FLOAT]);
  const signature = message([1, name], [2, argument('x')], [3, argument('y')]);
  return message([1, signature], ...repeated(3, nodes), [4, message([1, 'y'], [2, result])]);
}

export function graphDef(nodes, functions = []) {
  const parts = nodes.map((each) => message([1, each]));
  return Buffer.concat([...parts, message([2, message(...repeated(1, functions))], [4, message([1, 2129])])]);
}
