// Convolution, pooling, resizing and boxes.
import type { Attributes, Value } from '../../../graph/dispatch/bind.js';
import { knownNumbers } from '../../../graph/dispatch/known.js';
import * as ops from '../../../lib/ops.js';
import { countUpTo, inDType, sizeAlong } from '../../../lib/scalars.js';
import { countTo } from '../../count-to.js';
import { asInt32, flat, joinShapes, known, lacks, type Rule, type Rules, scalarOf } from './rule.js';

interface Window {
  readonly strides: number[];
  readonly dilations: number[];
  readonly padding: 'VALID' | 'SAME';
  /** Top, bottom, left and right, if they are given as sizes. */
  readonly edges: number[] | undefined;
}

function windowOf({ strides = [1, 1], dilations = [1, 1], padding, explicitPadding }: Attributes): Window {
  const pair = (list: unknown): number[] => countTo(2).map((i) => [list as number[]].flat().at(-i) as number);
  const edges = padding === 'EXPLICIT' ? Array.from(explicitPadding as number[]) : undefined;
  return { strides: pair(strides), dilations: pair(dilations), padding: padding === 'SAME' ? 'SAME' : 'VALID', edges };
}

const nhwc = (pair: readonly number[]): number[] => [1, ...pair, 1];

const isStepped = (steps: readonly number[]): boolean => steps.some((step) => step > 1);

const padded = (x: Value, value: number, [top, bottom, left, right]: number[]): Value =>
  ops.pad(x, scalarOf(value, x.dtype), [
    [0, 0],
    [top, bottom],
    [left, right],
    [0, 0],
  ]);

/** The filter with zeros between its taps. */
function dilated(filter: Value, dilations: readonly number[]): Value {
  return dilations.reduce((taps: Value, rate, axis) => {
    if (rate === 1) return taps;
    const count = sizeAlong(taps, axis);
    const places = countUpTo(ops.add(ops.multiply(ops.subtract(count, 1), rate), 1));
    const withZero = ops.pad(
      taps,
      0,
      countTo(4).map((each) => [0, Number(each === axis)]),
    );
    return ops.gather(
      withZero,
      ops.where(ops.equal(ops.floorMod(places, rate), 0), ops.floorDiv(places, rate), count),
      axis,
    );
  }, filter);
}

const groupsOf = (channels: number | null | undefined, filter: Value): number =>
  (channels ?? 0) / (filter.shape?.[2] ?? 0) || 1;

/** It has no groups, refuses strides with dilations, and some of its backends ignore explicit padding. */
const conv2d: Rule = ([x, filter], attributes, { emit }) => {
  const { strides, dilations, padding, edges } = windowOf(attributes);
  const depthwise = Boolean(attributes.depthwise);
  const plain = { strides, dilations, padding, depthwise };
  if (edges) return ops.conv2d(padded(x, 0, edges), filter, plain);
  if (isStepped(strides) && isStepped(dilations))
    return ops.conv2d(x, dilated(filter, dilations), { ...plain, dilations: [1, 1] });
  const count = depthwise || !filter.shape?.[2] ? 1 : groupsOf(x.shape?.[3], filter);
  if (count > 1) {
    const filters = ops.split(filter, 3, undefined, { count });
    return ops.concat(
      ops.split(x, 3, undefined, { count }).map((part, i) => ops.conv2d(part, filters[i], plain)),
      3,
    );
  }
  const steps = { strides: nhwc(strides), dilations: nhwc(dilations), padding, data_format: 'NHWC' };
  return emit(depthwise ? 'DepthwiseConv2dNative' : 'Conv2D', [x, filter], steps);
};

/** It ignores dilations. */
const transposedConv2d: Rule = ([gradient, filter, given], attributes, { emit, results }) => {
  const { strides, dilations, padding, edges } = windowOf(attributes);
  if (attributes.depthwise || (filter.shape?.[2] && groupsOf(results[0].shape?.[3], filter) > 1)) lacks('with groups');
  const shape =
    given.shape?.[0] === 2 ? joinShapes(sizeAlong(gradient, 0), given, sizeAlong(filter, 2)) : asInt32(given);
  const taps = dilated(filter, dilations);
  if (!edges)
    return emit('Conv2DBackpropInput', [shape, taps, gradient], {
      strides: nhwc(strides),
      padding,
      data_format: 'NHWC',
    });
  const [top, bottom, left, right] = edges;
  const whole = ops.conv2dInputGradient(gradient, taps, ops.add(shape, [0, top + bottom, left + right, 0]), {
    strides,
    padding,
  });
  return ops.slice(whole, [0, top, left, 0], shape);
};

