export { sparseToDense as toDense } from '../sparse.js';
export { cross, crossHashed } from '../text/crosses.js';
