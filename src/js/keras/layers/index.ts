export { InputLayer } from '../base/input.js';
export { Layer } from '../base/layer.js';
export type { CallOptions, LayerOptions } from '../base/layer-options.js';
export { AdditiveAttention, Attention } from './attention.js';
export {
  Activation,
  ActivityRegularization,
  ELU,
  Identity,
  Lambda,
  LeakyReLU,
  Masking,
  PReLU,
  ReLU,
  Softmax,
} from './basic.js';
export * from './convolution.js';
export { Dense, EinsumDense, Embedding } from './dense.js';
export { Add, Average, Concatenate, Dot, Maximum, Minimum, Multiply, Subtract } from './merging.js';
export { GroupQueryAttention, MultiHeadAttention } from './multi-head.js';
export {
  AlphaDropout,
  Dropout,
  GaussianDropout,
  GaussianNoise,
  SpatialDropout1D,
  SpatialDropout2D,
  SpatialDropout3D,
} from './noise.js';
export {
  BatchNormalization,
  GroupNormalization,
  LayerNormalization,
  RMSNormalization,
  UnitNormalization,
} from './normalization.js';
export * from './pooling.js';
export {
  AveragePooling1D as AvgPool1D,
  AveragePooling2D as AvgPool2D,
  AveragePooling3D as AvgPool3D,
  GlobalAveragePooling1D as GlobalAvgPool1D,
  GlobalAveragePooling2D as GlobalAvgPool2D,
  GlobalAveragePooling3D as GlobalAvgPool3D,
  GlobalMaxPooling1D as GlobalMaxPool1D,
  GlobalMaxPooling2D as GlobalMaxPool2D,
  GlobalMaxPooling3D as GlobalMaxPool3D,
  MaxPooling1D as MaxPool1D,
  MaxPooling2D as MaxPool2D,
  MaxPooling3D as MaxPool3D,
} from './pooling.js';
export * from './preprocessing/augmentation.js';
export { CategoryEncoding, Discretization, Hashing } from './preprocessing/categories.js';
export { CenterCrop, Resizing } from './preprocessing/images.js';
export { IntegerLookup, StringLookup } from './preprocessing/lookup.js';
export * from './preprocessing/numeric.js';
export * from './preprocessing/text.js';
export { GRUCell, LSTMCell, SimpleRNNCell, StackedRNNCells } from './recurrent/cells.js';
export * from './recurrent/kinds.js';
export { RNN } from './recurrent/rnn.js';
export * from './recurrent/wrappers.js';
export {
  Cropping1D,
  Cropping2D,
  Cropping3D,
  Flatten,
  Permute,
  RepeatVector,
  Reshape,
  UpSampling1D,
  UpSampling2D,
  UpSampling3D,
  ZeroPadding1D,
  ZeroPadding2D,
  ZeroPadding3D,
} from './reshaping.js';
