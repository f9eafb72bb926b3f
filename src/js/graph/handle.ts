// A graph or a session in the core. Like a tensor, one that goes unused leaves the heap for arrays that the collector
// frees, and only an empty shell waits there for a finalizer.

import {
  allocate,
  beginCall,
  type Cell,
  cellForContents,
  type Keeper,
  release,
  request,
  resize,
  restoreContents,
} from '../runtime/core/cells.js';
import { OUT_OF_MEMORY, replyWords, reserveWords, words, writeList } from '../runtime/core/channel.js';
import { core } from '../runtime/core/core.js';
import { refuse } from '../runtime/errors.js';

type Noun = 'Graph' | 'Session';

/** The cells of those whose contents are in the heap. A finalizer must not hold the others, or they would never go. */
const present = new Map<number, Cell>();

function destroy(noun: Noun, address: number): void {
  const cell = present.get(address);
  present.delete(address);
  if (cell) release(cell);
  core[`destroy${noun}`](address);
}

const forgotten = /* @__PURE__ */ new FinalizationRegistry<[Noun, number]>(([noun, address]) => destroy(noun, address));

class Contents implements Keeper {
  /** While they are out of the heap. A buffer that was shared comes more than once. */
  private buffers: Uint8Array[] = [];

  constructor(
    private readonly noun: Noun,
    private readonly address: number,
  ) {}

  moveOut(): boolean {
    if (core[`archive${this.noun}`](this.address) !== 0) return false;
    const reply = replyWords();
    const places = Array.from({ length: reply[0] }, (_, i) => [reply[1 + 2 * i], reply[2 + 2 * i]]);
    try {
      const copies = new Map(
        [...new Map(places as [number, number][])].map(([at, size]) => [at, core.HEAPU8.slice(at, at + size)]),
      );
      this.buffers = places.map(([at]) => copies.get(at) as Uint8Array);
    } finally {
      for (const [at] of places) core._release(at);
    }
    core[`vacate${this.noun}`](this.address);
    present.delete(this.address);
    return true;
  }

  moveIn(caller: string, cell: Cell): void {
    const addresses = new Map<Uint8Array, number>();
    try {
      for (const bytes of new Set(this.buffers)) {
        const at = allocate(caller, 0, bytes.length);
        addresses.set(bytes, at);
        core.HEAPU8.set(bytes, at);
      }
      const list = this.buffers.map((bytes) => addresses.get(bytes) as number);
      request(caller, () => {
        if (!reserveWords(1 + list.length)) return OUT_OF_MEMORY;
        writeList(words(), 0, list);
        return core[`refill${this.noun}`](this.address);
      });
    } finally {
      for (const at of addresses.values()) core._release(at);
    }
    this.buffers = [];
    present.set(this.address, cell);
  }
}

/** Owns an object in the core, until it is disposed or collected. */
export class Handle {
  private address: number;
  private cell: Cell | undefined;

  constructor(
    private readonly noun: Noun,
    create: () => number,
  ) {
    beginCall();
    request(noun, create);
    this.address = words()[0];
    this.cell = cellForContents(new Contents(noun, this.address));
    present.set(this.address, this.cell);
    forgotten.register(this, [noun, this.address], this);
  }

  /** Brings its contents into the heap for the next call into the core. It overwrites the channel's words. */
  addressFor(caller: string): number {
    restoreContents(
      caller,
      this.cell ?? refuse('DISPOSED', caller, `the ${this.noun.toLowerCase()} was disposed; make a new one`),
    );
    return this.address;
  }

  /** About how much of the heap its contents take. */
  get bytes(): number {
    return this.cell?.bytes ?? 0;
  }

  set bytes(bytes: number) {
    if (this.cell) resize(this.cell, bytes);
  }

  dispose(): void {
    if (this.cell === undefined) return;
    forgotten.unregister(this);
    destroy(this.noun, this.address);
    this.cell = undefined;
  }
}
