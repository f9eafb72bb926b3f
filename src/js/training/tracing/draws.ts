// How far each traced function has drawn from its seeded streams. All its traces share that, so none repeats another.

import { restartCount } from '../../api/random/seeds.js';
import { crc32 } from '../../formats/crc32.js';
import type { Positions, Session } from '../../graph/session.js';
import { encodeText } from '../../runtime/text.js';

/** The name that a checkpoint has for a variable, if it holds it. */
export type NameOf = (variable: object) => string | undefined;

/** The functions that have drawn since the streams last started over, in the order that they last did. */
const active = new Set<WeakRef<Draws>>();
/** What the last checkpoint said of the functions that have not run since. */
let restored: { restarts: number; positions: Map<string, Positions>; nameOf: NameOf } | undefined;

const pending = (): typeof restored => (restored?.restarts === restartCount() ? restored : undefined);
const forgotten = /* @__PURE__ */ new FinalizationRegistry<WeakRef<Draws>>((reference) => active.delete(reference));

export class Draws {
  readonly #reference = new WeakRef<Draws>(this);
  #restarts: number | undefined;
  #positions: Positions = {};
  /** Those of its first trace: the ones that it assigns, and then the ones that it reads. */
  #variables: readonly object[] = [];

  constructor(private readonly fn: object) {
    forgotten.register(this, this.#reference);
  }

  /** Runs one of the function's traces from where the last call left its streams. */
  during<T>(session: Session, variables: () => readonly object[], run: () => T): T {
    if (this.#restarts !== restartCount()) this.#start(variables());
    session.seek(this.#positions);
    const result = run();
    this.#positions = { ...this.#positions, ...session.positions() };
    active.delete(this.#reference);
    active.add(this.#reference);
    return result;
  }

  /** Its key in a checkpoint and its positions, unless the streams have started over since it ran. */
  saved(nameOf: NameOf): [string, Positions][] {
    return this.#restarts === restartCount() ? [[this.#key(nameOf), this.#positions]] : [];
  }

  #start(variables: readonly object[]): void {
    this.#restarts = restartCount();
    this.#variables = variables;
    this.#positions = {};
    const checkpoint = pending();
    if (!checkpoint) return;
    const key = this.#key(checkpoint.nameOf);
    this.#positions = checkpoint.positions.get(key) ?? {};
    checkpoint.positions.delete(key);
  }

  /** A function has no name that lasts, so it is known by its source, and by the first saved variable that it uses. */
  #key(nameOf: NameOf): string {
    return `${crc32(encodeText(String(this.fn)))} ${this.#variables.map(nameOf).find(Boolean) ?? ''}`;
  }
}

export function saveDraws(nameOf: NameOf): Record<string, Positions> {
  const drawn = [...active].flatMap((reference) => reference.deref()?.saved(nameOf) ?? []);
  return Object.fromEntries([...(pending()?.positions ?? []), ...drawn]);
}

/** Call it after the seeds have been restored. */
export function restoreDraws(positions: Readonly<Record<string, Positions>>, nameOf: NameOf): void {
  restored = { restarts: restartCount(), positions: new Map(Object.entries(positions)), nameOf };
}
