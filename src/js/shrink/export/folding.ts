// Works out, while exporting, what depends on constants alone.
import { elementCount, type TensorDef } from '../../formats/tensor-def.js';
import { type Application, bindAll } from '../../graph/dispatch/bind.js';
import { eagerly } from '../../graph/dispatch/context.js';
import type { GraphNode } from '../../graph/node.js';
import { TensorcastError } from '../../runtime/errors.js';
import { publish } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import { UNGUARDED } from './guards.js';
import type { Wire } from './nodes.js';
import { isHeld } from './rules/rule.js';

/** Folding may not make a file larger by more elements than this, as a fill would. */
const MOST_GROWTH = 256;
/** Unless TensorFlow.js could not compute the value at all. */
const LARGEST_FORCED = 2 ** 24;

export function constantWire(name: string, value: Tensor, stored?: TensorDef): Wire {
  const node = { name, op: 'Const', inputs: [], attributes: {}, results: [value], value, stored };
  return { node, index: 0, guards: UNGUARDED };
}

/** The value of a constant, or of a small node that the core has worked out from shapes. */
export function knownValue(node: GraphNode): Tensor | undefined {
  const stored = node.dtype === 'variant' ? undefined : node.graph.builder.pin(node);
  return stored && publish(stored);
}

/** An op's results as constants, if its inputs are. Each is named after the largest input, which is the weight. */
export function fold(
  { op, attributes, outputs }: Application,
  inputs: readonly Wire[],
  hasRule: boolean,
): Wire[] | undefined {
  const values = inputs.flatMap(({ node }) => node.value ?? []);
  if (op.stateful || values.length < inputs.length || /^(list|table)\./.test(op.name)) return undefined;
  const isForced = !hasRule || ![...values, ...outputs].every(({ dtype }) => isHeld(dtype));
  const room = isForced ? LARGEST_FORCED : MOST_GROWTH;
  const count = (shapes: readonly { shape: GraphNode['shape'] }[]): number =>
    shapes.reduce((sum, { shape }) => sum + elementCount(shape?.map((size) => size ?? 1) ?? []), 0);
  // Codes that are packed or scaled are larger as floats, which is how TensorFlow.js must have them.
  const most = (outputs[0].dtype === values[0]?.dtype ? 1 : 8) * count(values) + room;
  if (count(outputs) > most) return undefined;
  try {
    const results = eagerly(() => bindAll(op, values, attributes)) as Tensor[];
    const largest = values.reduce((best, { size }, i) => (size > values[best].size ? i : best), 0);
    return results.map((result) => constantWire(inputs[largest]?.node.name ?? op.name, result));
  } catch (error) {
    // It may lie in a branch that is never taken.
    if (error instanceof TensorcastError) return undefined;
    throw error;
  }
}
