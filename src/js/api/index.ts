import './methods.js';

export type * from '../graph/operand-types.js';
export type { NumberFormat } from '../lib/text/digits.js';
export type { OutputEncoding } from '../lib/text/encodings.js';
export type { NamedPadding } from '../lib/windows.js';
export type * from '../runtime/values/static-types.js';
export * from './arrays/grids.js';
export * from './arrays/indexing.js';
export * from './arrays/movement.js';
export * from './arrays/slicing.js';
export * from './arrays/sorting.js';
export * from './casts.js';
export { type Comparison, compare } from './compare.js';
export * from './creation.js';
export * from './elementwise.js';
export { divide as realdiv, divide as truediv } from './elementwise.js';
export type { AdjustmentOp } from './image/adjustments.js';
export type {
  CombinedSuppressionOptions,
  CropOptions,
  SoftSuppressionOptions,
  SuppressionOptions,
} from './image/boxes.js';
export type { ConvertImageOptions } from './image/color.js';
export type { BoundingBoxOp, ResampleOptions, Resized, ResizeMethod, ResizeOptions } from './image/geometry.js';
export type { FromPixelsOptions, PixelSource, Pixels } from './image/pixels.js';
export type { GridOptions, GridResizeOp } from './image/v1-resize.js';
export * from './math/contractions.js';
export { type DiagOptions, type DiagonalOptions, type EyeOptions, eye } from './math/diagonals.js';
export { type BincountOptions, bincount, type SegmentOp, type UnsortedSegmentOp } from './math/segments.js';
export type { AdjointOptions, LeastSquaresOptions, SolveOp } from './math/solving.js';
export * from './math/statistics.js';
export * from './math/transcendental.js';
export { type MatmulOptions, type MatvecOptions, matmul } from './matmul.js';
export type * from './method-types.js';
export * as audio from './namespaces/audio.js';
export * as bitwise from './namespaces/bitwise.js';
export * as compat from './namespaces/compat.js';
export * as dtypes from './namespaces/dtypes.js';
export * as image from './namespaces/image.js';
export * as linalg from './namespaces/linalg.js';
export * as math from './namespaces/math.js';
export * as nn from './namespaces/nn.js';
export * as quantization from './namespaces/quantization.js';
export * as sets from './namespaces/sets.js';
export * as signal from './namespaces/signal.js';
export * as sparse from './namespaces/sparse.js';
export * as strings from './namespaces/strings.js';
export type { GeluOptions, LeakyReluOptions, SiluOptions } from './nn/activations.js';
export type { Conv1dOptions, ConvolutionOp, ConvolutionOptions } from './nn/convolution.js';
export type { BeamSearchOptions, CtcDecoder, GreedyDecoderOptions } from './nn/ctc.js';
export type { DropoutOptions, StatelessDropoutOptions } from './nn/dropout.js';
export type { BiasOptions, EmbeddingOptions } from './nn/layers.js';
export type { ArgmaxPoolOptions, MorphologyOp } from './nn/morphology.js';
export type { BlockOp, PoolOp, ResponseOptions } from './nn/pooling.js';
export type { Pool3dOp, VolumeOptions } from './nn/volumes.js';
export type { LayoutOptions, Padding, WindowSizes } from './nn/windows.js';
export * from './quantization.js';
export type {
  DistributionOptions,
  RandomOp,
  RandomOptions,
  SeedOptions,
  StatelessAlgorithm,
  StatelessOptions,
  StatelessRandomOp,
} from './random/distributions.js';
export * as random from './random/index.js';
export * from './reductions.js';
export { argMax as argmax, argMin as argmin } from './reductions.js';
export * from './shapes.js';
export type { FourierOp, RealFourierOptions } from './signal/fourier.js';
export type { InverseRealFourierOp, RealFourierOp } from './signal/fourier-nd.js';
export type { FrameOptions, SpectrumOptions, StftOptions } from './signal/frames.js';
export type { MelOptions } from './signal/mel.js';
export type { WindowOp, WindowOptions } from './signal/windows.js';
export * from './sparse.js';
export { type Algorithm, type StochasticCastOptions, stochasticCast, stochasticCastToInt } from './stochastic.js';
export type { CrossHashedOptions, FeatureColumns } from './text/crosses.js';
export type { JoinOptions, UnitOptions } from './text/parts.js';
export type { RaggedValue, UnicodeOptions } from './text/unicode.js';
