// Reads the shape of a JavaScript value, and works out its dtype.

import { checkBytes } from '../arguments.js';
import { MAX_ELEMENTS, MAX_RANK } from '../core/channel.js';
import { type TypeRecord, typeNamed } from '../dtypes.js';
import { describe, formatShape, refuse } from '../errors.js';
import { Owned } from '../owned.js';
import { type Complex, isList, typeOfArray } from './arrays.js';

/** The sorts of element, one bit each. */
const [BOOLEAN, INT32, INT64, FRACTION, COMPLEX, STRING] = [1, 2, 4, 8, 16, 32];

const HEAP_BYTES = 2 ** 32;

/** The base of tensors and graph nodes, which literals cannot hold. api/methods.ts gives it the chained methods. */
export abstract class Typed extends Owned {
  /** @internal */
  abstract readonly type: TypeRecord;

  /** The tensor or node that an op reads in its place. @internal */
  operand(): Typed {
    return this;
  }

  /** Refuses to be a number, which would be NaN, or false in any comparison. @internal */
  [Symbol.toPrimitive](hint: string): unknown {
    if (hint !== 'number') return this.toString();
    const operand = this.operand();
    if (operand !== this) return operand[Symbol.toPrimitive](hint);
    return refuse(
      'INVALID_ARGUMENT',
      'valueOf',
      `${this} is not one real number, so JavaScript's operators cannot take it; use ops, such as greater(x, 2)`,
    );
  }
}

/** A scalar, a typed array or nested arrays, found to be rectangular. */
export class Literal {
  /** The dtype that it must have: that of its typed arrays, or one that was asked for. */
  type: TypeRecord | undefined = undefined;
  /** The sorts of its plain elements. */
  sorts = 0;
  /** Whether it only sets up an op, as an axis does, so that a graph does not list it as a node. */
  isSetting = false;
  /** Whether its dtype is that of another operand, which is then what to cast if it does not fit. */
  isBesideTensor = false;

  constructor(
    readonly value: unknown,
    readonly shape: readonly number[],
  ) {}

  /** Visits each innermost array in order. A scalar is a row of one. */
  forEachRow(visit: (row: ArrayLike<unknown>) => void): void {
    const walk = (list: ArrayLike<unknown>, axis: number): void => {
      if (axis >= this.shape.length - 1) visit(list);
      else for (let i = 0; i < list.length; i++) walk(list[i] as ArrayLike<unknown>, axis + 1);
    };
    walk(this.shape.length === 0 ? [this.value] : (this.value as ArrayLike<unknown>), 0);
  }
}

/** Bytes that are one element of a string tensor, and not a row of numbers. */
export class ByteString {
  constructor(readonly bytes: Uint8Array) {}
}

function withByteStrings(caller: string, value: unknown, depth = 0): unknown {
  if (typeOfArray(value)?.name === 'uint8') return new ByteString(checkBytes(caller, value));
  if (!Array.isArray(value)) return value;
  if (depth === MAX_RANK) refuseNesting(caller);
  return value.map((item) => withByteStrings(caller, item, depth + 1));
}

export function isComplex(value: unknown): value is Complex {
  return typeof (value as Complex | undefined)?.re === 'number' && typeof (value as Complex).im === 'number';
}

/** 0 for what is not an element. */
function sortOf(value: unknown): number {
  if (typeof value === 'number') {
    if ((value | 0) === value) return INT32;
    return Number.isInteger(value) && value >= -(2 ** 63) && value < 2 ** 63 ? INT64 : FRACTION;
  }
  if (typeof value === 'boolean') return BOOLEAN;
  if (typeof value === 'bigint') return INT64;
  if (typeof value === 'string' || value instanceof ByteString) return STRING;
  return isComplex(value) ? COMPLEX : 0;
}

export function refuseNesting(caller: string): never {
  return refuse(
    'LIMIT_EXCEEDED',
    caller,
    `the arrays are cyclic, or nested more than ${MAX_RANK} deep; a tensor's rank is at most ${MAX_RANK}`,
  );
}

