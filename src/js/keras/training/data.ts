// Samples as users give them, and the batches that a step takes.

import { isRecord } from '../../formats/tensors.js';
import type { Arg, Value } from '../../graph/dispatch/bind.js';
import type { TensorLike } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { describe, refuse } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import { Tensor } from '../../runtime/tensor.js';
import { Typed } from '../../runtime/values/literal.js';
import { mapLeaves } from '../../training/nesting.js';
import type { SeedStream } from '../base/seeds.js';
import { flatten } from '../base/symbolic.js';

/** Tensors or arrays, with the samples along the first axis: one, a list, or an object by the layers' names. */
export type Samples = TensorLike | readonly TensorLike[] | Readonly<Record<string, TensorLike>>;

/** One batch, as `[x, y]`, `[x, y, sampleWeight]` or `{ x, y, sampleWeight }`. */
export type GivenBatch = readonly [Samples, Samples?, Samples?] | { x: Samples; y?: Samples; sampleWeight?: Samples };

/** Batches, or a function that gives them anew for each epoch. */
export type Batches<Source = Iterable<GivenBatch> | AsyncIterable<GivenBatch>> = Source | (() => Source);

/** The inputs as the model takes them, and the targets and weights of each output. */
export interface Batch {
  readonly x: unknown;
  readonly y: readonly (Tensor | undefined)[];
  readonly weights: readonly (Tensor | undefined)[];
}

const tensorsIn = (batch: Batch): Tensor[] => flatten(batch).filter((leaf) => leaf instanceof Tensor);

export const sampleCount = (batch: Batch): number => tensorsIn(batch)[0].shape[0];

/** What the model says of its ends. */
export interface Ends {
  tensorsOf(x: unknown): unknown;
  outputNames(x: unknown): readonly string[];
}

/** What an argument has for each output. With one output, a list is all for that. */
export function perOutput(caller: string, role: string, given: unknown, names: readonly string[]): unknown[] {
  if (isRecord(given)) {
    const unknown = Object.keys(given).find((name) => !names.includes(name));
    if (unknown === undefined) return names.map((name) => given[name]);
    refuse('INVALID_ARGUMENT', caller, `${role} names ${describe(unknown)}, but the outputs are ${describe(names)}`);
  }
  if (!Array.isArray(given) || names.length === 1) return names.map(() => given);
  if (given.length === names.length) return given;
  return refuse(
    'INVALID_ARGUMENT',
    caller,
    `${role} needs an entry for each of the outputs ${describe(names)}, not ${describe(given)}`,
  );
}

/** The weight of each class, by its number. One that is not listed weighs 1. */
export type ClassWeights = Readonly<Record<number, number>>;

function weightsByClass(y: Tensor, classWeight: ClassWeights): Tensor {
  const isOneHot = y.rank > 1 && y.shape.at(-1) !== 1;
  const classes = (isOneHot ? ops.argMax(y, -1) : y) as Tensor;
  const weights = Float32Array.from(
    classes.data() as ArrayLike<number>,
    (label) => classWeight[Math.round(Number(label))] ?? 1,
  );
  return ops.reshape(weights, classes.shape) as Tensor;
}

/** Makes tensors of what was given, and checks that they have as many samples. Call it inside `tidy`. */
export function batchOf(
  caller: string,
  model: Ends,
  [x, y, sampleWeight]: readonly unknown[],
  classWeight?: ClassWeights,
): Batch {
  const inputs = model.tensorsOf(x);
  const names = y === undefined ? [] : model.outputNames(inputs);
  const tensorsFor = (role: string, given: unknown): (Tensor | undefined)[] => {
    const list = Array.isArray(given) && typeof given[0] === 'object' ? given : undefined;
    const only = list?.length === 1 && list[0] instanceof Typed ? list[0] : given;
    const items =
      isRecord(given) || (list && names.length > 1) ? perOutput(caller, role, given, names) : names.map(() => only);
    return items.map((item) =>
      item === undefined || item === null ? undefined : (ops.identity(item as Arg) as Tensor),
    );
  };
  if (classWeight && (sampleWeight !== undefined || names.length !== 1)) {
    refuse('INVALID_ARGUMENT', caller, 'classWeight needs targets for one output, and no sampleWeight');
  }
  const targets = tensorsFor('y', y);
  const weights = classWeight
    ? [weightsByClass(targets[0] as Tensor, classWeight)]
    : tensorsFor('sampleWeight', sampleWeight);
  const batch = { x: mapLeaves(caller, inputs, (leaf) => ops.identity(leaf as Arg)), y: targets, weights };
  const counts = tensorsIn(batch).map(({ shape }) => shape[0]);
  if (counts.length === 0 || counts.some((count) => count === undefined || count !== counts[0])) {
    refuse(
      'INVALID_SHAPE',
      caller,
      `the inputs, targets and weights must have as many samples along their first axes, but have ${describe(counts)}`,
    );
  }
  return batch;
}

