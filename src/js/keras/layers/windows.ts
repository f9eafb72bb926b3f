// Convolution and pooling over one, two or three axes, with the channels last.
import type { Value } from '../../graph/dispatch/bind.js';
import { paddingAttributes } from '../../lib/layers.js';
import * as ops from '../../lib/ops.js';
import { conv3d, conv3dTranspose, pool3d } from '../../lib/volumes.js';
import * as field from '../base/fields.js';
import { type Size, sizeOf } from '../base/shapes.js';

export interface Geometry {
  readonly strides: readonly number[];
  readonly dilationRate?: readonly number[];
  readonly padding: 'valid' | 'same' | 'causal';
}

const attributesOf = ({ strides, dilationRate, padding }: Geometry) =>
  ({ strides, dilations: dilationRate, padding: padding === 'same' ? 'SAME' : 'VALID' }) as const;

/** A sequence is an image of one row. */
const asRow = (geometry: Geometry): Geometry => ({
  ...geometry,
  strides: [1, ...geometry.strides],
  dilationRate: [1, geometry.dilationRate?.[0] ?? 1],
});

const onRow = (x: Value, run: (image: Value) => Value): Value => ops.squeeze(run(ops.expandDims(x, 1)), { axes: [1] });

const spanOf = (kernel: Value, { dilationRate }: Geometry, axis: number): number =>
  ((kernel.shape?.[axis] as number) - 1) * (dilationRate?.[axis] ?? 1) + 1;

/** The kernel is [...window, inputs, outputs], or for a depthwise one [...window, inputs, multiplier]. */
export function convolve(x: Value, kernel: Value, geometry: Geometry, depthwise = false): Value {
  const rank = geometry.strides.length;
  if (rank === 3) return conv3d(x, kernel, attributesOf(geometry));
  if (rank === 2) return ops.conv2d(x, kernel, { ...attributesOf(geometry), depthwise });
  const padding = geometry.padding === 'causal' && paddingAttributes([0, 0, spanOf(kernel, geometry, 0) - 1, 0]);
  return onRow(x, (row) =>
    ops.conv2d(row, ops.expandDims(kernel, 0), { ...attributesOf(asRow(geometry)), ...padding, depthwise }),
  );
}

/** The kernel is [...window, outputs, inputs]. */
export function convolveTransposed(
  x: Value,
  kernel: Value,
  geometry: Geometry,
  outputPadding: readonly number[] | null,
): Value {
  const { strides, padding } = geometry;
  const grown = strides.map((stride, axis): Size => {
    const [span, extra, size] = [spanOf(kernel, geometry, axis), outputPadding?.[axis], sizeOf(x, axis + 1)];
    const last =
      extra === undefined
        ? Math.max(stride, padding === 'same' ? 0 : span)
        : extra + (padding === 'same' ? span % 2 : span);
    return typeof size === 'number' ? (size - 1) * stride + last : ops.add(ops.multiply(size, stride), last - stride);
  });
  const shape = [sizeOf(x, 0), ...grown, sizeOf(kernel, -2)];
  if (strides.length === 3) return conv3dTranspose(x, kernel, shape, attributesOf(geometry));
  if (strides.length === 2) return ops.conv2dInputGradient(x, kernel, shape, attributesOf(geometry));
  const rowShape = [shape[0], 1, ...shape.slice(1)];
  return onRow(x, (row) =>
    ops.conv2dInputGradient(row, ops.expandDims(kernel, 0), rowShape, attributesOf(asRow(geometry))),
  );
}

export function pool(kind: 'max' | 'avg', x: Value, window: readonly number[], geometry: Geometry): Value {
  if (window.length === 3) return pool3d(kind, x, window, attributesOf(geometry));
  if (window.length === 1) return onRow(x, (row) => pool(kind, row, [1, ...window], asRow(geometry)));
  const { strides, padding } = attributesOf(geometry);
  return (kind === 'max' ? ops.maxPool : ops.avgPool)(x, [1, ...window, 1], [1, ...strides, 1], { padding });
}

/** The options that say how a kernel moves over `rank` axes. */
export const windowFields = (rank: number) => ({
  kernelSize: field.list(field.count(), rank),
  /** 1 by default. */
  strides: field.list(field.count(1), rank),
  /** `'same'` keeps the size, over the stride. `'causal'` pads a sequence before its start. */
  padding: rank === 1 ? field.choice('valid', 'same', 'causal') : field.choice<Geometry['padding']>('valid', 'same'),
  /** `'channels_last'` by default. */
  dataFormat: field.dataFormat(),
  /** How far apart the taps of the kernel are: 1 by default. */
  dilationRate: field.list(field.count(1), rank),
});

/** One size for every axis of a window, or one for each. */
export type WindowSize = number | readonly number[];
