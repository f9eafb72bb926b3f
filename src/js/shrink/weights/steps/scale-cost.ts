// Notices a grouping whose scales undo much of what quantizing saves.

import { type PlannedTensor, scaleShape } from '../../../formats/safetensors/quantized-layout.js';
import { sizeOf } from '../../../runtime/core/stored.js';
import { dtypeInfo } from '../../../runtime/dtypes.js';
import { formatShape } from '../../../runtime/errors.js';
import type { Context, WeightsWarning } from '../context.js';

const SCALE_BITS = 32;
/** A smaller tensor cannot waste enough to be worth a warning. */
const SMALLEST_SIZE = 256;
/** Another axis is named if it takes at most this share of the room. */
const WORTHWHILE_SHARE = 0.8;

export function scaleCostWarning(planned: Required<PlannedTensor>, { spell }: Context): WeightsWarning | undefined {
  const { name, dtype, shape, quantization } = planned;
  const { axis, blockSize, zeroPoint, originalDtype } = quantization;
  const size = sizeOf(shape);
  if (axis === undefined || size < SMALLEST_SIZE) return undefined;
  const { bits } = dtypeInfo(dtype);
  const groupBits = SCALE_BITS + (zeroPoint ? bits : 0);
  const costs = shape.map(
    (_, along) => bits + (groupBits * sizeOf(scaleShape(shape, { axis: along, blockSize }))) / size,
  );
  const cost = costs[axis];
  // One scale for an axis of one index is no longer a scale for each channel.
  const best = costs.reduce(
    (chosen, other, along) => (other < costs[chosen] && shape[along] > 1 ? along : chosen),
    axis,
  );
  // More scales along an axis buy accuracy, so they are questioned only once they outweigh the values.
  const hasBetterAxis = costs[best] <= WORTHWHILE_SHARE * cost && (blockSize !== undefined || cost >= 2 * bits);
  if (!hasBetterAxis && cost < dtypeInfo(originalDtype).bits) return undefined;
  return {
    kind: 'size',
    tensor: name,
    message: `with its scales along axis ${axis} of ${formatShape(shape)}, ${dtype} takes ${cost.toFixed(1)} bits a weight`,
    remedy: hasBetterAxis
      ? `${spell('axis', best)} would take ${costs[best].toFixed(1)}`
      : `that is no smaller than ${originalDtype}, so let more values share a scale`,
  };
}
