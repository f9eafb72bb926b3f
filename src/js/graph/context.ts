import type { Graph } from './graph.js';

let current: Graph | undefined;

/** The graph whose `asDefault` is running. */
export function defaultGraph(): Graph | undefined {
  return current;
}

export function withGraph<T>(graph: Graph | undefined, fn: () => T): T {
  const outer = current;
  current = graph;
  try {
    return fn();
  } finally {
    current = outer;
  }
}

/** Runs `fn` outside any graph. */
export function eagerly<T>(fn: () => T): T {
  return withGraph(undefined, fn);
}
