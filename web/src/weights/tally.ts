import * as tf from 'tensorcast';
import type { Result } from './protocol.js';

const BINS = 128;
const PIECE_SIZE = 2 ** 20;

/** The error of a whole file, gathered tensor by tensor. */
export class ErrorTally {
  private count = 0;
  private nonFinite = 0;
  private maxAbsError = 0;
  private sumError = 0;
  private sumSquaredError = 0;
  private sumSquaredReference = 0;
  /** The bins span -limit to limit. It is a power of two, so that widening them merges whole bins. */
  private limit = 2 ** -160;
  private counts = new Float64Array(BINS);

  /** `onProgress` gets the fraction of this tensor that is done. */
  add(
    reference: tf.Tensor,
    restored: tf.Tensor,
    comparison: tf.Comparison,
    onProgress: (fraction: number) => void,
  ): void {
    const count = reference.size - comparison.nonFinite;
    this.nonFinite += comparison.nonFinite;
    if (count === 0) return;
    this.count += count;
    this.maxAbsError = Math.max(this.maxAbsError, comparison.maxAbsError);
    this.sumError += comparison.meanError * count;
    this.sumSquaredError += comparison.rmse ** 2 * count;
    while (this.limit < this.maxAbsError) this.widen();

    const flat = [reference, restored].map((x) => tf.reshape(x, [-1]));
    for (let start = 0; start < reference.size; start += PIECE_SIZE) {
      const size = Math.min(PIECE_SIZE, reference.size - start);
      const [before, after] = flat.map((x) => tf.tidy(() => tf.cast(tf.slice(x, [start], [size]), 'float64').data()));
      this.addPiece(before as Float64Array, after as Float64Array);
      onProgress((start + size) / reference.size);
    }
  }

  total(): Result['total'] {
    const { count, counts, limit, maxAbsError, sumSquaredError } = this;
    if (count === 0) return undefined;
    const width = (2 * limit) / BINS;
    const centers = Array.from(counts, (_, bin) => (bin + 0.5) * width - limit);
    const inUse = (_: number, bin: number) => Math.abs(centers[bin]) <= maxAbsError + 2 * width;
    return {
      maxAbsError,
      meanError: this.sumError / count,
      rmse: Math.sqrt(sumSquaredError / count),
      snrDb: 10 * Math.log10(this.sumSquaredReference / sumSquaredError),
      nonFinite: this.nonFinite,
      histogram: { centers: centers.filter(inUse), counts: [...counts].filter(inUse) },
    };
  }

  private addPiece(before: Float64Array, after: Float64Array): void {
    const { counts } = this;
    const binsPerUnit = BINS / 2 / this.limit;
    let sumOfSquares = 0;
    for (let i = 0; i < before.length; i++) {
      const error = after[i] - before[i];
      if (!Number.isFinite(error)) continue;
      sumOfSquares += before[i] * before[i];
      counts[Math.min(Math.floor(error * binsPerUnit) + BINS / 2, BINS - 1)]++;
    }
    this.sumSquaredReference += sumOfSquares;
  }

  private widen(): void {
    const wider = new Float64Array(BINS);
    for (const [bin, count] of this.counts.entries()) wider[BINS / 4 + (bin >> 1)] += count;
    this.counts = wider;
    this.limit *= 2;
  }
}