const pooling =
  (op: string): Rule =>
  ([x, window, steps], attributes, { emit }) => {
    const { padding, edges } = windowOf(attributes);
    const [ksize, strides] = [known(window, 'windows'), known(steps, 'strides')];
    if ([ksize, strides].some((sizes) => sizes[0] !== 1 || sizes[3] !== 1)) lacks('across channels');
    if (x.dtype !== 'float32' && op === 'AvgPool') lacks('of integers');
    if (edges && op === 'AvgPool') lacks('with explicit padding');
    return emit(op, [edges ? padded(x, -Infinity, edges) : x], { ksize, strides, padding, data_format: 'NHWC' });
  };

const gridOf = ({ alignCorners, halfPixelCenters }: Attributes) => ({
  align_corners: Boolean(alignCorners),
  half_pixel_centers: Boolean(halfPixelCenters),
});

/** It finds the nearest pixel in float64, and so may pick another, unless each is only repeated. */
const resizeNearest: Rule = ([x, size], attributes, { emit }) => {
  const { alignCorners, halfPixelCenters } = attributes;
  const isDoubling = knownNumbers(size)?.every((length, i) =>
    Number.isInteger(Math.log2(length / (x.shape?.[i + 1] ?? 0))),
  );
  if (isDoubling && !alignCorners && x.dtype === 'float32')
    return emit('ResizeNearestNeighbor', [x, size], gridOf(attributes));
  return [1, 2].reduce((image: Value, axis) => {
    const [from, to] = [sizeAlong(x, axis), ops.gather(asInt32(size), axis - 1, 0)];
    const span = (length: Value): Value => inDType(alignCorners ? ops.subtract(length, 1) : length, 'float32');
    const places = ops.multiply(
      ops.add(countUpTo(to, 'float32'), halfPixelCenters ? 0.5 : 0),
      ops.divide(span(from), ops.maximum(span(to), 1)),
    );
    const nearest = asInt32(ops.floor(ops.add(places, alignCorners ? 0.5 : 0)));
    return ops.gather(image, ops.minimum(nearest, ops.subtract(from, 1)), axis);
  }, x);
};

const nonMaxSuppression: Rule = ([boxes, scores, most, overlap, leastScore, sigma], attributes, { emit }) => {
  if (known(sigma, 'softness')[0] !== 0) lacks('that is soft');
  // It also drops a box whose overlap equals the threshold, and so every box when that is 0.
  const threshold = ops.minimum(ops.add(ops.multiply(overlap, 1 + 2 ** -23), 1e-30), 1);
  const [chosen] = emit('NonMaxSuppressionV3', [boxes, scores, most, threshold, leastScore], {}, [
    { dtype: 'int32', shape: [null] },
  ]);
  const count = ops.size(chosen);
  const complete = (x: Value): Value =>
    attributes.padded ? ops.concat([x, ops.zeros(flat(ops.subtract(asInt32(most), count)), { dtype: x.dtype })], 0) : x;
  return [complete(chosen), complete(ops.gather(scores, chosen, 0)), count];
};

export const imageRules = (): Rules => ({
  conv2d,
  'conv2d.inputGradient': transposedConv2d,
  maxPool: pooling('MaxPool'),
  avgPool: pooling('AvgPool'),
  resizeNearest,
  resize: ([x, size], attributes, { emit }) => {
    if (attributes.method !== 'bilinear') lacks(`by the method ${attributes.method ?? 'nearest'}`);
    return emit('ResizeBilinear', [inDType(x, 'float32'), size], gridOf(attributes));
  },
  cropAndResize: ([x, ...rest], { method = 'bilinear', extrapolationValue = 0 }, { emit }) =>
    emit('CropAndResize', [inDType(x, 'float32'), ...rest], {
      method: String(method),
      extrapolation_value: { float: Number(extrapolationValue) },
    }),
  nonMaxSuppression,
});
