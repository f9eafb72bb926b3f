// What is known of the items of a graph's lists. A family is a list with all that is made from it.

import { knownNumbers } from '../../graph/dispatch/known.js';
import type { AnyNode, GraphNode, PartialShape } from '../../graph/node.js';
import type { DType } from '../../runtime/dtypes.js';
import { insideLoops } from '../walk.js';
import type { ValueType } from './nodes.js';

export interface ListFamily {
  readonly dtype: DType | undefined;
  /** What the shapes of all the items that are declared, written or stacked agree on. */
  readonly item: PartialShape;
  /** Whether a run that succeeds has one shape for all the items. */
  readonly isUniform: boolean;
}

/** For each op that writes, the input that it stores, and whether that is a stack of items. */
const WRITES: Readonly<Record<string, [input: number, isStack: boolean] | undefined>> = {
  'list.fromTensor': [0, true],
  'list.scatter': [1, true],
  'list.set': [2, false],
  'list.push': [1, false],
};

const isList = (node: AnyNode): boolean => node.dtype === 'variant' && !node.op.startsWith('table.');

/** The lists that become one with `node`, or that it reads. */
function relatives(node: AnyNode): AnyNode[] {
  const { operands, loop } = node.record;
  if (!loop) return operands.filter(isList);
  const position = loop.last.indexOf(node as GraphNode);
  return isList(node) ? [loop.carried[position], loop.next[position]] : [];
}

function declaredShape(element: GraphNode): PartialShape {
  const sizes = element.shape?.length === 1 ? knownNumbers(element) : undefined;
  return sizes?.map((size) => (size < 0 ? null : size)) ?? null;
}

function describe(members: readonly AnyNode[], isInLoop: (node: AnyNode) => boolean): ListFamily {
  const declared: ValueType[] = [];
  const written: ValueType[] = [];
  let isWrittenInLoop = false;
  for (const node of members) {
    const { application, operands } = node.record;
    const name = application?.op.name ?? '';
    const [input, isStack] = WRITES[name] ?? [];
    if (input !== undefined) {
      const { dtype, shape } = operands[input] as GraphNode;
      written.push({ dtype, shape: isStack ? (shape?.slice(1) ?? null) : shape });
      isWrittenInLoop ||= isInLoop(node);
    } else if (name === 'list.reserve') {
      const dtype = application?.attributes.dtype as DType | { name: DType };
      declared.push({
        dtype: typeof dtype === 'string' ? dtype : dtype.name,
        shape: declaredShape(operands[0] as GraphNode),
      });
    } else if (name === 'list.stack') {
      declared.push({ dtype: node.dtype as DType, shape: node.shape?.slice(1) ?? null });
    }
  }
  const shapes = [...declared, ...written].flatMap(({ shape }) => (shape ? [shape] : []));
  const item = shapes[0]?.map((_, axis) => shapes.find((shape) => shape[axis] !== null)?.[axis] ?? null) ?? null;
  const agrees = shapes.every(
    (shape) => shape.length === item?.length && shape.every((size, i) => (size ?? item[i]) === item[i]),
  );
  const isFixed = ({ shape }: ValueType): boolean => shape?.includes(null) === false;
  const has = (pattern: RegExp): boolean =>
    members.some(({ record }) => pattern.test(record.application?.op.name ?? ''));
  // Items of several shapes cannot be stacked, so only a list that is read in other ways can have them.
  const isOneWrite = written.length <= 1 && (!isWrittenInLoop || has(/^list\.(stack|gather)$/));
  const isUniform =
    agrees &&
    (isOneWrite || !has(/^list\.(get|pop|concat|gather)$/) || declared.some(isFixed) || written.every(isFixed));
  const dtypes = [...written, ...declared].map(({ dtype }) => dtype);
  return { dtype: dtypes.includes('variant') ? 'variant' : dtypes[0], item: isUniform ? item : null, isUniform };
}

/** The family of each list among `nodes`, and of each node that reads one. */
export function listFamilies(nodes: readonly AnyNode[]): Map<AnyNode, ListFamily> {
  const groups = new Map<AnyNode, AnyNode[]>();
  for (const node of nodes) {
    const others = relatives(node);
    if (!isList(node) && others.length === 0) continue;
    const [group, ...rest] = new Set([...others, node].map((member) => groups.get(member) ?? [member]));
    for (const member of rest.flat()) group.push(member);
    for (const member of [group[0], ...rest.flat()]) groups.set(member, group);
  }
  const isInLoop = insideLoops(nodes);
  const families = new Map([...new Set(groups.values())].map((group) => [group, describe(group, isInLoop)]));
  return new Map([...groups].map(([node, group]) => [node, families.get(group) as ListFamily]));
}
