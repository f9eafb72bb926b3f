export { topK } from '../arrays/sorting.js';
export { relu, sigmoid, tanh } from '../elementwise.js';
export { l2Normalize, moments } from '../math/statistics.js';
export { softplus, softsign } from '../math/transcendental.js';
export { elu, gelu, leakyRelu, logSoftmax, relu6, selu, silu, silu as swish } from '../nn/activations.js';
export { conv1d, conv2d, conv2dTranspose, depthwiseConv2d, separableConv2d } from '../nn/convolution.js';
export { ctcBeamSearchDecoder, ctcGreedyDecoder } from '../nn/ctc.js';
export { dropout } from '../nn/dropout.js';
export { batchNormalization, biasAdd, embeddingLookup } from '../nn/layers.js';
export * from '../nn/losses.js';
export { dilation2d, erosion2d, maxPoolWithArgmax } from '../nn/morphology.js';
export {
  avgPool2d,
  depthToSpace,
  localResponseNormalization,
  localResponseNormalization as lrn,
  maxPool2d,
  spaceToDepth,
} from '../nn/pooling.js';
export { avgPool3d, conv3d, conv3dTranspose, maxPool3d } from '../nn/volumes.js';
export { softmax } from '../reductions.js';
export * as experimental from './nn-experimental.js';
