// The backward ops in a model that has a tape inside. Most are the gradient rule of their forward op's converter.

import type { Arg, Value } from '../../../../graph/dispatch/bind.js';
import type { GraphNode } from '../../../../graph/node.js';
import { conjugate, minus, negative, plus, square, times, where } from '../../../../lib/algebra.js';
import { alongSecondAxis } from '../../../../lib/layers.js';
import * as ops from '../../../../lib/ops.js';
import { countUpTo, inDType, sizeAlong } from '../../../../lib/scalars.js';
import type { DType } from '../../../../runtime/data-type.js';
import { backpropagate } from '../../../../training/backpropagate.js';
import { stepsOfGraph } from '../../../../training/steps.js';
import type { Attrs, Converter, Converters } from '../converters/converter.js';
import { converterOf } from '../rules/index.js';
import { dilationOf, pooling3d } from './windows.js';

type Forward = (inputs: Value[]) => Value | Value[];

/** Sends the gradient of a function's first result back to each of its inputs. What no run needs is never computed. */
function pullBack(forward: Forward, inputs: Value[], gradient: Value): Value[] {
  const copies = inputs.map((input) => ops.identity(input) as GraphNode);
  const [result] = [forward(copies)].flat();
  const seeds = [inDType(gradient, result.dtype)];
  return backpropagate({
    caller: '',
    targets: [result],
    seeds,
    sources: copies,
    fillsZeros: true,
    stepOf: stepsOfGraph(),
  }) as Value[];
}

/** The gradient of the first input of the op `name`, which reads the backward op's attributes. */
function through(name: string | Converter, attrs: Attrs, gradient: Value, x: Value, ...others: Value[]): Value {
  const convert = typeof name === 'string' ? (converterOf(name) as Converter) : name;
  return pullBack((inputs) => convert([...inputs, ...others], attrs), [x], gradient)[0];
}

/** A linear op's gradient needs only its input's shape. */
const anyOfShape = (shape: Arg, like: Value): Value => ops.zeros(shape, { dtype: like.type });
const imageSize = (images: Value): Value => ops.slice(ops.shape(images), [1], [2]);

const SELU_SCALE = 1.0507009873554805;
const SELU_FLOOR = -1.7580993408473768;

/** These take the forward op's result and then the gradient. */
function fromResults(): Converters {
  const slopes: Record<string, (y: Value) => Value> = {
    SigmoidGrad: (y) => times(y, minus(1, y)),
    TanhGrad: (y) => minus(1, square(y)),
    SqrtGrad: (y) => ops.divide(0.5, y),
    RsqrtGrad: (y) => times(times(y, square(y)), -0.5),
    ReciprocalGrad: (y) => negative(square(y)),
    InvGrad: (y) => negative(square(y)),
  };
  return Object.fromEntries(
    Object.entries(slopes).map(([op, slope]) => [op, ([y, g]: Value[]) => times(g, slope(conjugate(y)))]),
  );
}

const channelAxes = (x: Value, attrs: Attrs): Value => {
  const channel = attrs.text('data_format').startsWith('NC') ? 1 : minus(ops.rank(x), 1);
  const axes = countUpTo(minus(ops.rank(x), 1));
  return where(ops.less(axes, channel), axes, plus(axes, 1));
};

/** The mean and variance are the batch's own in training, where the gradient passes through them too. */
const batchNormGradient: Converter = ([gradient, input, scale, mean, variance], attrs) => {
  const [g, x] = [gradient, input].map((each) => inDType(each, scale.dtype));
  const axes = channelAxes(x, attrs);
  const spread = (vector: Value): Value =>
    attrs.text('data_format').startsWith('NC') ? alongSecondAxis(vector, x) : vector;
  const factor = ops.rsqrt(plus(variance, attrs.float('epsilon')));
  const normalized = times(minus(x, spread(mean)), spread(factor));
  const along = times(g, normalized);
  const average = (terms: Value): Value => ops.reduceMean(terms, axes, { keepDims: true });
  const centered = attrs.bool('is_training') ? minus(minus(g, average(g)), times(normalized, average(along))) : g;
  const nothing = ops.zeros([0], { dtype: scale.type });
  return [
    inDType(times(centered, spread(times(scale, factor))), input.dtype),
    ops.reduceSum(along, axes),
    ops.reduceSum(g, axes),
    nothing,
    nothing,
  ];
};

const maxPoolGradient: Converter = ([x, , g, ...window], attrs) => through('MaxPool', attrs, g, x, ...window);
const maxPoolCurvature: Converter = ([x, y, g, ...window], attrs) =>
  pullBack(([back]) => maxPoolGradient([x, y, back, ...window], attrs), [y], g);

const resizeGradient =
  (name: string): Converter =>
  ([g, images], attrs) =>
    through(name, attrs, g, images, imageSize(g));

const fakeQuantGradient =
  (name: string): Converter =>
  ([g, ...inputs], attrs) =>
    pullBack((copies) => (converterOf(name) as Converter)(copies, attrs), inputs, g);

const dilationGradient =
  (position: number): Converter =>
  ([x, filter, g], attrs) =>
    pullBack(([images, taps]) => ops.dilation2d(images, taps, dilationOf(attrs)), [x, filter], g)[position];

