import type { Value } from '../../../../../graph/dispatch/bind.js';
import * as ops from '../../../../../lib/ops.js';
import { countUpTo, inDType, numbersAs, sizeAlong } from '../../../../../lib/scalars.js';
import { cosineBasis, enclosingPowerOfTwo, melWeights, raisedCosine, wholeFrames } from '../../../../../lib/spectra.js';
import type { Attrs, Converters } from '../converter.js';

/** What TensorFlow takes the logarithm of, in place of a quieter band. */
const QUIETEST_BAND = 1e-12;

/** From [samples, channels] to [channels, frames, bins]. TensorFlow computes this and Mfcc in float64. */
function spectrogram([audio]: Value[], attrs: Attrs): Value {
  const [length, step] = [attrs.int('window_size'), attrs.int('stride')];
  if (length < 2 || step < 1)
    attrs.fail(`the window of ${length} must be 2 or more, and the stride of ${step} positive`);
  const frames = wholeFrames(inDType(ops.transpose(audio, [1, 0]), 'float64'), length, step, 1);
  const windowed = ops.multiply(frames, raisedCosine(length, length, 0.5));
  const spectrum = ops.rfft(windowed, enclosingPowerOfTwo(length));
  const [real, imaginary] = [ops.real, ops.imag].map((part) => ops.square(part(spectrum)));
  const power = inDType(ops.add(real, imaginary), 'float32');
  return attrs.bool('magnitude_squared') ? power : ops.sqrt(power);
}

function mfcc([power, sampleRate]: Value[], attrs: Attrs): Value {
  const [lower, upper] = [attrs.float('lower_frequency_limit'), attrs.float('upper_frequency_limit')];
  const [bands, coefficients] = [attrs.int('filterbank_channel_count'), attrs.int('dct_coefficient_count')];
  if (!(lower >= 0 && upper > lower)) attrs.fail(`the frequency limits ${lower} and ${upper} must rise from 0 or more`);
  if (coefficients < 1 || coefficients > bands)
    attrs.fail(`${bands} channels cannot give ${coefficients} coefficients`);
  const count = sizeAlong(power, 2);
  const bins = countUpTo(count, 'float64');
  const nyquist = ops.multiply(inDType(ops.reshape(sampleRate, new Int32Array()), 'float64'), 0.5);
  const perBin = ops.divide(nyquist, inDType(ops.subtract(count, 1), 'float64'));
  const [low, high] = [lower, upper].map((edge) => numbersAs(edge, 'float64'));
  // As in HTK, the bin that is nearest to the lower limit is left out.
  const isUsed = ops.greater(bins, ops.add(ops.divide(lower, perBin), 0.5));
  const triangles = melWeights(ops.multiply(bins, perBin), bands, low, high);
  const weights = ops.where(ops.expandDims(isUsed, 1), triangles, 0);
  const energies = ops.matmul(ops.sqrt(inDType(power, 'float64')), weights);
  const levels = ops.log(ops.maximum(energies, QUIETEST_BAND));
  return inDType(ops.matmul(levels, cosineBasis(ops.identity(bands), coefficients)), 'float32');
}

export const signalsConverters = (): Converters => ({
  FFT: ([x]) => ops.fft(x),
  IFFT: ([x]) => ops.ifft(x),
  RFFT: ([x, length]) => ops.rfft(x, length, { padded: false }),
  IRFFT: ([x, length]) => ops.irfft(x, length, { padded: false }),
  DecodeWav: ([file], attrs) =>
    ops.decodeWav(file, {
      desiredChannels: attrs.int('desired_channels'),
      desiredSamples: attrs.int('desired_samples'),
    }),
  AudioSpectrogram: spectrogram,
  Mfcc: mfcc,
});
