// Adds up the error of a few probabilities in a way that their saturation cannot hide.
//
// On noise, a flag such as "there is a face" may sit near 1, where a large error in its logit barely moves it. On a real
// input it may be small, and that same error is then its relative error. So the logit's error is what counts.
import * as tf from '../../api/index.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';

/** Nearer than this to 0 or 1, float32 says little of the logit, and the exact value matters to nobody. */
const CERTAIN = 1e-5;

function logOdds(probabilities: Tensor): Tensor {
  const p = tf.clipByValue(tf.cast(probabilities, 'float64'), CERTAIN, 1 - CERTAIN);
  return tf.log(p.divide(tf.subtract(1, p)));
}

export class OddsErrors {
  #sumOfSquares = 0;
  #count = 0;

  /** A run that failed, or gave another shape or a NaN, is left to the output's own measure. */
  add(reference: Tensor, other: Tensor | undefined): void {
    if (!other || String(reference.shape) !== String(other.shape)) return;
    const squares = tidy(() => Number(tf.reduceSum(tf.square(logOdds(other).subtract(logOdds(reference)))).item()));
    this.#sumOfSquares += squares || 0;
    this.#count += reference.size;
  }

  /** The power of the error over that of the probabilities, were they small. */
  get noise(): number {
    return this.#sumOfSquares / (this.#count || 1);
  }
}
