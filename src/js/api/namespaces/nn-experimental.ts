export { statelessDropout } from '../nn/dropout.js';
