// Named imports, so that bundlers shake the rest out.
import { constant, divide, onesLike, readNpy, size, stochasticCast, writeNpy } from 'tensorcast';
import { job } from './job.js';

export const outcome = job({ constant, divide, onesLike, readNpy, size, stochasticCast, writeNpy });
