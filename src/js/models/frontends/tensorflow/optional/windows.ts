// Patches of images, morphology, pooling with indices, and the layers of volumes.
import type { Value } from '../../../../graph/dispatch/bind.js';
import { maxPoolWithArgMax } from '../../../../lib/morphology.js';
import * as ops from '../../../../lib/ops.js';
import {
  CHANNELS_LAST_3D,
  conv3d,
  conv3dFilterGradient,
  conv3dTranspose,
  onVolumes,
  pool3d,
  type VolumeGeometry,
  volumesLast,
} from '../../../../lib/volumes.js';
import { extractPatches, type NamedPadding } from '../../../../lib/windows.js';
import type { Attrs, Converter, Converters } from '../converters/converter.js';

/** The oldest ops on volumes have no such attribute. */
function isChannelsFirst(attrs: Attrs): boolean {
  const format = attrs.has('data_format') ? attrs.text('data_format') : 'NDHWC';
  return (
    format === 'NCDHW' || (format !== 'NDHWC' && attrs.fail(`the data format must be NDHWC or NCDHW, not ${format}`))
  );
}

/** The entries of an attribute for the spatial axes. */
export function spatial(attrs: Attrs, name: string, rank: number): number[] {
  const given = attrs.ints(name);
  const list = rank === 5 && isChannelsFirst(attrs) ? CHANNELS_LAST_3D.map((axis) => given[axis]) : given;
  const isRight = given.length === rank && list[0] === 1 && list[rank - 1] === 1 && list.every((entry) => entry > 0);
  return isRight
    ? list.slice(1, -1)
    : attrs.fail(`${name} must be ${rank} positive numbers, with 1 for the batch and the channels`);
}

export function paddingOf(attrs: Attrs): NamedPadding {
  const padding = attrs.text('padding');
  return padding === 'SAME' || padding === 'VALID' ? padding : attrs.fail('the padding must be SAME or VALID');
}

export const dilationOf = (attrs: Attrs) => ({
  strides: spatial(attrs, 'strides', 4),
  dilations: spatial(attrs, 'rates', 4),
  padding: paddingOf(attrs),
});

const geometryOf = (attrs: Attrs): VolumeGeometry => ({
  strides: spatial(attrs, 'strides', 5),
  dilations: spatial(attrs, 'dilations', 5),
  padding: paddingOf(attrs),
});

const patches: Converter = ([images], attrs) => {
  const [sizes, strides, rates] = ['ksizes', 'strides', 'rates'].map((name) => spatial(attrs, name, 4));
  return extractPatches(
    images,
    sizes.map((size, i) => ({ size, stride: strides[i], rate: rates[i], padding: paddingOf(attrs) })),
  );
};

export const pooling3d =
  (kind: 'max' | 'avg') =>
  ([x]: Value[], attrs: Attrs): Value =>
    onVolumes(x, isChannelsFirst(attrs), (volumes) =>
      pool3d(kind, volumes, spatial(attrs, 'ksize', 5), {
        strides: spatial(attrs, 'strides', 5),
        padding: paddingOf(attrs),
      }),
    );

const transposed: Converter = ([sizes, filter, x], attrs) => {
  const shape = isChannelsFirst(attrs) ? ops.gather(sizes, CHANNELS_LAST_3D, 0) : sizes;
  return onVolumes(x, isChannelsFirst(attrs), (volumes) => conv3dTranspose(volumes, filter, shape, geometryOf(attrs)));
};

const filterGradient: Converter = ([input, sizes, output], attrs) => {
  const [x, gradient] = isChannelsFirst(attrs) ? [input, output].map(volumesLast) : [input, output];
  return conv3dFilterGradient(x, gradient, sizes, geometryOf(attrs));
};

export const converters = (): Converters => ({
  ExtractImagePatches: patches,
  Conv3D: ([x, filter], attrs) =>
    onVolumes(x, isChannelsFirst(attrs), (volumes) => conv3d(volumes, filter, geometryOf(attrs))),
  Conv3DBackpropInputV2: transposed,
  Conv3DBackpropFilterV2: filterGradient,
  MaxPool3D: pooling3d('max'),
  AvgPool3D: pooling3d('avg'),
  Dilation2D: ([x, filter], attrs) => ops.dilation2d(x, filter, dilationOf(attrs)),
  MaxPoolWithArgmax: ([x], attrs) =>
    maxPoolWithArgMax(x, spatial(attrs, 'ksize', 4), {
      strides: spatial(attrs, 'strides', 4),
      padding: paddingOf(attrs),
      includesBatch: attrs.bool('include_batch_in_index'),
      dtype: attrs.dtype('Targmax'),
    }),
});