const mapBatch = (batch: Batch, change: (tensor: Tensor) => Value): Batch =>
  mapLeaves('batch', batch, (leaf) => (leaf instanceof Tensor ? change(leaf) : leaf)) as Batch;

/** The samples from `start` up to `end`. */
export const sliceOf = (all: Batch, start: number, end: number): Batch =>
  tidy(() =>
    mapBatch(all, (x) =>
      ops.slice(
        x,
        x.shape.map((_, axis) => (axis === 0 ? start : 0)),
        [end - start, ...x.shape.slice(1)],
      ),
    ),
  );

/** The caller disposes of each batch. */
export function* batchesIn(all: Batch, batchSize: number, order?: Int32Array): Generator<Batch> {
  const count = sampleCount(all);
  for (let start = 0; start < count; start += batchSize) {
    const end = Math.min(start + batchSize, count);
    yield order
      ? tidy(() => mapBatch(all, (x) => ops.gather(x, order.subarray(start, end), 0)))
      : sliceOf(all, start, end);
  }
}

/** The numbers below `count` in a random order, by the shuffle of Fisher and Yates. */
export function shuffled(count: number, seeds: SeedStream): Int32Array {
  const draws = tidy(() => (seeds.uniform([count, 2]) as Tensor).data() as Float32Array);
  const order = new Int32Array(count);
  for (let i = 0; i < count; i++) {
    // One float32 has too few bits to choose fairly among millions.
    const other = Math.floor((draws[2 * i] + draws[2 * i + 1] * 2 ** -23) * (i + 1));
    order[i] = order[other];
    order[other] = i;
  }
  return order;
}

/** Whether `x` is batches, and not samples. A plain array is batches if no targets come with it, and it has tensors in arrays. */
export function isBatches(x: unknown): boolean {
  if (Array.isArray(x))
    return (Array.isArray(x[0]) || isRecord(x[0])) && flatten(x[0]).some((leaf) => leaf instanceof Typed);
  const isIterable = typeof x === 'object' && x !== null && (Symbol.iterator in x || Symbol.asyncIterator in x);
  return typeof x === 'function' || (isIterable && !(x instanceof Typed) && !ArrayBuffer.isView(x));
}

/** The inputs, the targets and the weights of a batch in either form. */
export function partsOf(caller: string, given: unknown): readonly unknown[] {
  if (Array.isArray(given)) return given;
  if (isRecord(given) && 'x' in given) return [given.x, given.y, given.sampleWeight];
  return refuse('INVALID_ARGUMENT', caller, `each batch must be [x, y] or { x, y }, not ${describe(given)}`);
}

/** Takes a batch from an iterator, and frees the tensors in it that were made after `serial`: those are nobody else's. */
export function adoptBatch(
  caller: string,
  model: Ends,
  given: unknown,
  serial: number,
  classWeight?: ClassWeights,
): Batch {
  const parts = partsOf(caller, given);
  const batch = tidy(() => batchOf(caller, model, parts, classWeight));
  const own = parts.flatMap((part) =>
    part instanceof Typed ? [part] : Array.isArray(part) || isRecord(part) ? Object.values(part) : [],
  );
  for (const leaf of own) if (leaf instanceof Tensor && leaf.serial > serial && leaf.isScoped) leaf.dispose();
  return batch;
}

export function* adoptBatches(caller: string, model: Ends, batches: Batches<Iterable<GivenBatch>>): Generator<Batch> {
  const source = typeof batches === 'function' ? batches() : batches;
  if (!(Symbol.iterator in source))
    refuse('INVALID_ARGUMENT', caller, "it does not wait; pass async batches to fit's validationData");
  let serial = Tensor.made;
  for (const given of source) {
    yield adoptBatch(caller, model, given, serial);
    serial = Tensor.made;
  }
}

/** The outputs of all the batches. Texts that were padded to each batch's longest are padded to the longest of all. */
export function joined(parts: readonly Value[]): Value {
  const widest = (parts[0].shape as number[]).map((_, axis) =>
    Math.max(...parts.map(({ shape }) => shape?.[axis] as number)),
  );
  const padded = parts.map((part) => {
    const margins = widest.map((size, axis) => [0, axis === 0 ? 0 : size - (part.shape?.[axis] as number)]);
    return margins.some(([, after]) => after > 0) ? ops.pad(part, 0, margins) : part;
  });
  return ops.concat(padded, 0);
}
