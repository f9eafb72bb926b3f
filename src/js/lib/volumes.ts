// The layers of volumes, which are NDHWC. Each unfolds the depth, and then works on images.
import type { Arg, Value } from '../graph/dispatch/bind.js';
import * as ops from './ops.js';
import { inDType, sizeAlong } from './scalars.js';
import { joinAxes, type NamedPadding, placeWindows, unfold, type Window } from './windows.js';

/** Each list has an entry for the depth, the height and the width. */
export interface VolumeGeometry {
  readonly strides: readonly number[];
  readonly dilations?: readonly number[];
  readonly padding: NamedPadding;
}

const depthWindow = (size: Value, { strides, dilations, padding }: VolumeGeometry): Window => ({
  size,
  stride: strides[0],
  rate: dilations?.[0] ?? 1,
  padding,
});

const planar = ({ strides, dilations, padding }: VolumeGeometry) => ({
  strides: strides.slice(1),
  dilations: dilations?.slice(1),
  padding,
});

const sizesOf = (x: Value, ...axes: number[]): Value[] => axes.map((axis) => sizeAlong(x, axis));
const entriesOf = (shape: Arg): Value[] => ops.unstack(inDType(ops.identity(shape), 'int32'), { count: 5 });

/** Each window's planes become the channels of one image, and the filter's planes likewise. */
const asImages = (unfolded: Value): Value => joinAxes(ops.transpose(unfolded, [0, 1, 3, 4, 5, 2]), [2, 1, 1, 2]);
const asPlanarFilter = (filter: Value): Value => joinAxes(ops.transpose(filter, [1, 2, 3, 0, 4]), [1, 1, 2, 1]);
const planesOf = (volumes: Value): Value => joinAxes(volumes, [2, 1, 1, 1]);

/** Gives the first axis of `images` back the batch and depth that `volumes` has. */
function restoreDepth(images: Value, volumes: Value): Value {
  return ops.reshape(images, [...sizesOf(volumes, 0, 1), ...sizesOf(images, 1, 2, 3)]);
}

/** The filter is [depth, height, width, inputs, outputs]. */
export function conv3d(x: Value, filter: Value, geometry: VolumeGeometry): Value {
  const unfolded = unfold(x, 1, 5, depthWindow(sizeAlong(filter, 0), geometry));
  return restoreDepth(ops.conv2d(asImages(unfolded), asPlanarFilter(filter), planar(geometry)), unfolded);
}

/** The transpose of {@link conv3d}, and so its input's gradient. The filter is [depth, height, width, outputs, inputs]. */
export function conv3dTranspose(x: Value, filter: Value, outputShape: Arg, geometry: VolumeGeometry): Value {
  const [batch, depth, height, width, channels] = entriesOf(outputShape);
  const taps = sizeAlong(filter, 0);
  const { count, before, places } = placeWindows(depth, depthWindow(taps, geometry));
  const imageShape = [ops.multiply(batch, count), height, width, ops.multiply(channels, taps)];
  const images = ops.conv2dInputGradient(planesOf(x), asPlanarFilter(filter), imageShape, planar(geometry));
  const planes = ops.transpose(ops.reshape(images, [batch, count, height, width, channels, taps]), [1, 5, 0, 2, 3, 4]);
  // A negative segment is dropped, as what falls on the padding must be.
  const targets = ops.subtract(places, before);
  const sums = ops.unsortedSegmentSum(planes, ops.where(ops.less(targets, depth), targets, -1), depth);
  return ops.reshape(ops.transpose(sums, [1, 0, 2, 3, 4]), [batch, depth, height, width, channels]);
}

export function conv3dFilterGradient(x: Value, gradient: Value, filterShape: Arg, geometry: VolumeGeometry): Value {
  const [taps, height, width, inputs, outputs] = entriesOf(filterShape);
  const images = asImages(unfold(x, 1, 5, depthWindow(taps, geometry)));
  const planarShape = [height, width, ops.multiply(inputs, taps), outputs];
  const planes = ops.conv2dFilterGradient(images, planesOf(gradient), planarShape, planar(geometry));
  return ops.transpose(ops.reshape(planes, [height, width, inputs, taps, outputs]), [3, 0, 1, 2, 4]);
}

/** Both kinds of pooling can be done one axis at a time. */
export function pool3d(kind: 'max' | 'avg', x: Value, window: readonly number[], geometry: VolumeGeometry): Value {
  const pool = kind === 'max' ? ops.maxPool : ops.avgPool;
  const { strides, padding } = geometry;
  const planes = restoreDepth(
    pool(planesOf(x), [1, ...window.slice(1), 1], [1, ...strides.slice(1), 1], { padding }),
    x,
  );
  const pooled = pool(joinAxes(planes, [1, 1, 2, 1]), [1, window[0], 1, 1], [1, strides[0], 1, 1], { padding });
  return ops.reshape(pooled, [...sizesOf(pooled, 0, 1), ...sizesOf(planes, 2, 3, 4)]);
}

/** Runs a function of NDHWC volumes on volumes of either layout. */
export function onVolumes(x: Value, channelsFirst: boolean, run: (volumes: Value) => Value): Value {
  return channelsFirst ? ops.transpose(run(volumesLast(x)), [0, 4, 1, 2, 3]) : run(x);
}

export const CHANNELS_LAST_3D = [0, 2, 3, 4, 1];
export const volumesLast = (x: Value): Value => ops.transpose(x, CHANNELS_LAST_3D);
