export { normal, statelessNormal, statelessUniform, truncatedNormal, uniform } from './distributions.js';
export { setSeed } from './seeds.js';
