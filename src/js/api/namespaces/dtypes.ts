export { cast, saturateCast } from '../casts.js';
export { complex } from '../elementwise.js';
