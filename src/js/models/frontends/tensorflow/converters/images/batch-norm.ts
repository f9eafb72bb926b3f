import type { Value } from '../../../../../graph/dispatch/bind.js';
import { alongSecondAxis, normalize } from '../../../../../lib/layers.js';
import * as ops from '../../../../../lib/ops.js';
import { inDType } from '../../../../../lib/scalars.js';
import type { Attrs } from '../converter.js';

const FORMATS = ['NHWC', 'NCHW', 'NDHWC', 'NCDHW'];

/** Gives the result, the running mean and variance, the mean and variance that were used, and in V3 a spare scalar. */
export function fusedBatchNorm([input, scale, offset, oldMean, oldVariance]: Value[], attrs: Attrs): Value[] {
  const format = attrs.text('data_format');
  if (!FORMATS.includes(format)) attrs.fail(`the data format must be one of ${FORMATS.join(', ')}, not ${format}`);
  const training = attrs.bool('is_training');
  const factor = training ? attrs.float('exponential_avg_factor') : 0;
  const rank = input.shape?.length ?? format.length;
  if (rank !== 4 && rank !== 5) attrs.fail(`the input must have 4 or 5 axes, not ${rank}`, 'INVALID_SHAPE');
  const channelAxis = format[1] === 'C' ? 1 : rank - 1;
  const channels = input.shape?.[channelAxis];
  for (const { shape } of factor === 1 ? [scale, offset] : [scale, offset, oldMean, oldVariance]) {
    if (shape && (shape.length !== 1 || (shape[0] ?? channels) !== (channels ?? shape[0]))) {
      attrs.fail('the scale, offset, mean and variance must each have one entry for each channel', 'INVALID_SHAPE');
    }
  }

  const x = inDType(input, scale.dtype);
  const axes = Array.from({ length: rank }, (_, axis) => axis).filter((axis) => axis !== channelAxis);
  const spread = (vector: Value): Value => (channelAxis === 1 ? alongSecondAxis(vector, x) : vector);
  const mean = training ? ops.reduceMean(x, axes) : oldMean;
  const variance = training ? ops.reduceMean(ops.square(ops.subtract(x, spread(mean))), axes) : oldVariance;
  const statistics = { mean: spread(mean), variance: spread(variance), scale: spread(scale), offset: spread(offset) };
  const y = inDType(normalize(x, { ...statistics, epsilon: attrs.float('epsilon') }, true), input.dtype);

  let running = [mean, variance];
  if (training) {
    const count = inDType(ops.divide(ops.size(x), ops.size(scale)), x.dtype);
    const unbiased = ops.multiply(variance, ops.divide(count, ops.maximum(ops.subtract(count, 1), 1)));
    const blend = (old: Value, fresh: Value): Value =>
      factor === 1 ? fresh : ops.add(ops.multiply(old, 1 - factor), ops.multiply(fresh, factor));
    running = [blend(oldMean, mean), blend(oldVariance, unbiased)];
  }
  const outputs = [y, ...running, mean, variance];
  return attrs.op.endsWith('V3') ? [...outputs, ops.reduceSum(ops.zerosLike(scale), 0)] : outputs;
}
