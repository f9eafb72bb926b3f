// Non-maximum suppression by a matrix of overlaps that the caller has worked out, as for rotated boxes or masks.
import type { Value } from '../graph/dispatch/bind.js';
import { formatShape } from '../runtime/errors.js';
import { expectDType, type Floats, type HostArray, hostOp, rejectShape } from './host-op.js';
import * as ops from './ops.js';
import { inDType } from './scalars.js';

function choose([overlaps, scores, { data: settings }]: Floats[]): HostArray[] {
  const [count] = scores.shape;
  if (scores.shape.length !== 1 || String(overlaps.shape) !== String([count, count])) {
    rejectShape(
      `overlaps has shape ${formatShape(overlaps.shape)} and scores ${formatShape(scores.shape)}, but they must be [n, n] and [n]`,
    );
  }
  const [most, overlapThreshold, scoreThreshold] = settings;
  const candidates = [...scores.data.keys()].filter((i) => scores.data[i] > scoreThreshold);
  const chosen: number[] = [];
  for (const candidate of candidates.sort((a, b) => scores.data[b] - scores.data[a])) {
    if (chosen.length >= most) break;
    if (!chosen.some((other) => overlaps.data[candidate * count + other] > overlapThreshold)) chosen.push(candidate);
  }
  return [{ shape: [chosen.length], data: Int32Array.from(chosen) }];
}

const chooseOp = /* @__PURE__ */ hostOp('nonMaxSuppressionWithOverlaps', choose);

/** `settings` are scalars: the most to choose, the greatest overlap with a chosen one, and the score to be above. */
export function suppressByOverlaps(overlaps: Value, scores: Value, ...settings: Value[]): Value {
  const inputs = [expectDType('overlaps', overlaps, 'float32'), expectDType('scores', scores, 'float32')];
  return chooseOp(
    [...inputs, ops.stack(settings.map((setting) => inDType(setting, 'float64')))],
    [['int32', [null]]],
  )[0];
}
