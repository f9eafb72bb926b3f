export {
  normal,
  statelessNormal,
  statelessTruncatedNormal,
  statelessUniform,
  truncatedNormal,
  uniform,
} from './distributions.js';
export { categorical, shuffle, statelessCategorical } from './sampling.js';
export { setSeed } from './seeds.js';
