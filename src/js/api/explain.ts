import { check, text, words } from '../runtime/core/channel.js';
import { core } from '../runtime/core/core.js';
import { type Op, opNamed, opNames } from '../runtime/core/op-table.js';
import { type DType, type DTypeLike, resolveType, typeByNumber } from '../runtime/dtypes.js';
import { describe, refuse, TensorcastError } from '../runtime/errors.js';

/** What {@link explain} gives: the result's dtype, or else the message that the op would throw. */
export type Explanation =
  { dtype: DType; error?: undefined; reason: string } | { dtype?: undefined; error: string; reason: string };

const MOST_DTYPES = 100;

/** The ops behind functions that give one tensor. */
const isExplained = (name: string): boolean => !name.startsWith('quantize.') && name !== 'compare';

function findOp(name: unknown): Op {
  const camelCase = typeof name === 'string' ? name.replace(/_(\w)/g, (_, letter) => letter.toUpperCase()) : '';
  const names = opNames().filter(isExplained);
  const found = names.find((op) => op === camelCase) ?? names.find((op) => op === `random.${camelCase}`);
  if (found !== undefined) return opNamed(found);
  return refuse('INVALID_ARGUMENT', 'explain', `${describe(name)} is not an op; use one of ${names.join(', ')}`);
}

/** The dtype of each operand, and then the target's or undefined. */
function spread(op: Op, dtypes: DTypeLike[]): (DTypeLike | undefined)[] {
  const count = Math.min(op.operands, Math.max(dtypes.length, 1), MOST_DTYPES);
  if (dtypes.length === 1 && op.operands > 1 && op.operands < Infinity) {
    return [...Array(op.operands).fill(dtypes[0]).fill('bool', 0, op.conditions), undefined];
  }
  const isComplete = dtypes.length >= count && (count === op.operands || op.operands === Infinity);
  if (!isComplete || dtypes.length > count + Number(op.takesTarget)) {
    const wanted = `${op.operands === Infinity ? `1 to ${MOST_DTYPES}` : op.operands} operand dtype(s)`;
    const target = op.takesTarget ? ', and then the dtype asked for' : '';
    refuse('INVALID_ARGUMENT', 'explain', `${op.name} takes ${wanted}${target}, but got ${describe(dtypes)}`);
  }
  return [...dtypes.slice(0, count), dtypes[count]];
}

/** Writes a call whose inputs are dtypes alone. */
function writeCall(op: Op, numbers: number[]): void {
  const operands = [...numbers.slice(0, -1), ...Array(op.trailing).fill(0)];
  const target = numbers[numbers.length - 1];
  words().set([operands.length, ...operands.flatMap((number) => [0, number, 0]), target, 0]);
}

/**
 * The dtype that an op gives and why, from the op's own type rule, without computing. Pass the dtypes of its operands
 * (one will do for all), and then the dtype asked for, if the op takes one: `explain('onesLike', 'int32', 5)`.
 */
export function explain(op: string, ...dtypes: DTypeLike[]): Explanation {
  const found = findOp(op);
  const given = spread(found, dtypes);
  let numbers: number[] = given.map(() => 0);
  const reason = (refused: boolean): string => {
    writeCall(found, numbers);
    check('explain', core.explainOp(found.address, refused));
    return text();
  };
  try {
    const isAbsentTarget = (dtype: unknown, i: number): boolean => dtype === undefined && i === given.length - 1;
    numbers = given.map((dtype, i) => (isAbsentTarget(dtype, i) ? 0 : resolveType(found.caller, dtype).number));
    writeCall(found, numbers);
    check(found.caller, core.inferOpDType(found.address));
    return { dtype: typeByNumber(words()[0]).name, reason: reason(false) };
  } catch (error) {
    if (!(error instanceof TensorcastError) || error.code !== 'INVALID_DTYPE') throw error;
    return { error: error.message, reason: reason(true) };
  }
}
