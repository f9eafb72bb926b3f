import { dequantize, fromBytes } from '../../../api/index.js';
import type { DType } from '../../../runtime/dtypes.js';
import { tidy } from '../../../runtime/scope.js';
import { readAhead } from '../background.js';
import { cutIntoPieces, type Piece, type Range, ranges } from '../pieces.js';
import { type ReadElements, readableCount, type StoredTensor } from './stored-tensor.js';

/** A tensor's elements as they are stored, piece by piece. */
export function storedPieces(tensor: StoredTensor, pieceSize: number): AsyncGenerator<[Range, Uint8Array]> {
  return readAhead(ranges(0, readableCount(tensor), pieceSize), tensor.read);
}

/** Reads the scales of a piece. The result makes tensors of them, so call it inside `tidy`. */
export async function loadScales(piece: Piece, dtype: DType, scale: ReadElements, zeroPoint?: ReadElements) {
  const { scales } = piece;
  const [scaleBytes, zeroBytes] = await Promise.all([scale(scales), zeroPoint?.(scales)]);
  return () => ({
    scale: fromBytes(scaleBytes, 'float32', scales.shape),
    zeroPoint: zeroBytes && fromBytes(zeroBytes, dtype, scales.shape),
  });
}

/** The dtype of `valuePieces`. */
export function valueDType(tensor: StoredTensor): DType {
  return tensor.quantization ? 'float32' : tensor.dtype;
}

/** The numbers that a tensor stands for, piece by piece: a quantized one is dequantized. */
export async function* valuePieces(tensor: StoredTensor, pieceSize: number): AsyncGenerator<[Range, Uint8Array]> {
  const { dtype, shape, quantization } = tensor;
  if (!quantization) return yield* storedPieces(tensor, pieceSize);
  const { blockSize, scale, zeroPoint } = quantization;
  const load = (piece: Piece) =>
    Promise.all([tensor.read(piece), loadScales(piece, dtype, scale.read, zeroPoint?.read)]);
  for await (const [piece, [bytes, scales]] of readAhead(cutIntoPieces(shape, quantization, pieceSize), load)) {
    const restore = () =>
      dequantize({ values: fromBytes(bytes, dtype, piece.shape), ...scales(), axis: 1, blockSize }, 'float32');
    yield [piece, tidy(() => restore().bytes())];
  }
}
