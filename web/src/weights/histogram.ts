import * as tf from 'tensorcast';

const BINS = 128;

export interface Histogram {
  centers: number[];
  counts: number[];
}

/** The errors of a whole file, gathered piece by piece. */
export class ErrorHistogram {
  private largest = 0;
  /** The bins span -limit to limit. It is a power of two, so that widening them merges whole bins. */
  private limit = 2 ** -160;
  private counts = new Float64Array(BINS);

  add(before: tf.Tensor, after: tf.Tensor): void {
    this.largest = Math.max(this.largest, tf.compare(before, after).maxAbsError);
    while (this.limit < this.largest) this.widen();
    const errors = tf.tidy(() =>
      tf.subtract(tf.cast(after, 'float64'), tf.cast(before, 'float64')).data<Float64Array>(),
    );
    const { counts } = this;
    const binsPerUnit = BINS / 2 / this.limit;
    for (const error of errors) {
      if (Number.isFinite(error)) counts[Math.min(Math.floor(error * binsPerUnit) + BINS / 2, BINS - 1)]++;
    }
  }

  /** The bins that reach as far as the largest error. */
  bins(): Histogram {
    const { counts, limit, largest } = this;
    const width = (2 * limit) / BINS;
    const centers = Array.from(counts, (_, bin) => (bin + 0.5) * width - limit);
    const inUse = (_: number, bin: number) => Math.abs(centers[bin]) <= largest + 2 * width;
    return { centers: centers.filter(inUse), counts: [...counts].filter(inUse) };
  }

  private widen(): void {
    const wider = new Float64Array(BINS);
    for (const [bin, count] of this.counts.entries()) wider[BINS / 4 + (bin >> 1)] += count;
    this.counts = wider;
    this.limit *= 2;
  }
}
