// Square matrices, in batches along the leading axes.
import type { Value } from '../graph/dispatch/bind.js';
import { conjugate } from './algebra.js';
import * as ops from './ops.js';

export const adjoint = (x: Value): Value => conjugate(ops.einsum([x], { equation: '...ij->...ji' }));

export const identityLike = (x: Value): Value => ops.bandPart(ops.onesLike(x), 0, 0);

export const inverse = (x: Value): Value => ops.matrixSolve(x, identityLike(x));