/** The shape that the first element at each depth implies. */
function leadingShape(caller: string, value: unknown, given: TypeRecord | undefined): number[] {
  const shape: number[] = [];
  let [count, type, item] = [1, given, value];
  for (; isList(item); item = item[0]) {
    type ??= typeOfArray(item);
    if (shape.push(item.length) > MAX_RANK) refuseNesting(caller);
    count *= item.length || 1;
  }
  if (count > MAX_ELEMENTS) {
    refuse('LIMIT_EXCEEDED', caller, `shape ${formatShape(shape)} is past the limit of ${MAX_ELEMENTS} elements`);
  }
  // Looking at every element of such a value first would take seconds.
  const bytes = count * (type?.info.bytes ?? (sortOf(item) > BOOLEAN ? 4 : 1));
  if (bytes > HEAP_BYTES && !shape.includes(0)) {
    refuse(
      'LIMIT_EXCEEDED',
      caller,
      `shape ${formatShape(shape)} takes ${bytes} bytes or more, but WebAssembly's memory ends at 4 GiB; work in pieces`,
    );
  }
  return shape;
}

/** Checks every element of one value against its leading shape. Its methods give false on meeting a tensor or node. */
class Survey {
  private readonly path: number[] = [];
  private readonly lists: unknown[] = [];
  mixedArrays: TypeRecord | undefined;

  constructor(
    private readonly caller: string,
    private readonly literal: Literal,
  ) {}

  visit(value: unknown): boolean {
    const { literal, path, lists } = this;
    const axis = path.length;
    if (!isList(value) || value.length !== literal.shape[axis]) return this.misfit(value);
    const type = typeOfArray(value);
    const innermost = axis === literal.shape.length - 1;
    if (type !== undefined && innermost) {
      if (value.length === 0) checkBytes(this.caller, value);
      if (literal.type !== undefined && literal.type !== type) this.mixedArrays = type;
      else literal.type = type;
      return true;
    }
    lists[axis] = value;
    for (let i = 0; i < value.length; i++) {
      const sort = innermost ? sortOf(value[i]) : 0;
      literal.sorts |= sort;
      if (sort !== 0) continue;
      path.push(i);
      if (!this.visit(value[i])) return false;
      path.pop();
    }
    return true;
  }

  private misfit(value: unknown): false {
    if (value instanceof Typed) return false;
    const { caller, path, literal } = this;
    const place = path.length === 0 ? 'the value' : `the item at ${formatShape(path)}`;
    if (this.lists.slice(0, path.length).includes(value)) refuse('INVALID_VALUE', caller, `${place} is cyclic`);
    if (!isList(value) && sortOf(value) === 0) {
      const hole = value === undefined && path.length > 0 ? ', or a hole in a sparse array' : '';
      refuse(
        'INVALID_VALUE',
        caller,
        `${place} is ${describe(value)}${hole}; expected a tensor, or numbers, BigInts, booleans, strings or ` +
          '{ re, im } in arrays or typed arrays',
      );
    }
    const form = (length: number | undefined): string =>
      length === undefined ? 'a single value' : `a list of ${length}`;
    return refuse(
      'INVALID_SHAPE',
      caller,
      `the arrays are ragged: ${place} is ${form(isList(value) ? value.length : undefined)}, but the first at that ` +
        `depth is ${form(literal.shape[path.length])}; make the lengths equal`,
    );
  }
}

/** Reads a value, to be given the dtype `type` if there is one. It gives undefined if tensors or nodes are among it. */
export function readLiteral(caller: string, given: unknown, type?: TypeRecord): Literal | undefined {
  const value = type?.name === 'string' ? withByteStrings(caller, given) : given;
  const literal = new Literal(value, leadingShape(caller, value, type));
  literal.sorts = sortOf(value);
  if (literal.sorts === 0) {
    const survey = new Survey(caller, literal);
    if (!survey.visit(value)) return undefined;
    if (survey.mixedArrays !== undefined && type === undefined) {
      const types = `${literal.type?.name} and ${survey.mixedArrays.name}`;
      refuse('INVALID_DTYPE', caller, `the rows are ${types} arrays; choose one dtype with constant(values, dtype)`);
    }
  }
  literal.type = type ?? literal.type;
  return literal;
}

/** The dtype for plain elements of these sorts. */
export function inferType(caller: string, sorts: number): TypeRecord {
  if (sorts === BOOLEAN) return typeNamed('bool');
  if (sorts === STRING) return typeNamed('string');
  if (sorts & (BOOLEAN | STRING)) {
    const odd = sorts & STRING ? 'strings' : 'booleans';
    refuse(
      'INVALID_DTYPE',
      caller,
      `${odd} are mixed with other values, so no dtype fits them all; convert them first`,
    );
  }
  if (sorts & COMPLEX) return typeNamed('complex128');
  if (sorts & FRACTION || sorts === 0) return typeNamed('float32');
  return typeNamed(sorts & INT64 ? 'int64' : 'int32');
}
