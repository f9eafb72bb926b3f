import fc from 'fast-check';
import * as tf from 'tensorcast';
import { expect } from 'vitest';

fc.configureGlobal({ seed: 20_260_101, numRuns: 300 });

/** The package's functions, by name. */
export const functions = Object.fromEntries(
  Object.entries({ ...tf, ...tf.random }).filter(([name, value]) => /^[a-z]/.test(name) && typeof value === 'function'),
);

/** Expects a refusal with this code, whose message has each of the texts. */
export function expectRefusal(call, code, ...texts) {
  let caught;
  try {
    call();
  } catch (error) {
    caught = error;
  }
  expect(caught, String(call)).toBeInstanceOf(tf.TensorcastError);
  expect(caught.code, caught.message).toBe(code);
  for (const text of texts) expect(caught.message).toContain(text);
}

/** Builds a graph, and gives what `build` returned with the graph and a session for it. */
export function inGraph(build) {
  const graph = new tf.Graph();
  return { ...graph.asDefault(build), graph, session: new tf.Session(graph) };
}

export const sizeOf = (shape) => shape.reduce((count, size) => count * size, 1);

/** Values that compare equal exactly when the bits do, NaN payloads aside. */
export const contentsOf = (x) => ({ dtype: x.dtype, shape: x.shape, values: Array.from(x.data()) });

export const dtypesWhere = (accepts) => tf.numericDTypes.filter((dtype) => accepts(tf.dtypeInfo(dtype)));

/** Every index of a shape, in row-major order. */
export function indicesOf(shape) {
  return shape.reduce(
    (all, size) => all.flatMap((index) => Array.from({ length: size }, (_, i) => [...index, i])),
    [[]],
  );
}

/** The flat position that an index of the broadcast shape has in a tensor of `shape`. */
export function positionIn(shape, index) {
  return shape.reduce((at, size, axis) => at * size + (index[index.length - shape.length + axis] % size), 0);
}

export { fc };
