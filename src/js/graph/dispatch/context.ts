// What a call does besides computing: add to a graph instead, or be seen by a tape.
import type { Application, GraphLike } from '../node.js';

export type Observer = (application: Application) => void;

let graph: GraphLike | undefined;
let observer: Observer | undefined;

/** The graph whose `asDefault` is running. */
export function defaultGraph(): GraphLike | undefined {
  return graph;
}

export function currentObserver(): Observer | undefined {
  return observer;
}

/** Whether a call only computes, so that it may take short cuts. */
export function isPlain(): boolean {
  return graph === undefined && observer === undefined;
}

export function withGraph<T>(inner: GraphLike | undefined, fn: () => T): T {
  const outer = graph;
  graph = inner;
  try {
    return fn();
  } finally {
    graph = outer;
  }
}

/** Runs `fn` outside any graph. */
export function eagerly<T>(fn: () => T): T {
  return withGraph(undefined, fn);
}

/**
 * Shows `inner` each op that `fn` runs or adds, in place of any outer observer. The inputs that were plain values are
 * freed when it returns, so it must take its own reference to what it keeps.
 */
export function withObserver<T>(inner: Observer | undefined, fn: () => T): T {
  const outer = observer;
  observer = inner;
  try {
    return fn();
  } finally {
    observer = outer;
  }
}
