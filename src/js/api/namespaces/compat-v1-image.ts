export { resizeBicubic, resizeBilinear, resizeNearestNeighbor } from '../image/v1-resize.js';
