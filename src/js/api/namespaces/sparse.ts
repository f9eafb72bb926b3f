export { sparseToDense as toDense } from '../sparse.js';
