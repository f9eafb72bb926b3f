import { errorSums } from '../../../api/compare.js';
import { dequantize, fromBytes, quantize, reduceMax, reduceMin, reshape, stack } from '../../../api/index.js';
import type { PlannedTensor } from '../../../formats/safetensors/quantized-layout.js';
import { tidy } from '../../../runtime/scope.js';
import type { Tensor } from '../../../runtime/tensor.js';
import { readAhead } from '../background.js';
import { addErrors, NO_ERROR } from '../error-sums.js';
import type { StoredTensor } from '../input/stored-tensor.js';
import { loadScales } from '../input/values.js';
import { cutIntoPieces, type Piece } from '../pieces.js';
import { describeNonFinite } from './finite.js';
import type { Job, Outcome } from './step.js';

interface Task {
  tensor: StoredTensor;
  output: Required<PlannedTensor>;
  seed: [number, number] | undefined;
  job: Job;
}

interface Scales {
  scale: Tensor;
  zeroPoint?: Tensor;
}

function finiteValues({ tensor, job: { context } }: Task, piece: Piece, bytes: Uint8Array): Tensor {
  const x = fromBytes(bytes, tensor.dtype, piece.shape);
  const problem = describeNonFinite(tensor, piece.start, x);
  if (!problem) return x;
  const { spell } = context;
  return tensor.fail(`${problem}; mend it, or use ${spell('exclude')} or ${spell('keepNonFinite')}`, 'INVALID_VALUE');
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
    reread: (piece: Piece) => loadScales(piece, dtype, scale.reread(), zeroPoint?.reread()),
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
  const pieces = [...cutIntoPieces(tensor.shape, output.quantization, job.context.pieceSize)];
  const groups = groupByScales(pieces);
  const twoPasses = groups.length < pieces.length;
  const scales = scaleWriter(task);
  if (twoPasses) for (const group of groups) await measureScales(task, group, scales.append);
  const readScales = twoPasses ? scales.reread : undefined;

  const values = job.writer(output);
  const options = { axis: 1, blockSize, symmetric: !zeroPoint };
  const load = (piece: Piece) => Promise.all([tensor.read(piece), readScales?.(piece)]);
  let sums = NO_ERROR;
  for await (const [piece, [bytes, knownScales]] of readAhead(pieces, load)) {
    const writes = tidy(() => {
      const x = knownScales ? fromBytes(bytes, tensor.dtype, piece.shape) : finiteValues(task, piece, bytes);
      const random = seed && { rounding: 'stochastic' as const, seed, offset: piece.start };
      const quantized = quantize(x, output.dtype, { ...options, ...random, ...knownScales?.() });
      const restored = dequantize(quantized, 'float32');
      sums = addErrors(sums, errorSums(x, restored));
      job.observe(x, restored);
      return [values.append(quantized.values.bytes()), twoPasses || scales.append(quantized)];
    });
    await Promise.all(writes);
    job.advance(twoPasses ? piece.count / 2 : piece.count);
  }
  return { sums };
}
