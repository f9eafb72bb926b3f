// Patches of images, and the layers of volumes, which unfold their depth and then work on images.

import { bind, type Value } from '../../../../../graph/dispatch/bind.js';
import * as ops from '../../../../../lib/ops.js';
import { countUpTo, sizeAlong } from '../../../../../lib/scalars.js';
import type { OpName } from '../../../../../runtime/core/op-table.js';
import type { Attrs, Converter, Converters } from '../converter.js';

interface Window {
  readonly size: Value | number;
  readonly stride: number;
  readonly rate: number;
  readonly padding: string;
}

/** Replaces an axis with two: the windows along it, and the places in each. Padding reads as zero. */
function unfold(x: Value, axis: number, rank: number, { size, stride, rate, padding }: Window): Value {
  const length = sizeAlong(x, axis);
  const span = ops.add(ops.multiply(ops.subtract(size, 1), rate), 1);
  const starts = padding === 'SAME' ? length : ops.add(ops.subtract(length, span), 1);
  const count = ops.floorDiv(ops.add(starts, stride - 1), stride);
  const needed = ops.add(ops.multiply(ops.subtract(count, 1), stride), span);
  const extra = ops.maximum(ops.subtract(needed, length), 0);
  const before = ops.floorDiv(extra, 2);
  const none = Int32Array.of(0, 0);
  const paddings = Array.from({ length: rank }, (_, i) => (i === axis ? [before, ops.subtract(extra, before)] : none));
  const padded = ops.pad(x, ops.cast(0, { dtype: x.type }), paddings);
  const firsts = ops.expandDims(ops.multiply(countUpTo(count), stride), 1);
  return ops.gather(padded, ops.add(firsts, ops.multiply(countUpTo(size), rate)), axis);
}

/** Joins runs of neighbouring axes, of the given lengths. */
function joinAxes(x: Value, runs: readonly number[]): Value {
  let axis = 0;
  const sizes = runs.map((length) =>
    Array.from({ length }, () => sizeAlong(x, axis++)).reduce((product, size) => ops.multiply(product, size)),
  );
  return ops.reshape(x, sizes);
}

/** Gives the first axis of `images` back the batch and depth that `volumes` has. */
function restoreDepth(images: Value, volumes: Value): Value {
  return ops.reshape(images, [
    sizeAlong(volumes, 0),
    sizeAlong(volumes, 1),
    ...[1, 2, 3].map((axis) => sizeAlong(images, axis)),
  ]);
}

/** The entries of an attribute for the spatial axes. */
function spatial(attrs: Attrs, name: string, rank: number): number[] {
  const list = attrs.ints(name);
  if (rank === 5 && attrs.text('data_format') !== 'NDHWC') attrs.fail('with channels first', 'UNSUPPORTED_OP');
  const isRight = list.length === rank && list[0] === 1 && list[rank - 1] === 1 && list.every((entry) => entry > 0);
  return isRight
    ? list.slice(1, -1)
    : attrs.fail(`${name} must be ${rank} positive numbers, the first and last of them 1`);
}

function paddingOf(attrs: Attrs): 'SAME' | 'VALID' {
  const padding = attrs.text('padding');
  return padding === 'SAME' || padding === 'VALID' ? padding : attrs.fail('the padding must be SAME or VALID');
}

const patches: Converter = ([images], attrs) => {
  const [sizes, strides, rates] = ['ksizes', 'strides', 'rates'].map((name) => spatial(attrs, name, 4));
  const along = (i: number): Window => ({
    size: sizes[i],
    stride: strides[i],
    rate: rates[i],
    padding: paddingOf(attrs),
  });
  const unfolded = unfold(unfold(images, 2, 4, along(1)), 1, 5, along(0));
  return joinAxes(ops.transpose(unfolded, [0, 1, 3, 2, 4, 5]), [1, 1, 1, 3]);
};

/** Each window's planes become channels of one image. */
const convolution: Converter = ([x, filter], attrs) => {
  const [[stride, ...strides], [rate, ...dilations]] = ['strides', 'dilations'].map((name) => spatial(attrs, name, 5));
  const padding = paddingOf(attrs);
  const unfolded = unfold(x, 1, 5, { size: sizeAlong(filter, 0), stride, rate, padding });
  const images = joinAxes(ops.transpose(unfolded, [0, 1, 3, 4, 5, 2]), [2, 1, 1, 2]);
  const planes = joinAxes(ops.transpose(filter, [1, 2, 3, 0, 4]), [1, 1, 2, 1]);
  return restoreDepth(ops.conv2d(images, planes, { strides, dilations, padding }), unfolded);
};

/** Both kinds of pooling can be done one axis at a time. */
const pooling =
  (op: OpName): Converter =>
  ([x], attrs) => {
    const [[depth, ...window], [stride, ...strides]] = ['ksize', 'strides'].map((name) => spatial(attrs, name, 5));
    const options = { padding: paddingOf(attrs) };
    const planes = restoreDepth(
      bind(op, [joinAxes(x, [2, 1, 1, 1]), [1, ...window, 1], [1, ...strides, 1]], options),
      x,
    );
    const pooled = bind(op, [joinAxes(planes, [1, 1, 2, 1]), [1, depth, 1, 1], [1, stride, 1, 1]], options);
    return ops.reshape(
      pooled,
      [0, 1, 2, 3, 4].map((axis) => sizeAlong(axis === 1 ? pooled : planes, axis)),
    );
  };

export const windowsConverters = (): Converters => ({
  ExtractImagePatches: patches,
  Conv3D: convolution,
  MaxPool3D: pooling('maxPool'),
  AvgPool3D: pooling('avgPool'),
});
