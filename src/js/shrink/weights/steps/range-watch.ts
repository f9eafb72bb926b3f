import { type ErrorSums, summarizeError } from '../../../api/compare.js';
import { type DType, dtypeInfo } from '../../../runtime/dtypes.js';
import type { Tensor } from '../../../runtime/tensor.js';
import type { Context, WeightsWarning } from '../context.js';
import { plural } from '../wording.js';

/** Below this, the error is over a tenth of the values. float4 does not reach it at its best, so it has its own. */
const POOR_SNR_DB = 20;
const POOR_FLOAT4_SNR_DB = 10;

/** Notices the values that a cast's target cannot hold: too large for it, or too small. */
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

  /** `sums` covers the whole tensor. */
  warnings(sums: ErrorSums, { spell }: Context): WeightsWarning[] {
    const { dtype, clamped, madeNonFinite, lostNaNs } = this;
    const [low, high] = [this.low, this.high].map((limit) => (Math.abs(limit) < 1e10 ? limit : limit.toExponential(2)));
    const overflowed = (count: number, became: string, remedy?: string): WeightsWarning => ({
      kind: 'overflow',
      message: `${plural(count, 'value')} overflowed ${dtype} (${low} to ${high}) and became ${became}`,
      remedy,
    });
    const warnings: WeightsWarning[] = [];
    if (madeNonFinite) {
      const became = dtypeInfo(dtype).hasInfinity ? 'infinite' : 'NaN';
      warnings.push(overflowed(madeNonFinite, became, `pass ${spell('saturate')} to clamp instead`));
    }
    if (clamped) warnings.push(overflowed(clamped, 'the nearest limit'));
    if (lostNaNs) {
      warnings.push({ kind: 'non-finite', message: `${plural(lostNaNs, 'NaN')} became 0, since ${dtype} has none` });
    }
    const underflow = this.overflow ? undefined : this.underflow(sums);
    return underflow ? [...warnings, underflow] : warnings;
  }

  private underflow(sums: ErrorSums): WeightsWarning | undefined {
    const { dtype } = this;
    // The squares of the smallest float64 values underflow as well.
    const snrDb = sums.sumSquaredReference === 0 ? 0 : summarizeError(sums).snrDb;
    if (sums.maxAbsError === 0 || snrDb >= (dtype === 'float4_e2m1fn' ? POOR_FLOAT4_SNR_DB : POOR_SNR_DB))
      return undefined;
    return {
      kind: 'precision',
      message: `its values are too small for a plain cast to ${dtype}, which leaves a signal-to-noise ratio of ${snrDb.toFixed(1)} dB`,
      remedy: 'quantize scales them to fill the range first',
    };
  }
}