const poolingGradients = (): Converters => ({
  MaxPoolGrad: maxPoolGradient,
  MaxPoolGradV2: maxPoolGradient,
  MaxPoolGradGrad: maxPoolCurvature,
  MaxPoolGradGradV2: maxPoolCurvature,
  MaxPool3DGrad: ([x, , g], attrs) => through(pooling3d('max'), attrs, g, x),
  AvgPoolGrad: ([shape, g], attrs) => through('AvgPool', attrs, g, anyOfShape(shape, g)),
  AvgPool3DGrad: ([shape, g], attrs) => through(pooling3d('avg'), attrs, g, anyOfShape(shape, g)),
  MaxPoolGradWithArgmax: ([x, g, positions], attrs) => {
    const size = attrs.bool('include_batch_in_index') ? 0 : ops.reduceProd(ops.slice(ops.shape(x), [1], [3]));
    const starts = ops.reshape(times(countUpTo(sizeAlong(x, 0)), size), [-1, 1, 1, 1]);
    return ops.reshape(ops.unsortedSegmentSum(g, plus(inDType(positions, 'int32'), starts), ops.size(x)), ops.shape(x));
  },
  Dilation2DBackpropInput: dilationGradient(0),
  Dilation2DBackpropFilter: dilationGradient(1),
});

const ANY_SHAPE = -1;

/** A branch hands what its gradient needs over as an optional value, which here is a list of one item or of none. */
function optionalValues(): Converters {
  const none = (dtype: DType): Value => ops.listReserve(ANY_SHAPE, 0, undefined, { dtype });
  const only = <T>(components: T[], attrs: Attrs): T =>
    components.length === 1 ? components[0] : attrs.fail('with several components', 'UNSUPPORTED_OP');
  return {
    OptionalNone: () => none('float32'),
    OptionalFromValue: (values, attrs) => ops.listPush(none(only(values, attrs).dtype), values[0]),
    OptionalHasValue: ([optional]) => ops.greater(ops.listLength(optional), 0),
    OptionalGetValue: ([optional], attrs) => {
      const shape = only(attrs.shapes('output_shapes'), attrs)?.map((size) => size ?? ANY_SHAPE);
      return ops.listGet(optional, 0, shape ? Int32Array.from(shape) : ANY_SHAPE, {
        dtype: only(attrs.dtypes('output_types'), attrs),
      });
    },
  };
}

export const converters = (): Converters => ({
  ...fromResults(),
  ...poolingGradients(),
  ...optionalValues(),
  TensorListElementShape: ([list], attrs) => inDType(ops.listElementShape(list), attrs.dtype('shape_type')),
  ReluGrad: ([g, x]) => where(ops.greater(x, 0), g, 0),
  Relu6Grad: ([g, x]) => where(ops.logicalAnd(ops.greater(x, 0), ops.less(x, 6)), g, 0),
  LeakyReluGrad: ([g, x], attrs) => where(ops.greater(x, 0), g, times(g, attrs.float('alpha'))),
  EluGrad: ([g, y]) => where(ops.less(y, 0), times(g, plus(y, 1)), g),
  SeluGrad: ([g, y]) => times(g, where(ops.less(y, 0), minus(y, SELU_FLOOR), SELU_SCALE)),
  SoftplusGrad: ([g, x]) => times(g, ops.sigmoid(x)),
  SoftsignGrad: ([g, x]) => ops.divide(g, square(plus(ops.abs(x), 1))),
  BiasAddGrad: ([g], attrs) => ops.reduceSum(g, channelAxes(g, attrs)),
  FusedBatchNormGrad: batchNormGradient,
  FusedBatchNormGradV2: batchNormGradient,
  FusedBatchNormGradV3: batchNormGradient,
  LRNGrad: ([g, x], attrs) => through('LRN', attrs, g, x),
  ResizeBilinearGrad: resizeGradient('ResizeBilinear'),
  ResizeBicubicGrad: resizeGradient('ResizeBicubic'),
  ResizeNearestNeighborGrad: ([g, size], attrs) => {
    const shape = ops.concat([[sizeAlong(g, 0)], size, [sizeAlong(g, 3)]], 0);
    return through('ResizeNearestNeighbor', attrs, g, anyOfShape(shape, g), imageSize(g));
  },
  CropAndResizeGradImage: ([g, boxes, owners, shape], attrs) => {
    const crop: Forward = ([images]) =>
      ops.cropAndResize(images, boxes, owners, imageSize(g), { method: attrs.choice('method') });
    return pullBack(crop, [ops.zeros(shape, { dtype: attrs.dtype('T') })], g);
  },
  CropAndResizeGradBoxes: ([g, images, boxes, owners]) =>
    pullBack(([corners]) => ops.cropAndResize(images, corners, owners, imageSize(g)), [boxes], g),
  StridedSliceGrad: ([shape, begin, end, strides, g], attrs) =>
    through('StridedSlice', attrs, g, anyOfShape(shape, g), begin, end, strides),
  MirrorPadGrad: ([g, paddings], attrs) => {
    const shape = minus(ops.shape(g), inDType(ops.reduceSum(paddings, 1), 'int32'));
    return through('MirrorPad', attrs, g, anyOfShape(shape, g), paddings);
  },
  ConcatOffset: ([axis, ...shapes]) => {
    const rank = ops.size(shapes[0]);
    const offsets = where(
      ops.equal(countUpTo(rank), ops.floorMod(axis, rank)),
      ops.cumsum(ops.stack(shapes), 0, { exclusive: true }),
      0,
    );
    return ops.unstack(offsets, { count: shapes.length });
  },
  FakeQuantWithMinMaxArgsGradient: fakeQuantGradient('FakeQuantWithMinMaxArgs'),
  FakeQuantWithMinMaxVarsGradient: fakeQuantGradient('FakeQuantWithMinMaxVars'),
  FakeQuantWithMinMaxVarsPerChannelGradient: fakeQuantGradient('FakeQuantWithMinMaxVarsPerChannel'),
});
