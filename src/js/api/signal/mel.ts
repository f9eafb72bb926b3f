import { GraphNode } from '../../graph/node.js';
import type { Asked, DTypeOptions, Operand, UnaryFunction } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { countUpTo, inDType, numbersAs, sizeAlong } from '../../lib/scalars.js';
import { cosineBasis, melWeights } from '../../lib/spectra.js';
import { type DTypeLike, typeNamed } from '../../runtime/dtypes.js';
import type { Tensor } from '../../runtime/tensor.js';
import { compose } from '../calling/invoke.js';
import { dtypeOr, floatOperand, integer, operand, quantity, reject, requireKind } from '../calling/operands.js';
import { multiply } from '../elementwise.js';

/** Options of `signal.linearToMelWeightMatrix`. */
export interface MelOptions<D extends DTypeLike = DTypeLike> extends DTypeOptions<D> {
  /** 20 by default. */
  numMelBins?: number;
  /** `fftLength / 2 + 1`, and 129 by default. */
  numSpectrogramBins?: number;
  /** In hertz, 8000 by default. */
  sampleRate?: Operand;
  /** 125 by default. */
  lowerEdgeHertz?: number;
  /** 3800 by default, and at most half the sample rate. */
  upperEdgeHertz?: number;
}

/** The matrix that a spectrogram is multiplied by to give bands on the mel scale of HTK. */
export const linearToMelWeightMatrix: <D extends DTypeLike = never>(
  options?: MelOptions<D>,
) => Tensor<Asked<D, 'float32'>> = (...args) =>
  compose(
    'signal.linearToMelWeightMatrix',
    '; numMelBins numSpectrogramBins sampleRate lowerEdgeHertz upperEdgeHertz dtype',
    args,
    (options: MelOptions) => {
      const {
        numMelBins = 20,
        numSpectrogramBins = 129,
        sampleRate = 8000,
        lowerEdgeHertz = 125,
        upperEdgeHertz = 3800,
      } = options;
      const [bands, bins] = [
        integer('numMelBins', numMelBins, 1),
        integer('numSpectrogramBins', numSpectrogramBins, 1),
      ];
      const [lower, upper] = [quantity('lowerEdgeHertz', lowerEdgeHertz), quantity('upperEdgeHertz', upperEdgeHertz)];
      const dtype = dtypeOr(options.dtype, 'float32');
      if (typeNamed(dtype).info.kind !== 'float') reject('dtype', 'a float', dtype);
      if (!(lower >= 0 && lower < upper)) reject('lowerEdgeHertz', `from 0 to below upperEdgeHertz, ${upper}`, lower);
      if (!(sampleRate instanceof GraphNode || upper <= quantity('sampleRate', sampleRate) / 2)) {
        reject('upperEdgeHertz', 'at most half the sample rate', upper);
      }
      const perBin = multiply(inDType(operand(sampleRate, 'float64'), 'float64'), 0.5 / Math.max(bins - 1, 1));
      const hertz = multiply(countUpTo(bins, 'float64'), perBin);
      return inDType(melWeights(hertz, bands, numbersAs(lower, 'float64'), numbersAs(upper, 'float64')), dtype);
    },
  );

/** The cepstral coefficients along the last axis, scaled as in HTK. Slice off as many as are needed. */
export const mfccsFromLogMelSpectrograms: UnaryFunction = (...args) =>
  compose('signal.mfccsFromLogMelSpectrograms', 'logMelSpectrograms', args, (given: unknown) => {
    const x = requireKind(floatOperand(given), 'float');
    const bands = sizeAlong(x, -1);
    const product = ops.matmul(ops.reshape(x, [-1, bands]), inDType(cosineBasis(bands, bands), x.dtype));
    return ops.reshape(product, ops.shape(x));
  });
