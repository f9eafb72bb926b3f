// Where tensors' bytes live. Finalizers never run inside a synchronous loop, so they cannot free what a program
// forgets. Instead only a bounded set of buffers stays in the wasm heap. The least recently used move into JavaScript
// arrays, which the ordinary collector frees, and move back if they are used again.
import { refuse } from '../errors.js';
import { check, OUT_OF_MEMORY, words } from './channel.js';
import { core } from './core.js';

/** Moves the contents of a graph or a session. */
export interface Keeper {
  /** Says whether they could be moved. */
  moveOut(): boolean;
  moveIn(caller: string, cell: Cell): void;
}

/** One buffer, shared by a tensor and its views; or, with a keeper, all that a graph or a session holds. */
export interface Cell {
  /** 0 while it is out of the heap. */
  address: number;
  bytes: number;
  spilled: Uint8Array | undefined;
  readonly keeper: Keeper | undefined;
  users: number;
  /** The latest call that used it. */
  stamp: number;
  /** Its place among the residents. */
  index: number;
}

const SMALLEST_BUDGET = 256 * 2 ** 20;
/** What a cell is charged beyond its bytes, so that the number of tiny ones is bounded too. */
const CELL_OVERHEAD = 512;

/** In place of an address, for contents that are all over the heap. */
const SCATTERED = 1;

const residents: Cell[] = [];
/** In an object, since V8 would allocate on each change to a module variable that is not a small integer. */
const ledger = { load: 0, budget: SMALLEST_BUDGET, clock: 0, tensors: 0, holds: 0 };

const weightOf = (cell: Cell): number => cell.bytes + CELL_OVERHEAD;

function enter(cell: Cell): void {
  cell.index = residents.push(cell) - 1;
  ledger.load += weightOf(cell);
  ledger.tensors += cell.users;
}

function leave(cell: Cell): void {
  const last = residents.pop() as Cell;
  if (last !== cell) {
    residents[cell.index] = last;
    last.index = cell.index;
  }
  ledger.load -= weightOf(cell);
  ledger.tensors -= cell.users;
  if (cell.keeper === undefined) core._release(cell.address);
  cell.address = 0;
}

/** Moves out the least recently used cells, except those of this call, until the load is at most `target`. */
function spillDownTo(caller: string, target: number): boolean {
  const idle = residents.filter((cell) => cell.stamp < ledger.clock).sort((a, b) => a.stamp - b.stamp);
  for (const cell of idle) {
    if (ledger.load <= target) break;
    try {
      if (cell.keeper === undefined) cell.spilled = core.HEAPU8.slice(cell.address, cell.address + cell.bytes);
      else if (!cell.keeper.moveOut()) continue;
    } catch {
      refuse('OUT_OF_MEMORY', caller, `out of memory: cannot allocate ${cell.bytes} bytes; dispose of unused tensors`);
    }
    leave(cell);
    ledger.budget = Math.max(SMALLEST_BUDGET, ledger.budget - weightOf(cell) / 8);
  }
  return idle.length > 0;
}

/** Moving the cell out was a mistake, as the program still had it, so there is room for it from now on. */
function growBudgetFor(cell: Cell): void {
  cell.spilled = undefined;
  ledger.budget = Math.min(ledger.budget + 1.5 * weightOf(cell), 2 ** 32);
}

/** Starts a call into the core. Cells that it touches stay where they are until the next one starts. */
export function beginCall(): void {
  ledger.clock++;
}

export function touch(cell: Cell): void {
  cell.stamp = ledger.clock;
}

/** Brings a touched cell into the heap. It overwrites the channel's words. */
export function restore(caller: string, cell: Cell): void {
  if (cell.spilled === undefined) return;
  cell.address = allocate(caller, 0, cell.bytes);
  core.HEAPU8.set(cell.spilled, cell.address);
  growBudgetFor(cell);
  enter(cell);
}

/** Keeps the residents within their budget. */
export function enforceBudget(caller: string): void {
  if (ledger.load > ledger.budget && ledger.holds === 0) spillDownTo(caller, ledger.budget * 0.875);
}

/** Suspends (1) or resumes (-1) the budget, for code whose tensors cannot be forgotten. */
export function suspendBudget(change: 1 | -1): void {
  ledger.holds += change;
}

/** Whether a call that failed for want of memory is worth another try, now that every idle cell has made way. */
export function madeRoom(caller: string, status: number): boolean {
  return status === OUT_OF_MEMORY && spillDownTo(caller, 0);
}

/** Makes a request, twice if the first finds the heap full, and throws if it is refused. */
export function request(caller: string, attempt: () => number): void {
  const status = attempt();
  check(caller, madeRoom(caller, status) ? attempt() : status);
}

/** The address of `count` uninitialized elements; with dtype number 0, bytes. */
export function allocate(caller: string, dtypeNumber: number, count: number): number {
  request(caller, () => core.allocate(dtypeNumber, count));
  return words()[0];
}

/** Takes over a reference from the core. */
export function adopt(address: number, bytes: number): Cell {
  const cell: Cell = { address, bytes, spilled: undefined, keeper: undefined, users: 1, stamp: ledger.clock, index: 0 };
  enter(cell);
  return cell;
}

/** A cell for the contents of a graph or a session, which are in the heap. No tensor uses it. */
export function cellForContents(keeper: Keeper): Cell {
  const cell: Cell = {
    address: SCATTERED,
    bytes: 0,
    spilled: undefined,
    keeper,
    users: 0,
    stamp: ledger.clock,
    index: 0,
  };
  enter(cell);
  return cell;
}

/** Brings a keeper's cell into the heap, where it stays through the call that starts next. */
export function restoreContents(caller: string, cell: Cell): void {
  cell.stamp = ledger.clock + 1;
  if (cell.address !== 0) return;
  cell.keeper?.moveIn(caller, cell);
  cell.address = SCATTERED;
  growBudgetFor(cell);
  enter(cell);
}

export function resize(cell: Cell, bytes: number): void {
  if (cell.address !== 0) ledger.load += bytes - cell.bytes;
  cell.bytes = bytes;
}

export function share(cell: Cell): Cell {
  cell.users++;
  if (cell.address !== 0) ledger.tensors++;
  return cell;
}

export function release(cell: Cell): void {
  if (cell.keeper === undefined) {
    cell.users--;
    if (cell.address !== 0) ledger.tensors--;
  }
  if (cell.users > 0) return;
  if (cell.address === 0) growBudgetFor(cell);
  else leave(cell);
}

/** The bytes, wherever they are. The view lasts until the next call into the core. */
export function bytesOf(cell: Cell): Uint8Array {
  touch(cell);
  return cell.spilled ?? core.HEAPU8.subarray(cell.address, cell.address + cell.bytes);
}

export function residentTensors(): number {
  return ledger.tensors;
}
