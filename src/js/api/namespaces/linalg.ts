export { einsum, tensordot } from '../math/contractions.js';
export { bandPart, diag, diagPart, eye, matrixTranspose, trace } from '../math/diagonals.js';
export { cholesky, choleskySolve, det, inv, lstsq, slogdet, solve, triangularSolve } from '../math/solving.js';
export { l2Normalize, norm } from '../math/statistics.js';
export { matmul, matvec } from '../matmul.js';
