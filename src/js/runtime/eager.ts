import { madeRoom } from './cells.js';
import { check, OUT_OF_MEMORY, reserveWords, TENSOR_WORDS, words, writeList } from './channel.js';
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

export const NO_ATTRIBUTES: readonly number[] = [];

function attempt(
  op: Op,
  inputs: readonly Stored[],
  target: number,
  attributes: readonly number[],
  random: boolean,
): number {
  if (!reserveWords(3 + TENSOR_WORDS * inputs.length + attributes.length)) return OUT_OF_MEMORY;
  const request = words();
  request[0] = inputs.length;
  let at = 1;
  for (let i = 0; i < inputs.length; i++) at = writeStored(request, at, inputs[i]);
  request[at] = target;
  writeList(request, at + 1, attributes);
  return random ? core.runRandomOp(op.address) : core.runOp(op.address);
}

function call(op: Op, inputs: readonly Stored[], target: number, attributes: readonly number[], random: boolean): void {
  beginCallWith(op.caller, inputs);
  const status = attempt(op, inputs, target, attributes, random);
  if (status === 0) return;
  check(op.caller, madeRoom(op.caller, status) ? attempt(op, inputs, target, attributes, random) : status);
}

/** Runs an op now. `target` is a dtype number, or 0. */
export function runOp(op: Op, inputs: readonly Stored[], target: number, attributes = NO_ATTRIBUTES): Stored {
  call(op, inputs, target, attributes, false);
  return readStored(words(), 0, inputs[0]);
}

export function runRandomOp(op: Op, inputs: readonly Stored[], state: RandomState): Stored {
  call(op, inputs, 0, [state.keyLow, state.keyHigh, state.stream, state.blocksUsed], true);
  state.blocksUsed = words()[0];
  return readStored(words(), 1, undefined);
}
