import { checkInteger } from '../runtime/arguments.js';
import { type DTypeLike, resolveType, type TypeRecord, typeNamed } from '../runtime/dtypes.js';
import { refuse } from '../runtime/errors.js';
import { optionsIn, signatureOf } from '../runtime/signature.js';
import type { Builder } from './builder.js';
import { withInputs } from './dispatch/bind.js';
import { builderFor, type Input, toNodes } from './dispatch/inputs.js';
import { checkSize, itemsOf } from './dispatch/integers.js';
import { checkName } from './names.js';
import { type GraphNode, type PartialShape, SparseNode } from './node.js';
import type { NameOption, Operand } from './operand-types.js';

/** The graph for a function that has no eager form. */
export function requireBuilder(caller: string, inputs: readonly Input[] = []): Builder {
  return (
    builderFor(inputs) ?? refuse('INVALID_GRAPH', caller, 'there is no graph; call it inside graph.asDefault(() => …)')
  );
}

/** As in TensorFlow, a bare number is a vector's size. */
export function declaredShape(caller: string, shape: unknown): PartialShape {
  if (shape === undefined || shape === null) return null;
  const sizeOrNull = (size: unknown): number | null =>
    size === null || size === -1 ? null : checkSize(caller, checkInteger(caller, 'a size that is not null', size));
  return Object.freeze(itemsOf(caller, 'the shape', shape).map(sizeOrNull));
}

/** What follows a placeholder's first argument: its shape and its name, by position or as options. */
export type PlaceholderArguments = [
  shape?: PartialShape | number | (NameOption & { shape?: PartialShape | number }),
  name?: string | NameOption,
];

function declaration(caller: string, first: unknown, rest: readonly unknown[]): { shape?: unknown; name?: unknown } {
  const parameters = caller === 'placeholderWithDefault' ? 'value; shape' : 'dtype; shape';
  const options = optionsIn(caller, signatureOf(parameters), [first, ...rest]);
  // Here null is a shape, the unknown one.
  const isUnknown = rest[0] === null || (rest[0] as { shape?: unknown } | undefined)?.shape === null;
  return isUnknown ? { ...options, shape: null } : options;
}

/**
 * An input that each run feeds. A scalar's shape is `[]`, and `null` stands for any size. With no shape, it takes any,
 * and little can be inferred from it.
 * @example
 * ```js
 * const graph = new tf.Graph();
 * const half = graph.asDefault(() => tf.placeholder('float32', [null], 'x').divide(2));
 * new tf.Session(graph).run(half, { x: [1, 2] }).toArray(); // => [0.5, 1]
 * ```
 */
export function placeholder(dtype: DTypeLike, ...rest: PlaceholderArguments): GraphNode {
  const caller = 'placeholder';
  const { shape, name } = declaration(caller, dtype, rest);
  const builder = requireBuilder(caller);
  const declared = { type: resolveType(caller, dtype), shape: declaredShape(caller, shape) };
  const node = builder.add({ kind: 'placeholder', caller, name: checkName(caller, name, caller), ...declared });
  builder.inputs.add(node);
  return node;
}

/** An input that is `value` when it is not fed. With no shape, it has that of `value`; with `null`, any. */
export function placeholderWithDefault(value: Operand, ...rest: PlaceholderArguments): GraphNode {
  const caller = 'placeholderWithDefault';
  const { shape, name } = declaration(caller, value, rest);
  const given = { name: checkName(caller, name, caller), shape: declaredShape(caller, shape) };
  return withInputs(caller, [value], (values) => {
    const builder = requireBuilder(caller, values);
    const inputs = toNodes(caller, builder, values);
    if (shape === undefined) given.shape = inputs[0].shape;
    const node = builder.add({ kind: 'placeholder', caller, inputs, ...given });
    builder.inputs.add(node);
    return node;
  });
}

/** An input that is fed with `{ indices, values, denseShape }`. Use it through {@link sparseToDense}. */
export function sparsePlaceholder(dtype: DTypeLike, ...rest: PlaceholderArguments): SparseNode {
  const caller = 'sparsePlaceholder';
  const { shape, name } = declaration(caller, dtype, rest);
  const builder = requireBuilder(caller);
  const dense = declaredShape(caller, shape);
  const rank = dense?.length ?? null;
  const base = builder.names.unique(checkName(caller, name, caller), ['/values', '/indices', '/denseShape']);
  const part = (ending: string, type: TypeRecord, sizes: PartialShape): GraphNode =>
    builder.add({ kind: 'placeholder', caller, name: base + ending, type, shape: sizes });
  const values = part('/values', resolveType(caller, dtype), [null]);
  const indices = part('/indices', typeNamed('int64'), [null, rank]);
  const node = new SparseNode(base, dense, indices, values, part('/denseShape', typeNamed('int64'), [rank]));
  builder.names.all.set(base, node);
  builder.inputs.add(node);
  return node;
}
