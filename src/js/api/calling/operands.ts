// Reads the arguments of a composition. Its refusals name no function, as `invoke` adds that.

import type { Arg } from '../../graph/dispatch/bind.js';
import { type Value, withInputs } from '../../graph/dispatch/bind.js';
import { defaultGraph } from '../../graph/dispatch/context.js';
import { type Input, plainAs, readInput, withStored } from '../../graph/dispatch/inputs.js';
import { indicesInput, itemsOf } from '../../graph/dispatch/integers.js';
import { knownNumbers } from '../../graph/dispatch/known.js';
import { GraphNode } from '../../graph/node.js';
import type { SparseValue } from '../../graph/sparse-value.js';
import { checkFlag, checkInteger } from '../../runtime/arguments.js';
import { type Stored, viewOf } from '../../runtime/core/stored.js';
import { type DType, optionalType, type TypeRecord, typeNamed } from '../../runtime/dtypes.js';
import { describe, formatShape, refuse } from '../../runtime/errors.js';
import { publish } from '../../runtime/scope.js';
import { inferType, Literal, Typed } from '../../runtime/values/literal.js';

export function reject(name: string, rule: string, value: unknown): never {
  return refuse('INVALID_ARGUMENT', '', `${name} must be ${rule}, not ${describe(value)}`);
}

/** A tensor for the user, or inside `asDefault` a constant node. The caller still releases `stored`. */
export function tensorOrConstant(stored: Stored, shape: readonly number[]): Value {
  const graph = defaultGraph();
  return graph
    ? graph.builder.addConstant(shape === stored.shape ? stored : { ...stored, shape })
    : publish(viewOf(stored, shape));
}

function toValue(input: Input): Value {
  if (input instanceof GraphNode || (input instanceof Typed && defaultGraph() === undefined)) return input;
  return withStored('', [input], ([stored]) => tensorOrConstant(stored, stored.shape));
}

/** An argument as a tensor or node. Plain values take `dtype`, or else the one that `constant` would give them. */
export function operand(value: unknown, dtype?: DType): Value {
  return withInputs('', [plainAs('', value, dtype && typeNamed(dtype))], ([input]) => toValue(input));
}

/** An argument in which plain whole numbers are float32, since JavaScript cannot say that 2.0 is a float. */
export function floatInput(value: unknown): Arg {
  const input = readInput('', value);
  const isWhole =
    input instanceof Literal && input.type === undefined && inferType('', input.sorts).info.kind === 'int';
  return isWhole ? readInput('', value, typeNamed('float32')) : input;
}

/** As {@link operand}, for a {@link floatInput}. */
export const floatOperand = (value: unknown): Value => operand(floatInput(value));

/** Operands of one dtype: that of the first one that has its own, or else `fallback`, or else one that fits all. */
export function operandsAlike(values: readonly unknown[], fallback?: DType): Value[] {
  const inputs = values.map((value) => readInput('', value));
  const sorts = inputs.reduce((all, input) => all | (input instanceof Literal ? input.sorts : 0), 0);
  const dtype = inputs.find(({ type }) => type !== undefined)?.type?.name ?? fallback ?? inferType('', sorts).name;
  const operands = values.map((value) => operand(value, dtype));
  const odd = operands.find((value) => value.dtype !== dtype);
  if (odd === undefined) return operands;
  const problem = `the operands are ${dtype} and ${odd.dtype}, and dtypes are never promoted`;
  return refuse('INVALID_DTYPE', '', `${problem}; cast one to the other's dtype`);
}

export function indexOperand(value: unknown): Value {
  return operand(indicesInput('', value));
}

/** A dense tensor, or the parts of a sparse one. */
export function denseOrSparse(value: unknown): Value | SparseValue<Value> {
  if (!Object.hasOwn(value ?? {}, 'denseShape')) return operand(value);
  const { indices, values, denseShape } = value as SparseValue;
  return { indices: operand(indices, 'int64'), values: operand(values), denseShape: operand(denseShape, 'int64') };
}

export function listOf(name: string, values: unknown): readonly Arg[] {
  if (!Array.isArray(values) || values.length === 0) reject(name, 'an array of one or more tensors', values);
  if (!values.includes(undefined)) return values;
  return refuse('INVALID_ARGUMENT', '', 'an item is undefined, or a hole in a sparse array');
}

/** Refuses a dtype of another kind, which the ops inside a composition might take without a word. */
export function requireKind(x: Value, ...kinds: TypeRecord['info']['kind'][]): Value {
  if (kinds.includes(x.type.info.kind)) return x;
  const remedy = kinds.includes('float') ? ". Cast first, as in cast(x, 'float32')" : '';
  return refuse('INVALID_DTYPE', '', `${x.dtype} is not supported; it takes ${kinds.join(' or ')} dtypes${remedy}`);
}

/** The rank, which must be known, and one of `allowed` if any are given. */
export function rankOf(name: string, x: Value, ...allowed: number[]): number {
  const rank = x.shape?.length;
  if (rank !== undefined && (allowed.length === 0 || allowed.includes(rank))) return rank;
  const rule = allowed.length === 0 ? 'a known rank' : `rank ${allowed.join(' or ')}`;
  return refuse('INVALID_SHAPE', '', `${name} has shape ${formatShape(x.shape)} but must have ${rule}`);
}

/** The numbers in a tensor or a constant node, or else the value itself. */
function plain(name: string, value: unknown): unknown {
  if (!(value instanceof Typed)) return value;
  const known = value.operand() as Value;
  const numbers = knownNumbers(known) ?? reject(name, 'known while the graph is built', value);
  return known.shape?.length === 0 ? numbers[0] : numbers;
}

/** A whole number that is known now. */
export function integer(name: string, value: unknown, least = -Infinity): number {
  const number = checkInteger('', name, plain(name, value));
  return number >= least ? number : reject(name, `${least} or more`, number);
}

/** Whole numbers that are known now. One number is a list of one. */
export function integers(name: string, value: unknown, least?: number): number[] {
  return itemsOf('', name, plain(name, value)).map((item) => integer(name, item, least));
}

/** A number that is known now. */
export function quantity(name: string, value: unknown): number {
  const number = plain(name, value);
  return typeof number === 'number' ? number : reject(name, 'a number', value);
}

export function text(name: string, value: unknown): string {
  return typeof value === 'string' ? value : reject(name, 'a string', value);
}

export function flag(name: string, value: unknown): boolean {
  return checkFlag('', name, value);
}

export function choice<const Choice>(name: string, value: unknown, choices: readonly Choice[]): Choice {
  return choices.includes(value as Choice) ? (value as Choice) : reject(name, `one of ${describe(choices)}`, value);
}

export function dtypeOr(dtype: unknown, fallback: DType): DType {
  return optionalType('', dtype)?.name ?? fallback;
}

/** An axis that is known now, counted from the first. */
export function axisWithin(name: string, axis: unknown, rank: number): number {
  const index = integer(name, axis);
  if (index < -rank || index >= rank) reject(name, `from ${-rank} to ${rank - 1} for rank ${rank}`, index);
  return index < 0 ? index + rank : index;
}
