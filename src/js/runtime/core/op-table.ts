import type { OpTable } from '#ops';
import type { TypeRecord } from '../dtypes.js';
import { refuse } from '../errors.js';
import { setText, text, words } from './channel.js';
import { core } from './core.js';

export type OpName = keyof OpTable<never, never>;

/** A loop that serves one op for one dtype. */
export interface DirectCall {
  readonly address: number;
  /** The result's dtype, and its width over that of the operands. */
  readonly type: TypeRecord;
  readonly growth: number;
}

/** In the order of the core's AttributeType. */
const ATTRIBUTE_TYPES = ['flag', 'integer', 'number', 'choice', 'integers', 'numbers', 'text'] as const;

/** See include/tensorcast/attributes.h. */
export interface AttributeDefinition {
  readonly address: number;
  readonly type: (typeof ATTRIBUTE_TYPES)[number];
  readonly choices: readonly string[];
}

/** A row of the core's op table. See OpDef in include/tensorcast/ops.h. */
export interface Op {
  readonly name: OpName;
  /** The public function that it serves, which its refusals name. */
  readonly caller: string;
  readonly address: number;
  /** Infinity for an op that takes a list. */
  readonly operands: number;
  /** How many inputs follow such a list. */
  readonly trailing: number;
  readonly conditions: number;
  /** By dtype number. */
  readonly accepted: readonly boolean[];
  readonly takesTarget: boolean;
  readonly stateful: boolean;
  readonly attributes: ReadonlyMap<string, AttributeDefinition>;
  /** For an elementwise op of one or two inputs: its direct calls by dtype and target, or null where it has none. */
  readonly direct: (DirectCall | null | undefined)[] | undefined;
}

const ALL_INPUTS = 255;
const FIXED_WORDS = 7;

/** The rows that have been asked for. */
const rows = new Map<string, Op>();

function readRow(name: OpName): Op {
  setText(name);
  if (!core.describeOp()) refuse('UNSUPPORTED_OP', name, "this build lacks the op; import from 'tensorcast'");
  const lines = text().split('\n').slice(0, -1);
  const reply = words();
  const attributes = lines.map((line, i): [string, AttributeDefinition] => {
    const [attribute, ...choices] = line.split(' ');
    const at = FIXED_WORDS + 2 * i;
    return [attribute, { address: reply[at], type: ATTRIBUTE_TYPES[reply[at + 1]], choices }];
  });
  const takesList = reply[1] >= ALL_INPUTS - 1;
  const op: Op = {
    name,
    caller: name.startsWith('quantize.') ? 'quantize' : name,
    address: reply[0] | 0,
    operands: takesList ? Infinity : reply[1],
    trailing: takesList ? ALL_INPUTS - reply[1] : 0,
    conditions: reply[2] | 0,
    accepted: Array.from(reply[3].toString(2), (bit) => bit === '1').reverse(),
    takesTarget: reply[4] !== 0,
    stateful: reply[6] !== 0,
    attributes: new Map(attributes),
    direct: reply[5] !== 0 && reply[1] <= 2 ? [] : undefined,
  };
  rows.set(name, op);
  return op;
}

/** An op, whose refusals name `caller` if that is given. It overwrites the channel's words. */
export function opNamed(name: OpName, caller?: string): Op {
  const op = rows.get(name) ?? readRow(name);
  return caller === undefined ? op : { ...op, caller };
}

export function opNames(): OpName[] {
  const names: OpName[] = [];
  while (core.nameOp(names.length)) names.push(text() as OpName);
  return names.sort();
}

/** Where the operands end among `count` inputs. */
export function operandEnd(op: Op, count: number): number {
  return Math.min(op.operands, count - op.trailing);
}

export function accepts(op: Op, type: TypeRecord): boolean {
  return op.accepted[type.number] === true;
}
