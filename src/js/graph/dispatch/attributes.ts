// Checks a call's attributes against the op's own list, and packs them for the core.

import type { OpTable } from '#ops';
import { checkFlag, checkInteger } from '../../runtime/arguments.js';
import type { RandomState } from '../../runtime/core/eager.js';
import type { AttributeDefinition, Op, OpName } from '../../runtime/core/op-table.js';
import { type DTypeLike, resolveType, type TypeRecord } from '../../runtime/dtypes.js';
import { describe, refuse } from '../../runtime/errors.js';
import { encodeText } from '../../runtime/text.js';
import { isList } from '../../runtime/values/arrays.js';

/** Values by the names that the op declares. One that is undefined takes its default. */
export interface Attributes {
  /** The dtype asked for. */
  readonly dtype?: TypeRecord | DTypeLike;
  /** Where an eager random op draws from. */
  readonly state?: RandomState;
  readonly [name: string]: unknown;
}

/** The attributes that an op declares in the core. */
export type AttributesOf<Name extends OpName> = Readonly<OpTable<TypeRecord | DTypeLike, RandomState>[Name]>;

const NONE: readonly number[] = [];

function checkNumber(caller: string, name: string, value: unknown): number {
  if (typeof value === 'number') return value;
  return refuse('INVALID_ARGUMENT', caller, `${name} must be a number, not ${describe(value)}`);
}

function listOf(caller: string, name: string, { type }: AttributeDefinition, value: unknown): ArrayLike<number> {
  if (type === 'text') {
    if (value instanceof Uint8Array) return value;
    if (typeof value === 'string') return encodeText(value);
    refuse('INVALID_ARGUMENT', caller, `${name} must be a string, not ${describe(value)}`);
  }
  const check = type === 'integers' ? checkInteger : checkNumber;
  return Array.from(isList(value) ? value : [value], (item) => check(caller, name, item));
}

function scalarOf(caller: string, name: string, { type, choices }: AttributeDefinition, value: unknown): number {
  if (type === 'flag') return Number(checkFlag(caller, name, value));
  if (type === 'integer') return checkInteger(caller, name, value);
  if (type === 'number') return checkNumber(caller, name, value);
  const index = choices.indexOf(value as string);
  if (index >= 0) return index;
  return refuse('INVALID_ARGUMENT', caller, `${name} must be one of ${describe(choices)}, not ${describe(value)}`);
}

export function packAttributes(op: Op, attributes: Attributes | undefined): readonly number[] {
  let packed: number[] | undefined;
  for (const name in attributes) {
    const value = attributes[name];
    if (value === undefined || name === 'dtype' || name === 'state') continue;
    const definition =
      op.attributes.get(name) ?? refuse('INVALID_ARGUMENT', op.caller, `there is no attribute ${name}`);
    packed ??= [];
    if (definition.type === 'text' || definition.type === 'integers' || definition.type === 'numbers') {
      const list = listOf(op.caller, name, definition, value);
      packed.push(definition.address, list.length);
      for (let i = 0; i < list.length; i++) packed.push(list[i]);
    } else {
      packed.push(definition.address, 1, scalarOf(op.caller, name, definition, value));
    }
  }
  return packed ?? NONE;
}

export function targetOf(op: Op, attributes: Attributes | undefined): TypeRecord | undefined {
  const dtype = attributes?.dtype;
  return dtype === undefined || (typeof dtype === 'object' && dtype !== null) ? dtype : resolveType(op.caller, dtype);
}
