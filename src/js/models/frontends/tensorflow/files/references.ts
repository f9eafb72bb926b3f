import { OUTPUT_NAMES } from '../converters/registry.js';
import type { NodeDef } from '../definition.js';

/** An input of a node, taken apart. */
export interface Reference {
  readonly node: string;
  /** In a function, the name of the op's output; `index` then counts within that. */
  readonly output?: string;
  /** -1 for a control input. */
  readonly index: number;
}

/** Reads `node`, `node:1`, `node:output:1` or `^node`. */
export function parseReference(text: string): Reference {
  if (text.startsWith('^')) return { node: text.slice(1), index: -1 };
  const parts = text.includes(':') && /^([^:]*)(?::([^:]*))?:(\d+)$/.exec(text);
  return parts ? { node: parts[1], output: parts[2], index: Number(parts[3]) } : { node: text, index: 0 };
}

/** The position among all the outputs of `node`, or -1 if it has none of that name. */
export function outputIndex(node: NodeDef, { output, index }: Reference): number {
  if (output === undefined || !Object.hasOwn(OUTPUT_NAMES, node.op)) return index;
  let first = 0;
  for (const entry of OUTPUT_NAMES[node.op] ?? []) {
    const [name, attribute] = entry.split(':');
    if (name === output) return first + index;
    const length = node.attrs.get(attribute);
    first += attribute === undefined ? 1 : Number(length?.i ?? length?.list?.type?.length ?? 0);
  }
  return -1;
}

export function dataInputs(node: NodeDef): string[] {
  return node.inputs.filter((input) => !input.startsWith('^'));
}

/** The nodes that no other reads or waits for. */
export function unreadNodes(nodes: readonly NodeDef[]): NodeDef[] {
  const read = new Set(nodes.flatMap(({ inputs }) => inputs.map((input) => parseReference(input).node)));
  return nodes.filter(({ name }) => !read.has(name));
}
