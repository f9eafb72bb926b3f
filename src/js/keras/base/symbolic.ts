// The stand-ins for tensors that a functional model is drawn with.

import type { Value } from '../../graph/dispatch/bind.js';
import { withObserver } from '../../graph/dispatch/context.js';
import { activeTracer, type Tracer, tracers } from '../../graph/eager-variable.js';
import { Graph } from '../../graph/graph.js';
import { GraphNode } from '../../graph/node.js';
import { placeholder } from '../../graph/placeholders.js';
import type { DType } from '../../runtime/data-type.js';
import { describe, formatShape, refuse } from '../../runtime/errors.js';
import { entriesOf, mapLeaves } from '../../training/nesting.js';
import type { Shape } from './shapes.js';

/** A layer as its symbolic calls know it. */
export interface Callable {
  readonly name: string;
}

/** One symbolic call of a layer. */
export interface Call {
  readonly layer: Callable;
  /** Symbolic tensors, nested in any way among plain values. */
  readonly inputs: unknown;
  readonly options: Readonly<Record<string, unknown>>;
  readonly outputs: KerasTensor[];
}

/** What `keras.Input` gives, and any layer that is applied to one: a dtype and a shape, and no values. */
export class KerasTensor {
  /** @internal */
  readonly source: Call;

  /** @internal */
  constructor(
    /** The size of each axis, with null for the batch and any other that may vary. */
    readonly shape: Shape,
    /** The dtype's name. */
    readonly dtype: DType,
    source: Call,
  ) {
    this.source = source;
    source.outputs.push(this);
  }

  /** The name of its class. */
  get [Symbol.toStringTag](): string {
    return 'KerasTensor';
  }

  /** The layer that made it, its dtype and its shape. */
  toString(): string {
    return `KerasTensor('${this.source.layer.name}', dtype=${this.dtype}, shape=${formatShape(this.shape)})`;
  }
}

/** The leaves in Python's order, which takes an object's keys alphabetically. */
export function flatten(nested: unknown, depth = 0): unknown[] {
  const entries = entriesOf('keras', nested, depth);
  if (entries === undefined) return [nested];
  if (!Array.isArray(nested)) entries.sort(([a], [b]) => (String(a) < String(b) ? -1 : 1));
  return entries.flatMap(([, item]) => flatten(item, depth + 1));
}

export const symbolsIn = (nested: unknown): KerasTensor[] =>
  flatten(nested).filter((leaf) => leaf instanceof KerasTensor);

export const mapSymbols = (nested: unknown, change: (symbol: KerasTensor) => unknown): unknown =>
  mapLeaves('keras', nested, (leaf) => (leaf instanceof KerasTensor ? change(leaf) : leaf));

/** Stands in for variables in a graph that is built only for its shapes. */
const SHAPES_ONLY: Tracer = {
  read: ({ dtype, shape }) => placeholder(dtype, shape),
  write: () => {},
  initialize: () => refuse('INVALID_GRAPH', 'Variable', 'a layer makes its variables with addWeight'),
  feed: (dtype) => placeholder(dtype, []),
  assignments: () => 0,
};

export const isInferringShapes = (): boolean => activeTracer() === SHAPES_ONLY;

/** Records a symbolic call. Its results' shapes come from running it in a graph that is then thrown away. */
export function callSymbolically(
  layer: Callable,
  inputs: unknown,
  options: Call['options'],
  run: (inputs: unknown, options: Call['options']) => unknown,
): unknown {
  const call: Call = { layer, inputs, options, outputs: [] };
  const graph = new Graph();
  tracers.set(graph, SHAPES_ONLY);
  try {
    const standIns = (nested: unknown): unknown => mapSymbols(nested, ({ dtype, shape }) => placeholder(dtype, shape));
    const results = withObserver(undefined, () =>
      graph.asDefault(() => run(standIns(inputs), standIns(options) as Call['options'])),
    );
    const symbols = new Map<unknown, KerasTensor>();
    for (const result of flatten(results) as Value[]) {
      if (!(result instanceof GraphNode) || result.shape === null) {
        refuse('INVALID_SHAPE', layer.name, `call must give tensors whose rank is known, not ${describe(result)}`);
      }
      symbols.set(result, new KerasTensor(result.shape, result.dtype, call));
    }
    return mapLeaves('keras', results, (result) => symbols.get(result));
  } finally {
    graph.dispose();
  }
}
