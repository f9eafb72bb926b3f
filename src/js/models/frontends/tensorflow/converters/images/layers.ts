// Convolution, pooling and resizing, with the fused forms of TensorFlow.js.

import { bind, type Value } from '../../../../../graph/dispatch/bind.js';
import {
  biasAdd,
  localResponseNormalization,
  paddingAttributes,
  type Resampling,
  resizeImages,
  toChannelsFirst,
  toChannelsLast,
} from '../../../../../lib/layers.js';
import * as ops from '../../../../../lib/ops.js';
import type { OpName } from '../../../../../runtime/core/op-table.js';
import type { Attrs, Converter, Converters } from '../converter.js';
import { batchMatmul, matmul } from '../math/matmul.js';
import { fusedBatchNorm } from './batch-norm.js';

const CHANNELS_LAST_ORDER = [0, 2, 3, 1];

/** Brings a node's images and settings to NHWC, and its result back. */
class Layout {
  readonly channelsFirst: boolean;
  readonly #attrs: Attrs;

  constructor(attrs: Attrs) {
    const format = attrs.text('data_format');
    if (format !== 'NHWC' && format !== 'NCHW') attrs.fail(`the data format must be NHWC or NCHW, not ${format}`);
    this.channelsFirst = format === 'NCHW';
    this.#attrs = attrs;
  }

  enter(images: Value): Value {
    return this.channelsFirst ? toChannelsLast(images) : images;
  }

  leave(images: Value): Value {
    return this.channelsFirst ? toChannelsFirst(images) : images;
  }

  /** An input with an entry for each axis. */
  vector(sizes: Value): Value {
    return this.channelsFirst && sizes.shape?.[0] !== 2 ? ops.gather(sizes, CHANNELS_LAST_ORDER, 0) : sizes;
  }

  /** An attribute with `each` entries for each axis. */
  list(name: string, each = 1): number[] {
    const list = this.#attrs.ints(name);
    if (list.length !== 4 * each) this.#attrs.fail(`${name} must have ${4 * each} entries, not ${list.length}`);
    return this.channelsFirst
      ? CHANNELS_LAST_ORDER.flatMap((axis) => list.slice(axis * each, (axis + 1) * each))
      : list;
  }

  /** The entries for the height and width. The others must be `neutral`. */
  spatial(name: string, neutral: number, each = 1): number[] {
    const list = this.list(name, each);
    const spatial = list.splice(each, 2 * each);
    if (list.some((entry) => entry !== neutral)) {
      this.#attrs.fail(`${name} must be ${neutral} along the batch and the channels`);
    }
    return spatial;
  }

  padding(): ReturnType<typeof paddingAttributes> {
    const padding = this.#attrs.choice<'VALID' | 'SAME' | 'EXPLICIT'>('padding');
    if (padding === 'EXPLICIT') return paddingAttributes(this.spatial('explicit_paddings', 0, 2));
    if (this.#attrs.has('explicit_paddings') && this.#attrs.ints('explicit_paddings').length > 0) {
      this.#attrs.fail(`explicit_paddings must be empty when the padding is ${padding}`);
    }
    return { padding };
  }

  convolve(op: OpName, inputs: Value[], depthwise = false): Value {
    const steps = { strides: this.spatial('strides', 1), dilations: this.spatial('dilations', 1) };
    return bind(op, inputs, { ...steps, ...this.padding(), depthwise });
  }
}

const convolution =
  (depthwise: boolean) =>
  ([x, filter]: Value[], attrs: Attrs): Value => {
    const layout = new Layout(attrs);
    return layout.leave(layout.convolve('conv2d', [layout.enter(x), filter], depthwise));
  };

const inputGradient =
  (depthwise: boolean): Converter =>
  ([sizes, filter, gradient], attrs) => {
    const layout = new Layout(attrs);
    return layout.leave(
      layout.convolve('conv2d.inputGradient', [layout.enter(gradient), filter, layout.vector(sizes)], depthwise),
    );
  };

const filterGradient =
  (depthwise: boolean): Converter =>
  ([x, sizes, gradient], attrs) => {
    const layout = new Layout(attrs);
    return layout.convolve('conv2d.filterGradient', [layout.enter(x), layout.enter(gradient), sizes], depthwise);
  };

