import { constant, loadModel as load, memory, tidy } from 'tensorcast';
import { loaderFor } from './loader.mjs';

// By name, so that the bundler drops the rest, as it does for the peers.
export const loadModel = loaderFor({ loadModel: load, tidy, constant });
export const peakBytes = () => memory().peakBytes;
