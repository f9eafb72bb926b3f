import * as tf from 'tensorcast';
import { loaderFor } from './loader.mjs';

export const loadModel = loaderFor(tf);
export const peakBytes = () => tf.memory().peakBytes;
