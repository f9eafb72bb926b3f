// The library would refuse the same values, but could not say where they are in the whole tensor.

import { cast, fromBytes, isFinite as isFiniteElement, reduceAll } from '../../../api/index.js';
import { formatShape } from '../../../runtime/errors.js';
import { tidy } from '../../../runtime/scope.js';
import type { Tensor } from '../../../runtime/tensor.js';
import type { StoredTensor } from '../input/stored-tensor.js';
import { storedPieces } from '../input/values.js';
import { indicesOf } from '../pieces.js';

/** Describes the first value that cannot be quantized in `x`, the piece of `tensor` from `start`. Call it inside `tidy`. */
export function describeNonFinite(tensor: StoredTensor, start: number, x: Tensor): string | undefined {
  const finite = isFiniteElement(x.dtype === 'float64' ? cast(x, 'float32') : x);
  if (reduceAll(finite).item()) return undefined;
  const at = finite.bytes().indexOf(0);
  const position = formatShape(indicesOf(start + at, tensor.shape));
  return `the value at ${position} is ${x.data()[at]}, which no float32 scale covers`;
}

export async function findNonFinite(tensor: StoredTensor, pieceSize: number): Promise<string | undefined> {
  for await (const [{ start, count }, bytes] of storedPieces(tensor, pieceSize)) {
    const problem = tidy(() => describeNonFinite(tensor, start, fromBytes(bytes, tensor.dtype, [count])));
    if (problem) return problem;
  }
  return undefined;
}
