// The layers of volumes. A size is one number for all three axes, one for each of them, or one for each of the five.
import type { Alike, Integers, NameOption, Operand } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import * as volumes from '../../lib/volumes.js';
import type { NamedPadding } from '../../lib/windows.js';
import { compose } from '../calling/invoke.js';
import { choice, floatOperand, indexOperand, integers, operandsAlike, reject } from '../calling/operands.js';
import { namedPadding, type WindowSizes } from './windows.js';

/** Options of a function of batches of volumes. */
export interface VolumeOptions extends NameOption {
  /** The order of the axes, `'NDHWC'` by default. */
  dataFormat?: 'NDHWC' | 'NCDHW' | null;
  /** For a convolution, how far apart the taps of the filter are, 1 by default. */
  dilations?: WindowSizes | null;
}

const isChannelsFirst = ({ dataFormat = 'NDHWC' }: VolumeOptions): boolean =>
  choice('dataFormat', dataFormat, ['NDHWC', 'NCDHW']) === 'NCDHW';

function threeSizes(name: string, value: unknown, options: VolumeOptions): number[] {
  const sizes = integers(name, value, 1);
  if (sizes.length === 1 || sizes.length === 3) return sizes.length === 1 ? Array(3).fill(sizes[0]) : sizes;
  const spatial = sizes.splice(isChannelsFirst(options) ? 2 : 1, 3);
  return String(sizes) === '1,1'
    ? spatial
    : reject(name, '1 or 3 numbers, or 5 with 1 for the batch and the channels', value);
}

const geometryOf = (strides: unknown, padding: unknown, options: VolumeOptions): volumes.VolumeGeometry => ({
  strides: threeSizes('strides', strides, options),
  dilations: threeSizes('dilations', options.dilations ?? 1, options),
  padding: namedPadding(padding),
});

/** Slides filters of shape `[depth, height, width, inChannels, outChannels]` over volumes. */
export const conv3d: <X extends Operand, F extends Operand>(
  input: X,
  filters: F,
  strides: WindowSizes,
  padding: NamedPadding,
  options?: VolumeOptions,
) => Alike<X | F> = (...args) =>
  compose(
    'nn.conv3d',
    'input filters strides padding; dataFormat dilations',
    args,
    (input: unknown, filters: unknown, strides: unknown, padding: unknown, options: VolumeOptions) => {
      const [x, weights] = operandsAlike([input, filters], 'float32');
      return volumes.onVolumes(x, isChannelsFirst(options), (inOrder) =>
        volumes.conv3d(inOrder, weights, geometryOf(strides, padding, options)),
      );
    },
  );

/** The transpose of `conv3d`, which scales volumes up. The filters are `[depth, height, width, outChannels, inChannels]`. */
export const conv3dTranspose: <X extends Operand, F extends Operand>(
  input: X,
  filters: F,
  outputShape: Integers,
  strides: WindowSizes,
  padding?: NamedPadding | (VolumeOptions & { padding?: NamedPadding }),
) => Alike<X | F> = (...args) =>
  compose(
    'nn.conv3dTranspose',
    'input filters outputShape strides; padding dataFormat dilations',
    args,
    (
      input: unknown,
      filters: unknown,
      outputShape: unknown,
      strides: unknown,
      options: VolumeOptions & { padding?: NamedPadding },
    ) => {
      const [x, weights] = operandsAlike([input, filters], 'float32');
      const [given, isFirst] = [indexOperand(outputShape), isChannelsFirst(options)];
      const shape = isFirst ? ops.gather(given, volumes.CHANNELS_LAST_3D, 0) : given;
      return volumes.onVolumes(x, isFirst, (inOrder) =>
        volumes.conv3dTranspose(inOrder, weights, shape, geometryOf(strides, options.padding ?? 'SAME', options)),
      );
    },
  );

/** Combines the voxels in each window of `ksize`. Padding takes no part. */
export type Pool3dOp = <X extends Operand>(
  input: X,
  ksize: WindowSizes,
  strides: WindowSizes,
  padding: NamedPadding,
  options?: Omit<VolumeOptions, 'dilations'>,
) => Alike<X>;

function pool<Results>(kind: 'max' | 'avg', args: readonly unknown[]): Results {
  return compose(
    `nn.${kind}Pool3d`,
    'input ksize strides padding; dataFormat',
    args,
    (input: unknown, ksize: unknown, strides: unknown, padding: unknown, options: VolumeOptions) =>
      volumes.onVolumes(floatOperand(input), isChannelsFirst(options), (x) =>
        volumes.pool3d(kind, x, threeSizes('ksize', ksize, options), geometryOf(strides, padding, options)),
      ),
  );
}

/** The greatest of each window. */
export const maxPool3d: Pool3dOp = (...args) => pool('max', args);
/** The mean of each window. */
export const avgPool3d: Pool3dOp = (...args) => pool('avg', args);
