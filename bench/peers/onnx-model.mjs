// Writes a tiny ONNX model. The field numbers are those of onnx.proto.

export const ElementType = { float32: 1, int8: 3, int32: 6, int64: 7, float16: 10, float64: 11 };
const AttributeType = { int: 2, tensor: 4, ints: 7 };
const IR_VERSION = 9;
const OPSET = 19;

/**
 * @typedef {{ values: ArrayBufferView, shape: number[] }} Constant
 * @typedef {{ op: string, inputs: (Node | Constant)[], attributes: Record<string, number | number[] | Constant> }} Node
 * @typedef {Uint8Array[]} Message in pieces, so that a large tensor is copied once
 */

/** @param {number} value not negative @returns {number[]} */
const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);

/** @param {Message} pieces */
const lengthOf = (pieces) => pieces.reduce((length, piece) => length + piece.length, 0);

/** @param {[field: number, value: number | string | Message][]} fields @returns {Message} */
const message = (...fields) =>
  fields.flatMap(([field, value]) => {
    if (typeof value === 'number') return Uint8Array.of(...varint(field << 3), ...varint(value));
    const pieces = typeof value === 'string' ? [new TextEncoder().encode(value)] : value;
    return [Uint8Array.of(...varint((field << 3) | 2), ...varint(lengthOf(pieces))), ...pieces];
  });

/** @param {number} field @param {(number | string | Message)[]} values @returns {Message} */
const repeated = (field, values) => values.flatMap((value) => message([field, value]));

/** @param {Constant} constant @param {string} name */
function tensor({ values, shape }, name) {
  const dtype = /** @type {keyof ElementType} */ (values.constructor.name.replace(/Big|Array/g, '').toLowerCase());
  const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  return [...repeated(1, shape), ...message([2, ElementType[dtype]], [8, name], [9, [bytes]])];
}

/** @param {[string, Node['attributes'][string]]} entry */
function attribute([name, value]) {
  if (typeof value === 'number') return message([1, name], [20, AttributeType.int], [3, value]);
  if (Array.isArray(value)) return [...message([1, name], [20, AttributeType.ints]), ...repeated(8, value)];
  return message([1, name], [20, AttributeType.tensor], [5, tensor(value, name)]);
}

/** @param {string} op @param {Node['inputs']} inputs @param {Node['attributes']} [attributes] @returns {Node} */
export const node = (op, inputs, attributes = {}) => ({ op, inputs, attributes });

/** A model with no inputs, whose one output is `result`. @param {Node} result */
export function encodeModel(result) {
  /** @type {Map<Node | Constant, string>} */
  const names = new Map();
  /** @type {Message} */
  const graph = message([2, 'work']);

  /** @param {Node | Constant} value @returns {string} */
  function add(value) {
    const known = names.get(value);
    if (known) return known;
    const name = `value${names.size}`;
    names.set(value, name);
    if ('op' in value) {
      const inputs = repeated(1, value.inputs.map(add));
      const attributes = repeated(5, Object.entries(value.attributes).map(attribute));
      graph.push(...message([1, [...inputs, ...message([2, name], [4, value.op]), ...attributes]]));
    } else graph.push(...message([5, tensor(value, name)]));
    return name;
  }

  const output = add(result);
  graph.push(...message([12, message([1, output])]));
  const pieces = message([1, IR_VERSION], [8, message([2, OPSET])], [7, graph]);
  const bytes = new Uint8Array(lengthOf(pieces));
  let offset = 0;
  for (const piece of pieces) {
    bytes.set(piece, offset);
    offset += piece.length;
  }
  return bytes;
}
