import type { TypeRecord } from '../dtypes.js';
import { text, words } from './channel.js';
import { core } from './core.js';

/** A loop that serves one op for one dtype. */
export interface DirectCall {
  readonly address: number;
  /** The result's dtype, and its width over that of the operands. */
  readonly type: TypeRecord;
  readonly growth: number;
}

/** A row of the core's op table. See OpDef in include/tensorcast/ops.h. */
export interface Op {
  readonly name: string;
  /** The public function that it serves, which its refusals name. */
  readonly caller: string;
  readonly address: number;
  /** Infinity for an op that takes a list. */
  readonly operands: number;
  readonly conditions: number;
  /** A bit for each dtype number. */
  readonly accepted: number;
  readonly takesTarget: boolean;
  /** For an elementwise op of one or two inputs: its direct calls by dtype and target, or null where it has none. */
  readonly direct: (DirectCall | null | undefined)[] | undefined;
}

const ALL_INPUTS = 255;

function readTable(): Map<string, Op> {
  const table = new Map<string, Op>();
  while (core.describeOp(table.size)) {
    const name = text();
    const reply = words();
    table.set(name, {
      name,
      caller: name.startsWith('quantize.') ? 'quantize' : name,
      address: reply[0] | 0,
      operands: reply[1] === ALL_INPUTS ? Infinity : reply[1],
      conditions: reply[2] | 0,
      accepted: reply[3] | 0,
      takesTarget: reply[4] !== 0,
      direct: reply[5] !== 0 && reply[1] <= 2 ? [] : undefined,
    });
  }
  return table;
}

export const opTable: ReadonlyMap<string, Op> = readTable();

export function opNamed(name: string): Op {
  return opTable.get(name) as Op;
}

export function accepts(op: Op, type: TypeRecord): boolean {
  return ((op.accepted >>> type.number) & 1) === 1;
}
