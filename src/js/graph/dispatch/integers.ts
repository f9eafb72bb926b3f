// Arguments that are lists of integers: shapes, seeds and axes.
import { checkBytes, checkInteger } from '../../runtime/arguments.js';
import { MAX_ELEMENTS, MAX_RANK } from '../../runtime/core/channel.js';
import { type TypeRecord, typeNamed } from '../../runtime/dtypes.js';
import { describe, type ErrorCode, refuse } from '../../runtime/errors.js';
import { Tensor } from '../../runtime/tensor.js';
import { isList } from '../../runtime/values/arrays.js';
import { Literal, Typed } from '../../runtime/values/literal.js';
import { GraphNode } from '../node.js';
import { type Input, readInput, type Stack } from './inputs.js';

const INT32 = typeNamed('int32');
const isInt32 = (value: unknown): boolean => typeof value === 'number' && (value | 0) === value;
const isWhole = (value: unknown): boolean => Number.isInteger(value) || typeof value === 'bigint';

/** The items of a short array or typed array. Anything else is a list of one. */
export function itemsOf(caller: string, name: string, value: unknown): unknown[] {
  if (!isList(value)) return [value];
  const { length } = value;
  if (length === 0 && !Array.isArray(value)) checkBytes(caller, value);
  if (length > MAX_RANK) {
    refuse('LIMIT_EXCEEDED', caller, `${name} has ${length} entries, but a tensor's rank is at most ${MAX_RANK}`);
  }
  const items: unknown[] = [];
  for (let i = 0; i < length; i++) items.push(value[i]);
  return items;
}

/** The 64-bit dtype that holds the items, or undefined if tensors or nodes are among them. */
function wideTypeOf(
  caller: string,
  name: string,
  value: unknown,
  items: unknown[],
  code: ErrorCode,
): TypeRecord | undefined {
  if (!items.every((item) => isWhole(item) || item instanceof Typed)) {
    refuse(code, caller, `${name} must be a list of whole numbers, not ${describe(value)}`);
  }
  if (!items.every(isWhole)) return undefined;
  const huge = items.find((item) => (item as bigint) >= 2n ** 64n || (item as bigint) < -(2n ** 63n));
  if (huge !== undefined) refuse('LIMIT_EXCEEDED', caller, `${name} has ${huge}, which is past the limit of 64 bits`);
  return typeNamed(items.some((item) => (item as bigint) >= 2n ** 63n) ? 'uint64' : 'int64');
}

/** Integers that an op takes as an input, so that a graph may compute them. */
export function integersInput(caller: string, name: string, value: unknown, code: ErrorCode): Input | Stack {
  if (value instanceof Typed) return value as Input;
  const items = itemsOf(caller, name, value);
  const type = items.every(isInt32) ? INT32 : wideTypeOf(caller, name, value, items, code);
  if (type === undefined) return readInput(caller, items);
  const literal = typeof value === 'object' ? new Literal(items, [items.length]) : new Literal(value, []);
  literal.type = type;
  return literal;
}

/** Integers that set an op up, such as axes. They may be computed; plain ones are not listed among a graph's nodes. */
export function settingInput(caller: string, name: string, value: unknown): Input | Stack {
  const input = integersInput(caller, name, value instanceof Tensor ? value.toArray() : value, 'INVALID_ARGUMENT');
  if (input instanceof Literal) input.isSetting = true;
  return input;
}

export function axisInput(caller: string, axis: unknown): Input | Stack {
  return axis instanceof GraphNode ? axis : settingInput(caller, 'axis', knownAxis(caller, axis));
}

export function shapeInput(caller: string, shape: unknown): Input | Stack {
  return integersInput(caller, 'the shape', shape, 'INVALID_SHAPE');
}

export function seedInput(caller: string, seed: unknown): Input | Stack {
  return integersInput(caller, 'the seed', seed, 'INVALID_ARGUMENT');
}

/** Integers that must be known at once. An eager tensor's are. */
export function knownIntegers(caller: string, name: string, value: unknown): number[] {
  const known = value instanceof Tensor ? value.toArray() : value;
  return itemsOf(caller, name, known).map((item) => checkInteger(caller, name, item));
}

export function knownAxis(caller: string, axis: unknown): number {
  return checkInteger(caller, 'axis', axis instanceof Tensor && axis.size === 1 ? axis.item() : axis);
}

export function checkSize(caller: string, size: number): number {
  if (size < 0) refuse('INVALID_SHAPE', caller, `the shape has a negative size, ${size}`);
  if (size > MAX_ELEMENTS)
    refuse('LIMIT_EXCEEDED', caller, `an axis of size ${size} is past the limit of ${MAX_ELEMENTS}`);
  return size + 0;
}

export function knownShape(caller: string, shape: unknown): number[] {
  return knownIntegers(caller, 'each size of the shape', shape).map((size) => checkSize(caller, size));
}

/** Indices of their own dtype, except that an empty list is not float32. */
export function indicesInput(caller: string, indices: unknown): Input | Stack {
  const input = readInput(caller, indices);
  // With a dtype, a few indices travel inside the request.
  const isFew = Array.isArray(indices) && indices.length <= MAX_RANK && indices.every(isInt32);
  if (input instanceof Literal && (input.sorts === 0 || isFew || isInt32(indices))) input.type ??= INT32;
  return input;
}
