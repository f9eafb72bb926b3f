import type { Value } from '../../../../graph/dispatch/bind.js';
import { resizeImages } from '../../../../lib/layers.js';
import * as ops from '../../../../lib/ops.js';
import { type Build, type Converter, type Converters, flag, int, onValues, padding, skipped } from '../operation.js';
import { gridOf, quantizeAs } from '../quantization.js';
import { activate, activation, outputCodes, takesCodes } from './activations.js';
import { asScalar } from './arrays.js';
import { onOutputGrid } from './elementwise.js';

function pooling(inFloat: typeof ops.maxPool, onCodes?: typeof ops.quantizedMaxPool): Converter {
  return (op) => {
    const { strideX, strideY, width, height, fused, ...edges } = op.options({
      padding,
      strideX: int,
      strideY: int,
      width: int,
      height: int,
      fused: activation,
    });
    const x = op.input(0);
    if (!onCodes || !takesCodes(op, 1)) {
      return quantizeAs(
        op.output(),
        activate(inFloat(x.real(), [1, height, width, 1], [1, strideY, strideX, 1], edges), fused),
      );
    }
    const [input, [output, codes]] = [gridOf(x.tensor), outputCodes(op, fused)];
    const terms = { inputZeroPoints: input.zeroPoint, factors: input.scale / output.scale, ...codes };
    return onCodes(x.value, { window: [height, width], strides: [strideY, strideX], ...edges, ...terms });
  };
}

const l2Pool: typeof ops.avgPool = (x, ...window) => ops.sqrt(ops.avgPool(ops.square(x), ...window));

const resizeBilinear: Converter = (op) => {
  const { alignCorners, halfPixelCenters } = op.options({
    height: skipped,
    width: skipped,
    alignCorners: flag,
    halfPixelCenters: flag,
  });
  const [x, size] = [onOutputGrid(op, 0), op.input(1).value];
  if (x.dtype !== 'float32') return ops.quantizedResize(x, size, { alignCorners, halfPixelCenters });
  return resizeImages(x, size, { method: 'bilinear', alignCorners, halfPixelCenters });
};

const resizeNearest: Build = ([x, size], op) =>
  resizeImages(x, size, { method: 'nearest', ...op.options({ alignCorners: flag, halfPixelCenters: flag }) });

/** Gives the indices, the scores and the number of the chosen boxes. The first two are always padded. */
function suppress([boxes, scores, ...rule]: Value[]): Value[] {
  const [most, overlap, leastScore, sigma] = rule.map(asScalar);
  return ops.nonMaxSuppression(boxes, scores, most, overlap, leastScore, sigma ?? 0, {
    padded: true,
    dropsAtThreshold: true,
  });
}

export const imageConverters = (): Converters => ({
  MAX_POOL_2D: pooling(ops.maxPool, ops.quantizedMaxPool),
  AVERAGE_POOL_2D: pooling(ops.avgPool, ops.quantizedAvgPool),
  L2_POOL_2D: pooling(l2Pool),
  RESIZE_BILINEAR: resizeBilinear,
  RESIZE_NEAREST_NEIGHBOR: onValues(2, resizeNearest),
  NON_MAX_SUPPRESSION_V4: onValues(5, (inputs) => suppress(inputs).filter((_, i) => i !== 1)),
  NON_MAX_SUPPRESSION_V5: onValues(6, suppress),
});
