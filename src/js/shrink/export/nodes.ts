// The TensorFlow graph that an export builds, before it is named and written.
import type { TensorDef } from '../../formats/tensor-def.js';
import type { PartialShape } from '../../graph/node.js';
import type { DType } from '../../runtime/dtypes.js';
import type { Tensor } from '../../runtime/tensor.js';
import type { Guards } from './guards.js';

/** A number is an integer, and an array a list of them. */
export type Attribute =
  | boolean
  | number
  | string
  | Uint8Array
  | readonly number[]
  | { readonly float: number }
  | { readonly type: DType }
  | { readonly shape: PartialShape }
  | { readonly shapes: readonly PartialShape[] }
  | TfFunction;

export interface ValueType {
  readonly dtype: DType;
  readonly shape: PartialShape;
}

export interface TfNode {
  /** The name that it gets if that is free. */
  readonly name: string;
  readonly op: string;
  readonly inputs: readonly Wire[];
  readonly attributes: Readonly<Record<string, Attribute>>;
  readonly results: readonly ValueType[];
  /** A `Const`'s value, and the form that the model stored it in. */
  readonly value?: Tensor;
  readonly stored?: TensorDef;
  /** For a table: the node that fills it as the model loads. */
  filler?: TfNode;
  /** Set if it stands for something that TensorFlow.js cannot do. That matters only if an output needs it. */
  readonly lacks?: string;
}

/** One result of a node, and the branches that it is known to die with. */
export interface Wire {
  readonly node: TfNode;
  readonly index: number;
  readonly guards: Guards;
}

export interface TfFunction {
  readonly name: string;
  readonly parameters: readonly TfNode[];
  readonly returns: readonly TfNode[];
}

/** The op of a function's parameters, which are not written as nodes. */
export const PARAMETER = '_Arg';

export const typeOf = ({ node, index }: Wire): ValueType => node.results[index];

/** A node of its own for a value: TensorFlow.js tells a graph's or a function's results apart by their nodes. */
export function resultNode(name: string, wire: Wire): TfNode {
  return { name, op: 'Identity', inputs: [wire], attributes: {}, results: [typeOf(wire)] };
}

export function functionsOf({ attributes }: TfNode): TfFunction[] {
  return Object.values(attributes).filter((value) => typeof value === 'object' && 'returns' in value);
}

/** The nodes that `roots` need, each after its inputs. */
export function reachable(roots: readonly TfNode[]): TfNode[] {
  const ordered = new Set<TfNode>();
  const opened = new Set<TfNode>();
  const stack = [...roots].reverse();
  for (let node = stack.at(-1); node; node = stack.at(-1)) {
    if (opened.has(node)) ordered.add(stack.pop() as TfNode);
    else for (const input of node.inputs) if (!opened.has(input.node)) stack.push(input.node);
    opened.add(node);
  }
  return [...ordered];
}

/** The same, with the nodes of their functions and of what fills their tables. */
export function everyNode(roots: readonly TfNode[]): TfNode[] {
  return reachable(roots).flatMap((node) => [
    node,
    ...functionsOf(node).flatMap(({ returns }) => everyNode(returns)),
    ...(node.filler ? [node.filler, ...node.filler.inputs.slice(1).map((input) => input.node)] : []),
  ]);
}
