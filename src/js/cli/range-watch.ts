import { type DType, dtypeInfo } from '../dtypes.js';
import type { ErrorSums } from '../ops/compare.js';
import type { Tensor } from '../tensor.js';
import { plural } from './terminal.js';

/** Counts the values that a cast's target cannot hold. */
export class RangeWatch {
  private clamped = 0;
  private madeNonFinite = 0;
  private lostNaNs = 0;
  private readonly low: number;
  private readonly high: number;

  constructor(private readonly dtype: DType) {
    const { kind, min, max } = dtypeInfo(dtype);
    this.high = Number(max);
    this.low = kind === 'float' ? -this.high : Number(min);
  }

  /** Looks at one piece. Its error sums usually show that there is nothing to count. */
  add(x: Tensor, result: Tensor, sums: ErrorSums): void {
    const { low, high } = this;
    // No value is larger than the root of the sum of squares. The margin covers that sum's rounding.
    if (sums.nonFinite === 0 && 1.01 * Math.sqrt(sums.sumSquaredReference) < Math.min(high, -low)) return;
    const before = x.data() as Float32Array | Float64Array;
    let after: ReturnType<Tensor['data']> | undefined;
    for (let i = 0; i < before.length; i++) {
      const value = before[i];
      if (value >= low && value <= high) continue;
      after ??= result.data();
      const became = Number(after[i]);
      if (Object.is(became, value)) continue;
      if (Number.isNaN(value)) this.lostNaNs++;
      else if (Number.isFinite(became)) this.clamped++;
      else this.madeNonFinite++;
    }
  }

  get overflow(): number {
    return this.clamped + this.madeNonFinite;
  }

  warnings(): string[] {
    const { dtype, clamped, madeNonFinite, lostNaNs } = this;
    const [low, high] = [this.low, this.high].map((limit) => (Math.abs(limit) < 1e10 ? limit : limit.toExponential(2)));
    const overflowed = (count: number) =>
      `${plural(count, 'value')} overflowed ${dtype} (${low} to ${high}) and became`;
    const became = dtypeInfo(dtype).hasInfinity ? 'infinite' : 'NaN';
    return [
      madeNonFinite && `${overflowed(madeNonFinite)} ${became}; pass --saturate to clamp instead`,
      clamped && `${overflowed(clamped)} the nearest limit`,
      lostNaNs && `${plural(lostNaNs, 'NaN')} became 0, since ${dtype} has none`,
    ].filter((warning) => typeof warning === 'string');
  }
}
