import type { AnyNode } from './node.js';

/** `roots` and all that they lead to, in the order that they run in. */
export function closure(roots: readonly AnyNode[], sourcesOf: (node: AnyNode) => readonly AnyNode[]): AnyNode[] {
  const found = new Set(roots);
  for (const node of found) for (const source of sourcesOf(node)) found.add(source);
  return [...found].sort((a, b) => a.id - b.id);
}
