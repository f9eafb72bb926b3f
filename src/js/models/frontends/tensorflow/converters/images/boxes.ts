import type { Value } from '../../../../../graph/dispatch/bind.js';
import * as ops from '../../../../../lib/ops.js';
import type { Converters } from '../converter.js';

/** Gives the indices, the scores and the number of the chosen boxes. */
function suppress([boxes, scores, most, overlap, score, sigma]: Value[], padded = false): Value[] {
  return ops.nonMaxSuppression(boxes, scores, most, overlap, score ?? -Infinity, sigma ?? 0, { padded });
}

export const boxesConverters = (): Converters => ({
  CropAndResize: ([x, boxes, indices, size], attrs) =>
    ops.cropAndResize(x, boxes, indices, size, {
      method: attrs.choice('method'),
      extrapolationValue: attrs.float('extrapolation_value'),
    }),
  CombinedNonMaxSuppression: ([boxes, scores, perClass, total, overlap, score], attrs) =>
    ops.combinedNonMaxSuppression(boxes, scores, perClass, total, overlap, score, {
      padPerClass: attrs.bool('pad_per_class'),
      clipBoxes: attrs.bool('clip_boxes'),
    }),
  NonMaxSuppression: (inputs, attrs) =>
    suppress([...inputs, ops.cast(attrs.float('iou_threshold'), { dtype: 'float32' })])[0],
  NonMaxSuppressionV2: (inputs) => suppress(inputs)[0],
  NonMaxSuppressionV3: (inputs) => suppress(inputs)[0],
  NonMaxSuppressionV4: (inputs, attrs) => {
    const [indices, , count] = suppress(inputs, attrs.bool('pad_to_max_output_size'));
    return [indices, count];
  },
  NonMaxSuppressionV5: (inputs, attrs) => suppress(inputs, attrs.bool('pad_to_max_output_size')),
});
