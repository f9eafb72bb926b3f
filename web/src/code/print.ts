// How console.log shows values in the Code view.
import * as tf from 'tensorcast';
import { formatExact, formatShape } from '../ui/format.js';

const MAX_ITEMS = 100;
const MAX_NODES = 200;
const MAX_DEPTH = 6;
const LINE_WIDTH = 72;

export function print(value: unknown): string {
  return typeof value === 'string' ? value : inspect(value, []);
}

function inspect(value: unknown, ancestors: object[]): string {
  if (typeof value === 'string') return `'${value}'`;
  if (typeof value === 'number') return formatExact(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return `[Function ${value.name || 'anonymous'}]`;
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof tf.Graph) return graphTable(value.nodes());
  if ([tf.Tensor, tf.GraphNode, tf.Variable, Error, Date, RegExp].some((kind) => value instanceof kind))
    return String(value);
  if (ancestors.includes(value)) return '[Circular]';
  if (ancestors.length >= MAX_DEPTH) return '…';

  const inner = (item: unknown) => inspect(item, [...ancestors, value]);
  if (value instanceof Map) return list('Map { ', [...value], ([key, item]) => `${inner(key)} => ${inner(item)}`, ' }');
  if (value instanceof Set) return list('Set { ', [...value], inner, ' }');
  if (Array.isArray(value)) return list('[', value, inner, ']');
  if (ArrayBuffer.isView(value) && 'length' in value)
    return list(`${value.constructor.name} [`, value as Uint8Array, inner, ']');
  return list('{ ', Object.entries(value), ([key, item]) => `${key}: ${inner(item)}`, ' }');
}

function list<T>(open: string, items: ArrayLike<T>, show: (item: T) => string, close: string): string {
  const shown = Array.from({ length: Math.min(items.length, MAX_ITEMS) }, (_, index) => show(items[index]));
  const short = shown.every((text) => !text.includes(' '));
  if (items.length > MAX_ITEMS) shown.push(`… ${items.length - MAX_ITEMS} more`);
  if (shown.length === 0) return open.trimEnd() + close.trimStart();
  const line = open + shown.join(', ') + close;
  if (short || (line.length <= LINE_WIDTH && !line.includes('\n'))) return line;
  return `${open.trimEnd()}\n${shown.join(',\n').replace(/^/gm, '  ')}\n${close.trimStart()}`;
}

/** One line for each node, with the dtype and shape that were inferred for it. */
function graphTable(nodes: readonly tf.AnyNode[]): string {
  const rows = nodes
    .slice(0, MAX_NODES)
    .map(({ name, dtype, shape, op, inputs }) => [
      name,
      dtype ? `${dtype} ${formatShape(shape)}` : '',
      `${op}(${inputs.map((input) => input.name).join(', ')})`,
    ]);
  const [nameWidth, typeWidth] = [0, 1].map((column) => Math.max(...rows.map((row) => row[column].length)));
  const lines = rows.map(([name, type, call]) => `  ${name.padEnd(nameWidth)}  ${type.padEnd(typeWidth)}  ${call}`);
  if (nodes.length > MAX_NODES) lines.push(`  … ${nodes.length - MAX_NODES} more`);
  return [`Graph of ${nodes.length} ${nodes.length === 1 ? 'node' : 'nodes'}`, ...lines].join('\n');
}
