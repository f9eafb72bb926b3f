// The decoders of connectionist temporal classification (Graves and others, 2006), on logits [time, batch, classes].

import type { Value } from '../../graph/dispatch/bind.js';
import type { SparseValue } from '../../graph/sparse-value.js';
import { formatShape } from '../../runtime/errors.js';
import type { HostOp } from '../host-op.js';
import {
  expectDType,
  type Floats,
  type HostArray,
  hostOp,
  type Integers,
  int64s,
  numbersIn,
  rejectShape,
  rejectValue,
} from '../host-op.js';
import { inDType } from '../scalars.js';
import { BeamSearch, type Path } from './beam-search.js';
import { sparseLayout, sparseTypes } from './rows.js';

type Frame = Floats['data'];
type Inputs = [logits: Floats, lengths: Integers];

export interface Decoded {
  /** For each of the best paths, the labels of each sequence as a row. */
  readonly paths: SparseValue<Value>[];
  /** [batch, paths]. */
  readonly scores: Value;
}

/** Decodes each sequence into `count` paths, and gives each rank's sparse matrix and then all the scores. */
function decodeEach(
  [logits, lengths]: Inputs,
  count: number,
  decode: (frames: Frame[], classes: number) => Path[],
): HostArray[] {
  const [steps, batch, classes] = logits.shape;
  if (logits.shape.length !== 3 || steps === 0 || classes === 0 || String(lengths.shape) !== String(batch)) {
    rejectShape(
      `the logits have shape ${formatShape(logits.shape)} and the lengths ${formatShape(lengths.shape)}, but they must be [time, batch, classes] and [batch]`,
    );
  }
  const found = numbersIn(lengths).map((length, row) => {
    if (length > steps) rejectValue(`sequence ${row} has length ${length}, but there are ${steps} steps`);
    const frameAt = (_: unknown, t: number): Frame =>
      logits.data.subarray((t * batch + row) * classes, (t * batch + row + 1) * classes);
    return decode(Array.from({ length }, frameAt), classes);
  });
  const matrices = Array.from({ length: count }, (_, rank) => {
    const rows = found.map((paths) => paths[rank].labels);
    const [indices, shape] = sparseLayout(rows.map(({ length }) => length));
    return [indices, int64s(rows.flat()), shape];
  });
  return [...matrices.flat(), { shape: [batch, count], data: Float64Array.from(found.flat(), ({ score }) => score) }];
}

function greedily(inputs: Inputs, [mergesRepeats, blankIndex]: [boolean, number]): HostArray[] {
  return decodeEach(inputs, 1, (frames, classes) => {
    const blank = blankIndex < 0 ? classes + blankIndex : blankIndex;
    if (blank < 0 || blank >= classes) rejectValue(`the blank ${blankIndex} is not one of ${classes} classes`);
    const best = frames.map((frame) => {
      let label = 0;
      for (let i = 1; i < classes; i++) if (frame[i] > frame[label]) label = i;
      return label;
    });
    const labels = best.filter((label, t) => label !== blank && !(mergesRepeats && label === best[t - 1]));
    return [{ labels, score: best.reduce((sum, label, t) => sum - frames[t][label], 0) }];
  });
}

function byBeamSearch(inputs: Inputs, [width, count, mergesRepeats]: [number, number, boolean]): HostArray[] {
  return decodeEach(inputs, count, (frames) => {
    const search = new BeamSearch(width);
    for (const frame of frames) search.step(frame);
    const paths = search.best(count, mergesRepeats);
    return paths.length === count
      ? paths
      : rejectValue(`${count} paths were asked for, but there are only ${paths.length}`);
  });
}

const greedyOp = /* @__PURE__ */ hostOp('ctcGreedyDecoder', greedily);
const beamOp = /* @__PURE__ */ hostOp('ctcBeamSearchDecoder', byBeamSearch);

function decodeWith<Options>(
  op: HostOp<Options>,
  logits: Value,
  lengths: Value,
  count: number,
  options: Options,
): Decoded {
  const inputs = [
    expectDType('the logits', logits, 'float32', 'float64'),
    expectDType('the lengths', lengths, 'int32', 'int64'),
  ];
  const types = Array.from({ length: count }, () => sparseTypes('int64')).flat();
  const results = op(inputs, [...types, ['float64', [logits.shape?.[1] ?? null, count]]], options);
  const paths = Array.from({ length: count }, (_, i) => ({
    indices: results[3 * i],
    values: results[3 * i + 1],
    denseShape: results[3 * i + 2],
  }));
  return { paths, scores: inDType(results[3 * count], logits.dtype) };
}

/** The likeliest class of each step. A score is the negated sum of those logits. A negative blank counts from the end. */
export function decodeGreedily(logits: Value, lengths: Value, mergesRepeats: boolean, blank: number): Decoded {
  return decodeWith(greedyOp, logits, lengths, 1, [mergesRepeats, blank]);
}

const WIDEST_BEAM = 10_000;

/** The last class is the blank. A score is a log probability. */
export function decodeByBeamSearch(
  logits: Value,
  lengths: Value,
  width: number,
  count: number,
  mergesRepeats: boolean,
): Decoded {
  if (!(count >= 1 && count <= width && width <= WIDEST_BEAM)) {
    rejectValue(
      `the beam's width of ${width} must be at most ${WIDEST_BEAM}, and at least the ${count} paths that are asked for`,
    );
  }
  return decodeWith(beamOp, logits, lengths, count, [width, count, mergesRepeats]);
}
