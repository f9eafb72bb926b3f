import division from './examples/division.js?raw';
import feedWithShapeZero from './examples/feed-with-shape-zero.js?raw';
import feedWithoutShape from './examples/feed-without-shape.js?raw';
import gradient from './examples/gradient.js?raw';
import int8Model from './examples/int8-model.js?raw';
import keras from './examples/keras.js?raw';
import model from './examples/model.js?raw';
import onesLike from './examples/ones-like.js?raw';
import quantize from './examples/quantize.js?raw';
import scalarFeed from './examples/scalar-feed.js?raw';
import slice from './examples/slice.js?raw';
import stochasticCast from './examples/stochastic-cast.js?raw';

/** Programs by title. The first is what the editor opens with. */
export const EXAMPLES = new Map([
  ['Dividing integers', division],
  ['onesLike with any dtype', onesLike],
  ['Stochastic rounding', stochasticCast],
  ['Quantizing in blocks', quantize],
  ['Running a model', model],
  ['Running an int8 model', int8Model],
  ['Training a Keras model', keras],
  ['Slicing', slice],
  ['A gradient', gradient],
  ['Feeding a scalar', scalarFeed],
  ['Feed mistake: no shape', feedWithoutShape],
  ['Feed mistake: shape [0]', feedWithShapeZero],
]);
