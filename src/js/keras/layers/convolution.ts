// Each takes the number of the output's channels as `filters`, and the size of its window as `kernelSize`.
import {
  Conv,
  type ConvOptions,
  ConvTranspose,
  type ConvTransposeOptions,
  DepthwiseConv,
  type DepthwiseConvOptions,
  depthwiseFields,
  plainFields,
  SeparableConv,
  type SeparableConvOptions,
  separableFields,
  transposedFields,
} from './convolution-kinds.js';
import type { WindowSize } from './windows.js';

/** Slides `filters` kernels over sequences, `[batch, steps, channels]`. */
export class Conv1D extends Conv {
  constructor(filters: number, kernelSize: WindowSize, options?: ConvOptions) {
    super('Conv1D', plainFields(1), options, { filters, kernelSize });
  }
}

/** Slides `filters` kernels over images, `[batch, height, width, channels]`. */
export class Conv2D extends Conv {
  constructor(filters: number, kernelSize: WindowSize, options?: ConvOptions) {
    super('Conv2D', plainFields(2), options, { filters, kernelSize });
  }
}

/** Slides `filters` kernels over volumes, `[batch, depth, height, width, channels]`. */
export class Conv3D extends Conv {
  constructor(filters: number, kernelSize: WindowSize, options?: ConvOptions) {
    super('Conv3D', plainFields(3), options, { filters, kernelSize });
  }
}

/** The transpose of `Conv1D`, which makes its input larger by the strides. */
export class Conv1DTranspose extends ConvTranspose {
  constructor(filters: number, kernelSize: WindowSize, options?: ConvTransposeOptions) {
    super('Conv1DTranspose', transposedFields(1), options, { filters, kernelSize });
  }
}

/** The transpose of `Conv2D`, which makes its input larger by the strides. */
export class Conv2DTranspose extends ConvTranspose {
  constructor(filters: number, kernelSize: WindowSize, options?: ConvTransposeOptions) {
    super('Conv2DTranspose', transposedFields(2), options, { filters, kernelSize });
  }
}

/** The transpose of `Conv3D`, which makes its input larger by the strides. */
export class Conv3DTranspose extends ConvTranspose {
  constructor(filters: number, kernelSize: WindowSize, options?: ConvTransposeOptions) {
    super('Conv3DTranspose', transposedFields(3), options, { filters, kernelSize });
  }
}

/** Slides a kernel of its own over each channel of sequences. */
export class DepthwiseConv1D extends DepthwiseConv {
  constructor(kernelSize: WindowSize, options?: DepthwiseConvOptions) {
    super('DepthwiseConv1D', depthwiseFields(1), options, { kernelSize });
  }
}

/** Slides a kernel of its own over each channel of images. */
export class DepthwiseConv2D extends DepthwiseConv {
  constructor(kernelSize: WindowSize, options?: DepthwiseConvOptions) {
    super('DepthwiseConv2D', depthwiseFields(2), options, { kernelSize });
  }
}

/** `DepthwiseConv1D`, and then a `Conv1D` of size 1. */
export class SeparableConv1D extends SeparableConv {
  constructor(filters: number, kernelSize: WindowSize, options?: SeparableConvOptions) {
    super('SeparableConv1D', separableFields(1), options, { filters, kernelSize });
  }
}

/** `DepthwiseConv2D`, and then a `Conv2D` of size 1. */
export class SeparableConv2D extends SeparableConv {
  constructor(filters: number, kernelSize: WindowSize, options?: SeparableConvOptions) {
    super('SeparableConv2D', separableFields(2), options, { filters, kernelSize });
  }
}
