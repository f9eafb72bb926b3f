// Finds the constants that layers multiply by, which are the ones worth shrinking. Biases, shapes, anchors and the
// like reach no such op, and so are left alone.

import type { TensorDef } from '../../formats/tensor-def.js';
import type { Application } from '../../graph/dispatch/bind.js';
import { knownNumbers } from '../../graph/dispatch/known.js';
import type { AnyNode, GraphNode } from '../../graph/node.js';
import type { Program } from '../../models/program.js';
import { weightsOf } from '../../models/program.js';
import { dtypeInfo } from '../../runtime/dtypes.js';

/** How a layer reads a weight. */
export interface Reading {
  /** The name of the layer's node. */
  readonly layer: string;
  /** The axis of the layer's outputs, each of which can have a scale of its own. */
  readonly outputs: number;
  /** The axis that the layer sums over, along which blocks run. */
  readonly inputs: number;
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
function sourceAxis({ op, inputs }: Application, axis: number): number {
  if (op.name !== 'transpose') return axis;
  const order = inputs[1] && knownNumbers(inputs[1]);
  return order ? ((order.at(axis) ?? 0) % order.length) - order.length : axis;
}

/** Inside a function, a node's name is `call#call#layer#op`. */
export const layerName = ({ name }: AnyNode): string => name.split('#').at(-2) ?? name;

function readingOf(
  value: AnyNode,
  readers: ReadonlyMap<AnyNode, AnyNode[]>,
  seen: Set<AnyNode>,
  passes: number,
): Reading | undefined {
  for (const reader of passes > MOST_PASSES ? [] : (readers.get(value) ?? [])) {
    const { application, kind } = reader.record;
    const axes = application && axesFor(application, application.inputs.indexOf(value as GraphNode));
    if (axes) return { layer: layerName(reader), outputs: axes[0], inputs: axes[1] };
    const keepsWeight = application ? PASSING.test(application.op.name) && isConstant(reader) : kind === 'switch';
    if (!keepsWeight || seen.has(reader)) continue;
    const found = readingOf(reader, readers, seen.add(reader), passes + 1);
    if (found && !application) return found;
    if (found && application)
      return {
        ...found,
        outputs: sourceAxis(application, found.outputs),
        inputs: sourceAxis(application, found.inputs),
      };
  }
  return undefined;
}

/** Whether it is made of constants within a few steps, unlike an activation that a constant scales. */
function isConstant(node: AnyNode, steps = MOST_PASSES): boolean {
  const { kind, application } = node.record;
  if (kind === 'constant' || steps === 0) return kind === 'constant';
  const operands =
    kind === 'switch' ? node.inputs.slice(0, 1) : application?.inputs.filter(({ dtype }) => dtype === node.dtype);
  return operands?.slice(0, 2).every((input) => isConstant(input as AnyNode, steps - 1)) ?? false;
}

/** The float matrices and filters of a program that its layers read, with axes counted from the first. */
export function layerWeights(caller: string, program: Program): Map<TensorDef, Reading> {
  const built = program.build(caller);
  try {
    const readers = new Map<AnyNode, AnyNode[]>();
    for (const node of built.graph.nodes()) {
      for (const input of node.inputs) readers.get(input)?.push(node) ?? readers.set(input, [node]);
    }
    const weights = new Map<TensorDef, Reading>();
    for (const tensor of weightsOf(program).keys()) {
      const rank = tensor.shape.length;
      const node = rank >= 2 && dtypeInfo(tensor.dtype).kind === 'float' && built.nodeOf(tensor);
      const found = node && readingOf(node, readers, new Set(), 0);
      const fromFirst = (axis: number): number => Math.max(0, rank + axis);
      if (found) weights.set(tensor, { ...found, outputs: fromFirst(found.outputs), inputs: fromFirst(found.inputs) });
    }
    return weights;
  } finally {
    built.graph.dispose();
  }
}
