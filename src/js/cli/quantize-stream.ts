import { formatShape } from '../errors.js';
import {
  cast,
  dequantize,
  fromBytes,
  isFinite as isFiniteElement,
  quantize,
  reduceAll,
  reduceMax,
  reduceMin,
  reshape,
  stack,
  type Tensor,
  tidy,
} from '../index.js';
import type { Fail } from '../io/failure.js';
import { errorSums } from '../ops/compare.js';
import { readAhead } from './background.js';
import type { Job } from './conversion.js';
import type { Outcome } from './conversion-report.js';
import { addErrors, NO_ERROR } from './error-report.js';
import { cutIntoPieces, indicesOf, type Piece } from './pieces.js';
import type { PlannedTensor } from './scheme.js';
import type { Quantization, StoredTensor, TensorSpec } from './stored-tensor.js';
import { loadScales } from './values.js';

interface Task {
  tensor: StoredTensor;
  output: PlannedTensor & { quantization: Quantization<TensorSpec> };
  seed: [number, number] | undefined;
  job: Job;
  fail: Fail;
}

interface Scales {
  scale: Tensor;
  zeroPoint?: Tensor;
}

/** A piece's values. The library would refuse the same ones, but could not say where they are in the whole tensor. */
function finiteValues({ tensor, fail }: Task, piece: Piece, bytes: Uint8Array): Tensor {
  const x = fromBytes(bytes, tensor.dtype, piece.shape);
  const finite = isFiniteElement(x.dtype === 'float64' ? cast(x, 'float32') : x);
  if (reduceAll(finite).item()) return x;
  const at = finite.bytes().indexOf(0);
  const position = formatShape(indicesOf(piece.start + at, tensor.shape));
  return fail(
    `the value at ${position} is ${x.data()[at]}, which no float32 scale covers; mend it, or use --exclude`,
    'INVALID_VALUE',
  );
}

/** Writes scales and zero points in order. */
function scaleWriter({ output: { dtype, quantization }, job }: Task) {
  const scale = job.writer(quantization.scale);
  const zeroPoint = quantization.zeroPoint && job.writer(quantization.zeroPoint);
  return {
    append: (scales: Scales) =>
      Promise.all([
        scale.append(scales.scale.bytes()),
        scales.zeroPoint && zeroPoint?.append(scales.zeroPoint.bytes()),
      ]),
    async reread() {
      const readers = [await scale.reread(), await zeroPoint?.reread()] as const;
      return (piece: Piece) => loadScales(piece, dtype, ...readers);
    },
  };
}

/** The scales that several pieces share. They depend only on each group's extremes, so those stand in for its values. */
async function measureScales(task: Task, pieces: Piece[], append: (scales: Scales) => Promise<unknown>): Promise<void> {
  const { tensor, output, job } = task;
  const { blockSize, zeroPoint } = output.quantization;
  // Here a piece of a blocked tensor lies within one block.
  const within = blockSize ? [0, 1] : [0, 2];
  let extremes: Tensor | undefined;
  for await (const [piece, bytes] of readAhead(pieces, tensor.read)) {
    const earlier = extremes;
    extremes = tidy(() => {
      const x = finiteValues(task, piece, bytes);
      const latest = stack([reduceMin(x, within), reduceMax(x, within)]);
      if (!earlier) return latest;
      const all = reshape(stack([earlier, latest]), [4, -1]);
      return stack([reduceMin(all, 0), reduceMax(all, 0)]);
    });
    earlier?.dispose();
    job.advance(piece.count / 2);
  }
  const measured = extremes as Tensor;
  const { written } = tidy(() => ({
    written: append(quantize(measured, output.dtype, { axis: 1, symmetric: !zeroPoint })),
  }));
  measured.dispose();
  await written;
}

function groupByScales(pieces: Piece[]): Piece[][] {
  const groups = new Map<number, Piece[]>();
  for (const piece of pieces) {
    const group = groups.get(piece.scales.start);
    if (group) group.push(piece);
    else groups.set(piece.scales.start, [piece]);
  }
  return [...groups.values()];
}

/**
 * Quantizes a tensor of any size in bounded memory. If each piece holds whole groups, one pass does it.
 * Otherwise a first pass writes the scales, and a second reads them back beside the values.
 */
export async function quantizeTensor(task: Task): Promise<Outcome> {
  const { tensor, output, seed, job } = task;
  const { blockSize, zeroPoint } = output.quantization;
  const pieces = [...cutIntoPieces(tensor.shape, output.quantization, job.pieceSize)];
  const groups = groupByScales(pieces);
  const twoPasses = groups.length < pieces.length;
  const scales = scaleWriter(task);
  if (twoPasses) for (const group of groups) await measureScales(task, group, scales.append);
  const readScales = twoPasses ? await scales.reread() : undefined;

  const values = job.writer(output);
  const options = { axis: 1, blockSize, symmetric: !zeroPoint };
  const load = (piece: Piece) => Promise.all([tensor.read(piece), readScales?.(piece)]);
  let sums = NO_ERROR;
  for await (const [piece, [bytes, knownScales]] of readAhead(pieces, load)) {
    const writes = tidy(() => {
      const x = knownScales ? fromBytes(bytes, tensor.dtype, piece.shape) : finiteValues(task, piece, bytes);
      const random = seed && { rounding: 'stochastic' as const, seed, offset: piece.start };
      const quantized = quantize(x, output.dtype, { ...options, ...random, ...knownScales?.() });
      sums = addErrors(sums, errorSums(x, dequantize(quantized, 'float32')));
      return [values.append(quantized.values.bytes()), twoPasses || scales.append(quantized)];
    });
    await Promise.all(writes);
    job.advance(twoPasses ? piece.count / 2 : piece.count);
  }
  return { sums };
}
