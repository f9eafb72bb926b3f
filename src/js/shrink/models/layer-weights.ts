// Finds the constants that layers multiply by, which are the ones worth shrinking. Biases, shapes, anchors and the
// like reach no such op, and so are left alone.

import type { TensorDef } from '../../formats/tensor-def.js';
import type { Application } from '../../graph/dispatch/bind.js';
import { knownNumbers } from '../../graph/dispatch/known.js';
import type { AnyNode, GraphNode } from '../../graph/node.js';
import type { ProgramGraph } from '../../models/program.js';
import { dtypeInfo } from '../../runtime/dtypes.js';
import { layerName, nodesOf, opOf, readersOf } from '../walk.js';

/** How a layer reads a weight. */
export interface Reading {
  /** The axis of the layer's outputs, each of which can have a scale of its own. */
  readonly outputs: number;
  /** The axis that the layer sums over, along which blocks run. */
  readonly inputs: number;
  /** The nodes from the stored tensor to the layer's operand, and then the layer. */
  readonly path: readonly GraphNode[];
}

export interface LayerWeight extends Reading {
  readonly def: TensorDef;
  /** The tensor's name in the file, and the layer's as `profile` prints it. */
  readonly name: string;
  readonly layer: string;
  /** Set if the path starts from the tensor's transpose. */
  readonly order?: readonly number[];
}

/** A table with shorter rows holds coordinates, and not embeddings. */
const SHORTEST_EMBEDDING = 8;
/** Ops after which a weight is still that weight, as far as its axes go. */
const PASSING =
  /^(identity|stopGradient|ensureShape|cast|reshape|expandDims|squeeze|transpose|split|unstack|slice|stridedSlice|concat|reverse|multiply)$/;
const MOST_PASSES = 16;

/** The axes of outputs and inputs, counted from the last, if the op is a layer and `index` its weight. */
function axesFor({ op, attributes, inputs }: Application, index: number): [number, number] | undefined {
  if (op.name === 'conv2d' && index === 1) return attributes.depthwise ? [-2, -3] : [-1, -2];
  if (op.name === 'conv2d.inputGradient' && index === 1) return [-2, -1];
  if (op.name === 'matmul')
    return (index === 1) === !attributes[index === 1 ? 'transposeB' : 'transposeA'] ? [-1, -2] : [-2, -1];
  if (op.name === 'gather' && index === 0)
    return (inputs[0].shape?.at(-1) ?? 0) >= SHORTEST_EMBEDDING ? [-2, -1] : undefined;
  if (op.name !== 'einsum') return undefined;
  const [operands, result] = String(attributes.equation).split('->');
  const labels = [...operands.split(',')[index]].reverse();
  const lastAxis = (isKept: boolean): number =>
    -1 -
    Math.max(
      0,
      labels.findIndex((label) => result.includes(label) === isKept),
    );
  return [lastAxis(true), lastAxis(false)];
}

/** The axis of an op's input that an axis of its result comes from, as far as that can be told. */
function sourceAxis(node: AnyNode, axis: number): number {
  if (opOf(node) !== 'transpose') return axis;
  const [, given] = node.record.operands;
  const order = given && knownNumbers(given as GraphNode);
  return order ? ((order.at(axis) ?? 0) % order.length) - order.length : axis;
}

function readingOf(
  value: GraphNode,
  readers: (node: AnyNode) => readonly AnyNode[],
  seen: Set<AnyNode>,
  passes: number,
): Reading | undefined {
  for (const reader of (passes > MOST_PASSES ? [] : readers(value)) as GraphNode[]) {
    const { application, kind } = reader.record;
    const axes = application && axesFor(application, application.inputs.indexOf(value));
    if (axes) return { outputs: axes[0], inputs: axes[1], path: [value, reader] };
    const keepsWeight = application ? PASSING.test(application.op.name) && isConstant(reader) : kind === 'switch';
    if (!keepsWeight || seen.has(reader)) continue;
    const found = readingOf(reader, readers, seen.add(reader), passes + 1);
    if (found)
      return {
        outputs: sourceAxis(reader, found.outputs),
        inputs: sourceAxis(reader, found.inputs),
        path: [value, ...found.path],
      };
  }
  return undefined;
}

/** Whether it is made of constants within a few steps, unlike an activation that a constant scales. */
export function isConstant(node: AnyNode, steps = MOST_PASSES): boolean {
  const { kind, operands } = node.record;
  if (kind === 'constant' || steps === 0 || (kind !== 'op' && kind !== 'switch')) return kind === 'constant';
  const alike = operands.filter(({ dtype }) => dtype === node.dtype);
  const sources = kind === 'switch' || alike.length === 0 ? operands.slice(0, 1) : alike.slice(0, 2);
  return sources.every((input) => isConstant(input, steps - 1));
}

/** The float matrices and filters among `names` that a graph's layers read, with axes counted from the first. */
export function layerWeights(built: ProgramGraph, names: ReadonlyMap<TensorDef, string>): LayerWeight[] {
  // Signatures share weights but not layers, and the default one's layers are those that get measured.
  const graphs = [...new Set([built.main, ...built.signatures.values()])].map((signature) =>
    readersOf(nodesOf(signature)),
  );
  const firstReading = (node: GraphNode): Reading | undefined =>
    graphs.reduce((found: Reading | undefined, readers) => found ?? readingOf(node, readers, new Set(), 0), undefined);
  return [...names].flatMap(([def, name]) => {
    const rank = def.shape.length;
    const { node, order } = built.transposedOf?.(def) ?? { node: built.nodeOf(def) };
    const found = node && rank >= 2 && dtypeInfo(def.dtype).kind === 'float' && firstReading(node);
    if (!found) return [];
    const [outputs, inputs] = [found.outputs, found.inputs].map((axis) => order?.at(axis) ?? Math.max(0, rank + axis));
    return [
      { def, name, layer: layerName(found.path[found.path.length - 1]), outputs, inputs, order, path: found.path },
    ];
  });
}
