import { checkInteger, checkOptions } from '../runtime/arguments.js';
import { request } from '../runtime/core/cells.js';
import { OUT_OF_MEMORY, reserveWords, TENSOR_WORDS, words, writeList } from '../runtime/core/channel.js';
import { core } from '../runtime/core/core.js';
import { opNamed } from '../runtime/core/op-table.js';
import { beginCallWith, readStored, writeStored } from '../runtime/core/stored.js';
import { describe, refuse } from '../runtime/errors.js';
import { Owned } from '../runtime/owned.js';
import { publish, tidy } from '../runtime/scope.js';
import type { Tensor } from '../runtime/tensor.js';
import { currentObserver, defaultGraph } from './dispatch/context.js';
import { type Feed, type Feeds, readFeeds } from './feeds.js';
import { type Fetched, type Fetches, readFetches } from './fetches.js';
import { Graph } from './graph.js';
import { Handle } from './handle.js';
import { RUN } from './lookup.js';
import type { AnyNode, GraphNode, GraphRun } from './node.js';
import { type ProfileEntry, takeProfile } from './profile.js';

/** Options of {@link Session.run}. */
export interface RunOptions {
  /** The most passes that all loops may make together, 10 million by default. */
  maxIterations?: number;
}

/** In the order of the core's Rounding, in include/tensorcast/session.h. */
const ROUNDINGS = ['eager', 'reassociated', 'relaxed'] as const;
/** @internal */
export type Rounding = (typeof ROUNDINGS)[number];

/** Counts of blocks, by the names of random streams. */
export type Positions = Readonly<Record<string, number>>;

const MAX_ITERATIONS = 10_000_000;

function runInCore(
  session: number,
  fetches: AnyNode[],
  feeds: Feed[],
  maxIterations: number,
  profiled: boolean,
): (Tensor | undefined)[] {
  const values = feeds.map(({ tensor }) => tensor.storedFor(RUN));
  const [fetchIds, fedIds] = [fetches.map(({ id }) => id), feeds.map(({ node }) => node.id)];
  beginCallWith(RUN, values);
  request(RUN, () => {
    if (!reserveWords(2 + (TENSOR_WORDS + 1) * (fetches.length + feeds.length))) return OUT_OF_MEMORY;
    const to = words();
    let at = writeList(to, writeList(to, 0, fetchIds), fedIds);
    for (const value of values) at = writeStored(to, at, value);
    return core.runSession(session, maxIterations, profiled);
  });
  const reply = words();
  let at = 0;
  return fetches.map(() => {
    const result = reply[at] === 0 ? undefined : publish(readStored(reply, at, undefined));
    at += 4 + reply[at + 3];
    return result;
  });
}

/** A tape must know that the results came from the feeds, or it would leave that path out without a word. */
function showToTapes(
  feeds: Feed[],
  fetches: AnyNode[],
  results: (Tensor | undefined)[],
  evaluate: GraphRun['evaluate'],
): void {
  const observer = currentObserver();
  if (!observer) return;
  const [inputs, outputs] = [feeds.map(({ tensor }) => tensor), results.filter((result) => result !== undefined)];
  const [fed, fetched] = [feeds.map(({ node }) => node), fetches.filter((_, i) => results[i])] as GraphNode[][];
  observer({ op: opNamed('identity', RUN), inputs, outputs, attributes: {}, run: { fed, fetched, evaluate } });
}

/** Runs a graph, and holds the state of its variables and random ops. */
export class Session extends Owned {
  /** The graph that it runs. Nodes may be added to it between runs. */
  readonly graph: Graph;
  readonly #handle: Handle;

  /** Inside `asDefault`, the graph may be left out. */
  constructor(graph?: Graph);
  /** A loaded model's session may round otherwise than eager calls. @internal */
  constructor(graph: Graph, rounding: Rounding);
  constructor(graph?: Graph, rounding: Rounding = 'eager') {
    super();
    const chosen = graph ?? defaultGraph();
    if (!(chosen instanceof Graph)) refuse('INVALID_ARGUMENT', 'Session', `expected a Graph, not ${describe(graph)}`);
    const address = chosen.builder.handle.addressFor('Session');
    const [low, high] = crypto.getRandomValues(new Uint32Array(2));
    this.graph = chosen;
    this.#handle = new Handle('Session', () =>
      core.createSession(address, low, high, Math.max(ROUNDINGS.indexOf(rounding), 0)),
    );
  }

  /**
   * Computes the fetches, and only what they need. Any node may be fed; what lies behind it is then not run. Plain
   * values and typed arrays take the dtype of their node. A run that fails changes no variable.
   */
  run<const F extends Fetches>(fetches: F, feeds?: Feeds, options?: RunOptions): Fetched<F> {
    return this.#run(fetches, feeds, options, false) as Fetched<F>;
  }

  /** Runs as {@link Session.run} does, and gives the time of each step in place of the results. */
  profile(fetches: Fetches, feeds?: Feeds, options?: RunOptions): ProfileEntry[] {
    tidy(() => void this.#run(fetches, feeds, options, true));
    return takeProfile(RUN, this.graph.builder.records);
  }

  #run<F extends Fetches>(
    fetches: F,
    feeds: Feeds | undefined,
    options: RunOptions | undefined,
    profiled: boolean,
  ): unknown {
    const { maxIterations = MAX_ITERATIONS } = checkOptions(RUN, options, ['maxIterations']);
    const limit =
      maxIterations === Infinity ? Number.MAX_SAFE_INTEGER : checkInteger(RUN, 'maxIterations', maxIterations);
    if (limit < 0) refuse('INVALID_ARGUMENT', RUN, `maxIterations must be 0 or more, not ${limit}`);
    const { builder } = this.graph;
    const nodes: AnyNode[] = [];
    const assemble = readFetches(builder, fetches, nodes);
    const results = tidy(() => {
      const fed = readFeeds(builder, feeds);
      builder.handle.addressFor(RUN);
      const address = this.#handle.addressFor(RUN);
      try {
        const outputs = runInCore(address, nodes, fed, limit, profiled);
        showToTapes(fed, nodes, outputs, (node, values) => this.run(node, values, options));
        return outputs;
      } finally {
        this.#handle.bytes = core.sessionBytes(address);
      }
    });
    return assemble(results);
  }

  /** How far each seeded stream has been drawn from. @internal */
  positions(): Positions {
    const positionOf = ({ id }: AnyNode): number => {
      const address = this.#handle.addressFor(RUN);
      request(RUN, () => core.streamPosition(address, id));
      return words()[0];
    };
    return Object.fromEntries(Array.from(this.#seededOps(), ([name, node]) => [name, positionOf(node)]));
  }

  /** A stream that is not among `positions` starts over. @internal */
  seek(positions: Positions): void {
    for (const [name, { id }] of this.#seededOps()) {
      const address = this.#handle.addressFor(RUN);
      request(RUN, () => core.seekStream(address, id, positions[name] ?? 0));
    }
  }

  /** A session can come back into the heap only after its graph. */
  #seededOps(): ReadonlyMap<string, AnyNode> {
    const { handle, seeded } = this.graph.builder;
    handle.addressFor(RUN);
    return seeded.all;
  }

  /** Frees the variables and cached plans now. Tensors that it gave stay usable. */
  dispose(): void {
    this.#handle.dispose();
  }

  /** The same as {@link Session.dispose}, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }
}
