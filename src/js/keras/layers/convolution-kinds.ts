// The kinds of convolution, over any number of axes.

import type { Value } from '../../graph/dispatch/bind.js';
import type { Variable } from '../../graph/variable.js';
import * as ops from '../../lib/ops.js';
import { refuse } from '../../runtime/errors.js';
import { activate } from '../base/activation.js';
import type { ConfigOf } from '../base/fields.js';
import * as field from '../base/fields.js';
import type { LayerOptions } from '../base/layer-options.js';
import { channelAxis, knownSize, requireRank, type Shape, withChannelsLast } from '../base/shapes.js';
import { StandardLayer, weightFields } from '../base/standard-layer.js';
import { BIASED } from './dense.js';
import { convolve, convolveTransposed, type Geometry, windowFields } from './windows.js';

const convolutionFields = (rank: number) => ({ ...windowFields(rank), ...BIASED });

/** What all convolutions share: the layout, the bias and the activation. */
export abstract class Convolution<F extends ReturnType<typeof convolutionFields>> extends StandardLayer<F> {
  /** Absent without `useBias`. */
  bias: Variable | undefined;

  override build(shape: Shape): void {
    const { kernelSize, dataFormat, useBias } = this.#shared;
    requireRank(shape, kernelSize.length + 2);
    const outputs = this.buildKernels(knownSize(shape, channelAxis(dataFormat)));
    if (useBias) this.bias = this.weightFor('bias', [outputs]);
  }

  override call(x: Value): Value {
    const { dataFormat, activation } = this.#shared;
    const sum = withChannelsLast(this.cast(x), dataFormat, (input) => {
      const product = this.convolve(input);
      return this.bias ? ops.add(product, this.cast(this.bias)) : product;
    });
    return activate(activation, sum);
  }

  /** Gives the number of the output's channels. @internal */
  protected abstract buildKernels(channels: number): number;
  /** @internal */
  protected abstract convolve(x: Value): Value;

  get #shared(): ConfigOf<ReturnType<typeof convolutionFields>> {
    return this.config;
  }
}

export const plainFields = (rank: number) => ({
  filters: field.count(),
  ...convolutionFields(rank),
  /** Splits the channels into so many groups, each with filters of its own. */
  groups: field.count(1),
  ...weightFields('kernel', 'glorot_uniform'),
});

/** Options of a convolution. */
export type ConvOptions = LayerOptions<ReturnType<typeof plainFields>>;

export abstract class Conv extends Convolution<ReturnType<typeof plainFields>> {
  /** Of shape `[...kernelSize, channels / groups, filters]`, once it is built. */
  kernel!: Variable;

  /** @internal */
  protected buildKernels(channels: number): number {
    const { kernelSize, filters, groups } = this.config;
    if (channels % groups !== 0 || filters % groups !== 0) {
      refuse(
        'INVALID_SHAPE',
        'keras',
        `${groups} must divide both the ${channels} channels and the ${filters} filters`,
        { argument: 'groups' },
      );
    }
    this.kernel = this.weightFor('kernel', [...kernelSize, channels / groups, filters]);
    return filters;
  }

  /** @internal */
  protected convolve(x: Value): Value {
    return convolve(x, this.cast(this.kernel), this.config);
  }
}

export const transposedFields = (rank: number) => ({
  filters: field.count(),
  ...convolutionFields(rank),
  padding: field.choice<Geometry['padding']>('valid', 'same'),
  /** Chooses among the sizes that a convolution would take to the input's. */
  outputPadding: field.optional(field.list(field.count(undefined, 0), rank)),
  ...weightFields('kernel', 'glorot_uniform'),
});

/** Options of a transposed convolution. */
export type ConvTransposeOptions = LayerOptions<ReturnType<typeof transposedFields>>;

export abstract class ConvTranspose extends Convolution<ReturnType<typeof transposedFields>> {
  /** Of shape `[...kernelSize, filters, channels]`, once it is built. */
  kernel!: Variable;

  /** @internal */
  protected buildKernels(channels: number): number {
    const { kernelSize, filters } = this.config;
    this.kernel = this.weightFor('kernel', [...kernelSize, filters, channels]);
    return filters;
  }

  /** @internal */
  protected convolve(x: Value): Value {
    return convolveTransposed(x, this.cast(this.kernel), this.config, this.config.outputPadding);
  }
}

export const depthwiseFields = (rank: number) => ({
  ...convolutionFields(rank),
  /** How many channels each one becomes: 1 by default. */
  depthMultiplier: field.count(1),
  ...weightFields('depthwise', 'glorot_uniform'),
});

/** Options of a depthwise convolution. */
export type DepthwiseConvOptions = LayerOptions<ReturnType<typeof depthwiseFields>>;

export abstract class DepthwiseConv extends Convolution<ReturnType<typeof depthwiseFields>> {
  /** Of shape `[...kernelSize, channels, depthMultiplier]`, once it is built. */
  kernel!: Variable;

  /** @internal */
  protected buildKernels(channels: number): number {
    const { kernelSize, depthMultiplier } = this.config;
    this.kernel = this.weightFor('depthwise', [...kernelSize, channels, depthMultiplier], 'depthwise_kernel');
    return channels * depthMultiplier;
  }

  /** @internal */
  protected convolve(x: Value): Value {
    return convolve(x, this.cast(this.kernel), this.config, true);
  }
}

export const separableFields = (rank: number) => ({
  filters: field.count(),
  ...depthwiseFields(rank),
  ...weightFields('pointwise', 'glorot_uniform'),
});

/** Options of a separable convolution. */
export type SeparableConvOptions = LayerOptions<ReturnType<typeof separableFields>>;

export abstract class SeparableConv extends Convolution<ReturnType<typeof separableFields>> {
  /** Once it is built. */
  depthwiseKernel!: Variable;
  /** Once it is built. */
  pointwiseKernel!: Variable;

  /** @internal */
  protected buildKernels(channels: number): number {
    const { kernelSize, depthMultiplier, filters } = this.config;
    this.depthwiseKernel = this.weightFor('depthwise', [...kernelSize, channels, depthMultiplier], 'depthwise_kernel');
    this.pointwiseKernel = this.weightFor(
      'pointwise',
      [...kernelSize.map(() => 1), channels * depthMultiplier, filters],
      'pointwise_kernel',
    );
    return filters;
  }

  /** @internal */
  protected convolve(x: Value): Value {
    const spread = convolve(x, this.cast(this.depthwiseKernel), this.config, true);
    return convolve(spread, this.cast(this.pointwiseKernel), {
      strides: this.config.strides.map(() => 1),
      padding: 'valid',
    });
  }
}
