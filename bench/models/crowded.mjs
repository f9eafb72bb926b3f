// tensorcast on four threads for each core, which must not be slower than on one.
import { availableParallelism } from 'node:os';
import * as tf from 'tensorcast/threads';
import { loaderFor } from './loader.mjs';

await tf.startThreads(Math.min(4 * availableParallelism(), 64));

// Each entry point declares its own classes, so their types do not match.
export const loadModel = loaderFor(/** @type {import('../race/contender.js').Untyped} */ (tf));