const pooling =
  (op: OpName): Converter =>
  ([x, window, strides], attrs) => {
    const layout = new Layout(attrs);
    const steps = window
      ? [layout.vector(window), layout.vector(strides)]
      : [layout.list('ksize'), layout.list('strides')];
    return layout.leave(bind(op, [layout.enter(x), ...steps], layout.padding()));
  };

const resizing =
  (method: Resampling['method']): Converter =>
  ([images, size], attrs) =>
    resizeImages(images, size, {
      method,
      alignCorners: attrs.bool('align_corners'),
      halfPixelCenters: attrs.bool('half_pixel_centers'),
    });

function addBias([x, bias]: Value[], attrs: Attrs): Value {
  const { channelsFirst } = new Layout(attrs);
  if (x.shape && x.shape.length < 2) attrs.fail('the input must have at least two axes', 'INVALID_SHAPE');
  if (bias.shape && bias.shape.length !== 1) attrs.fail('the bias must be a vector', 'INVALID_SHAPE');
  const [channels, biases] = [x.shape?.at(channelsFirst ? 1 : -1), bias.shape?.[0]];
  if (typeof channels === 'number' && typeof biases === 'number' && channels !== biases) {
    attrs.fail(`there are ${biases} biases for ${channels} channels`, 'INVALID_SHAPE');
  }
  return biasAdd(x, bias, channelsFirst);
}

const PLAIN_ACTIVATIONS = new Map(
  Object.entries({ Relu: ops.relu, Relu6: ops.relu6, Elu: ops.elu, Sigmoid: ops.sigmoid, Tanh: ops.tanh }),
);

/** An op followed by its `fused_ops`, which take the inputs after its own two. */
const fused =
  (first: (inputs: Value[], attrs: Attrs) => Value): Converter =>
  (inputs, attrs) => {
    const rest = inputs.slice(2);
    const next = (): Value => rest.shift() ?? attrs.fail('an input of a fused op is missing');
    const channelsFirst = attrs.has('data_format') && attrs.text('data_format') === 'NCHW';
    return attrs.texts('fused_ops').reduce(
      (x, step) => {
        if (step === 'NoOp') return x;
        if (step === 'BiasAdd') return biasAdd(x, next(), channelsFirst);
        if (step === 'Add') return ops.add(x, next());
        if (step === 'Prelu') return ops.leakyRelu(x, next());
        if (step === 'LeakyRelu') return ops.leakyRelu(x, attrs.float('leakyrelu_alpha'));
        return (
          PLAIN_ACTIVATIONS.get(step)?.(x) ?? attrs.fail(`the fused op ${step} is not supported`, 'UNSUPPORTED_OP')
        );
      },
      first(inputs, attrs),
    );
  };

export const layersConverters = (): Converters => ({
  Conv2D: convolution(false),
  DepthwiseConv2dNative: convolution(true),
  Conv2DBackpropInput: inputGradient(false),
  DepthwiseConv2dNativeBackpropInput: inputGradient(true),
  Conv2DBackpropFilter: filterGradient(false),
  DepthwiseConv2dNativeBackpropFilter: filterGradient(true),
  MaxPool: pooling('maxPool'),
  MaxPoolV2: pooling('maxPool'),
  AvgPool: pooling('avgPool'),
  BiasAdd: addBias,
  FusedBatchNorm: fusedBatchNorm,
  FusedBatchNormV2: fusedBatchNorm,
  FusedBatchNormV3: fusedBatchNorm,
  LRN: ([x], attrs) =>
    localResponseNormalization(x, {
      depthRadius: attrs.int('depth_radius'),
      bias: attrs.float('bias'),
      alpha: attrs.float('alpha'),
      beta: attrs.float('beta'),
    }),
  ResizeBilinear: resizing('bilinear'),
  ResizeNearestNeighbor: resizing('nearest'),
  ResizeBicubic: resizing('bicubic'),
  MatMul: matmul,
  BatchMatMul: batchMatmul,
  BatchMatMulV2: batchMatmul,
  BatchMatMulV3: batchMatmul,
  Prelu: ([x, slope]) => ops.leakyRelu(x, slope),
  _FusedConv2D: fused(convolution(false)),
  FusedDepthwiseConv2dNative: fused(convolution(true)),
  _FusedMatMul: fused(matmul),
});
