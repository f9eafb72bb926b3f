// Layers that combine or rearrange neighbouring pixels or channels, with no weights.

import { bind } from '../../graph/dispatch/bind.js';
import { settingInput } from '../../graph/dispatch/integers.js';
import type { Alike, NameOption, Operand } from '../../graph/operand-types.js';
import { localResponseNormalization as normalize } from '../../lib/layers.js';
import type { OpName } from '../../runtime/core/op-table.js';
import { compose } from '../calling/invoke.js';
import { floatOperand, integer, operand, quantity } from '../calling/operands.js';
import { fourSizes, type LayoutOptions, onImages, type Padding, readPadding, type WindowSizes } from './windows.js';

/** Combines the pixels in each window of `ksize`. Padding takes no part. */
export type PoolOp = <X extends Operand>(
  input: X,
  ksize: WindowSizes,
  strides: WindowSizes,
  padding: Padding,
  options?: LayoutOptions,
) => Alike<X>;

function pool<Results>(op: OpName, args: readonly unknown[]): Results {
  return compose(
    `nn.${op}2d`,
    'input ksize strides padding; dataFormat',
    args,
    (input: unknown, ksize: unknown, strides: unknown, padding: unknown, layout: LayoutOptions) => {
      const sizes = Object.entries({ ksize, strides }).map(([name, value]) =>
        settingInput('', name, fourSizes(name, value ?? 1, layout)),
      );
      return onImages(floatOperand(input), layout, (images) =>
        bind(op, [images, ...sizes], readPadding(padding, layout)),
      );
    },
  );
}

/**
 * The greatest of each window.
 * @param input - [batch, height, width, channels]
 * @param ksize - The window's size
 * @param strides - The step between windows
 * @example
 * ```js
 * tf.nn.maxPool2d(tf.ones([1, 8, 8, 3]), 2, 2, 'VALID').shape; // => [1, 4, 4, 3]
 * ```
 */
export const maxPool2d: PoolOp = (...args) => pool('maxPool', args);
/** The mean of each window. */
export const avgPool2d: PoolOp = (...args) => pool('avgPool', args);

/** Moves values between the channels and square blocks of pixels. */
export type BlockOp = <X extends Operand>(input: X, blockSize: number, options?: LayoutOptions) => Alike<X>;

function moveBlocks<Results>(op: OpName, args: readonly unknown[]): Results {
  return compose(
    `nn.${op}`,
    'input blockSize; ; dataFormat',
    args,
    (input: unknown, blockSize: number, layout: LayoutOptions) =>
      onImages(operand(input), layout, (images) => bind(op, [images], { blockSize })),
  );
}

/** Spreads each pixel's channels over a block of pixels. */
export const depthToSpace: BlockOp = (...args) => moveBlocks('depthToSpace', args);
/** Gathers each block of pixels into the channels of one. */
export const spaceToDepth: BlockOp = (...args) => moveBlocks('spaceToDepth', args);

/** Options of `nn.localResponseNormalization`. */
export interface ResponseOptions extends NameOption {
  /** How many channels on each side count, 5 by default. */
  depthRadius?: number;
  /** 1 by default. */
  bias?: number;
  /** 1 by default. */
  alpha?: number;
  /** 0.5 by default. */
  beta?: number;
}

/** `x / (bias + alpha * s) ** beta`, where `s` is the sum of the squares of the nearby channels. */
export const localResponseNormalization: <X extends Operand>(input: X, options?: ResponseOptions) => Alike<X> = (
  ...args
) =>
  compose(
    'nn.localResponseNormalization',
    'input; depthRadius bias alpha beta',
    args,
    (input: unknown, { depthRadius = 5, bias = 1, alpha = 1, beta = 0.5 }: ResponseOptions) =>
      normalize(floatOperand(input), {
        depthRadius: integer('depthRadius', depthRadius, 0),
        bias: quantity('bias', bias),
        alpha: quantity('alpha', alpha),
        beta: quantity('beta', beta),
      }),
  );
