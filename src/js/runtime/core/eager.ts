import { madeRoom } from './cells.js';
import { check, OUT_OF_MEMORY, replyWords, reserveWords, TENSOR_WORDS, words, writeList } from './channel.js';
import { core } from './core.js';
import type { Op } from './op-table.js';
import { beginCallWith, readStored, type Stored, writeStored } from './stored.js';

/** Where a stateful random op is in its Philox stream. A draw moves it on. */
export interface RandomState {
  readonly keyLow: number;
  readonly keyHigh: number;
  readonly stream: number;
  blocksUsed: number;
}

const NO_ATTRIBUTES: readonly number[] = [];

/** How the core is entered: for one result, for all of them, or with a random state. */
type Entry = 'one' | 'all' | RandomState;

function attempt(
  op: Op,
  inputs: readonly Stored[],
  target: number,
  attributes: readonly number[],
  entry: Entry,
): number {
  if (!reserveWords(3 + TENSOR_WORDS * inputs.length + attributes.length)) return OUT_OF_MEMORY;
  const request = words();
  request[0] = inputs.length;
  let at = 1;
  for (let i = 0; i < inputs.length; i++) at = writeStored(request, at, inputs[i]);
  request[at] = target;
  writeList(request, at + 1, attributes);
  if (entry === 'one') return core.runOp(op.address);
  if (entry === 'all') return core.runOpForAll(op.address);
  return core.runRandomOp(op.address, entry.keyLow, entry.keyHigh, entry.stream, entry.blocksUsed);
}

function call(op: Op, inputs: readonly Stored[], target: number, attributes: readonly number[], entry: Entry): void {
  beginCallWith(op.caller, inputs);
  const status = attempt(op, inputs, target, attributes, entry);
  if (status === 0) return;
  check(op.caller, madeRoom(op.caller, status) ? attempt(op, inputs, target, attributes, entry) : status);
}

/** Runs an op now. `target` is a dtype number, or 0, and the attributes are packed. */
export function runOp(op: Op, inputs: readonly Stored[], target: number, attributes = NO_ATTRIBUTES): Stored {
  call(op, inputs, target, attributes, 'one');
  return readStored(words(), 0, inputs[0]);
}

export function runOpForAll(
  op: Op,
  inputs: readonly Stored[],
  target: number,
  attributes: readonly number[],
): Stored[] {
  call(op, inputs, target, attributes, 'all');
  const reply = replyWords();
  const results: Stored[] = [];
  for (let at = 1; results.length < reply[0]; at += 4 + reply[at + 3]) results.push(readStored(reply, at, inputs[0]));
  return results;
}

export function runRandomOp(op: Op, inputs: readonly Stored[], target: number, state: RandomState): Stored {
  call(op, inputs, target, NO_ATTRIBUTES, state);
  state.blocksUsed = words()[0];
  return readStored(words(), 1, undefined);
}
