import type { Asked, DTypeOptions, Integer, Result } from '../../graph/operand-types.js';
import { inDType } from '../../lib/scalars.js';
import { raisedCosine } from '../../lib/spectra.js';
import { type DTypeLike, typeNamed } from '../../runtime/dtypes.js';
import { compose } from '../calling/invoke.js';
import { dtypeOr, flag, integer, reject } from '../calling/operands.js';

/** Options of a window. */
export interface WindowOptions<D extends DTypeLike = DTypeLike> extends DTypeOptions<D> {
  /** True by default, for spectra: the window is one sample short of symmetric. As in TensorFlow, an odd length ignores it. */
  periodic?: boolean;
}

/** A window of the given length, float32 by default. */
export type WindowOp = <L extends Integer, D extends DTypeLike = never>(
  windowLength: L,
  options?: WindowOptions<D>,
) => Result<L, Asked<D, 'float32'>>;

function cosineWindow<Results>(caller: string, args: readonly unknown[], mean: number): Results {
  return compose(
    caller,
    'windowLength; periodic dtype',
    args,
    (given: unknown, { periodic = true, dtype }: WindowOptions) => {
      const [length, type] = [integer('windowLength', given, 0), dtypeOr(dtype, 'float32')];
      if (typeNamed(type).info.kind !== 'float') reject('dtype', 'a float', type);
      const period = flag('periodic', periodic) && length % 2 === 0 ? length : length - 1;
      return inDType(length === 1 ? raisedCosine(1, 1, 1) : raisedCosine(length, period, mean), type);
    },
  );
}

/** The Hann window. */
export const hannWindow: WindowOp = (...args) => cosineWindow('signal.hannWindow', args, 0.5);
/** The Hamming window. */
export const hammingWindow: WindowOp = (...args) => cosineWindow('signal.hammingWindow', args, 0.54);
