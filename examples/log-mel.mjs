// A speech model's front end, ported line by line from tests/functions/generator/ports.py.
// Run it with: node examples/log-mel.mjs
import { fileURLToPath } from 'node:url';
import * as tf from 'tensorcast';

/**
 * From samples at 16 kHz to 40 log-mel bands and 13 cepstral coefficients for every 10 ms.
 * @param {tf.Tensor} samples
 */
export function logMel(samples) {
  const emphasized = samples.index('1:').subtract(samples.index(':-1').multiply(0.97));
  const power = tf.signal.stft(emphasized, 400, 160, { fftLength: 512 }).abs().square();
  const weights = tf.signal.linearToMelWeightMatrix({
    numMelBins: 40,
    numSpectrogramBins: 257,
    sampleRate: 16000,
    lowerEdgeHertz: 20,
    upperEdgeHertz: 7600,
  });
  const bands = power.matmul(weights).add(1e-6).log();
  return [bands, tf.signal.mfccsFromLogMelSpectrograms(bands).index('..., :13')];
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  // A rising tone. For a file, use tf.audio.decodeWav(bytes).audio.index(':, 0').
  const time = tf.range(4000, { dtype: 'float32' }).divide(16000);
  const [bands] = tf.tidy(() =>
    logMel(
      tf.sin(
        time
          .multiply(9000)
          .add(300)
          .multiply(time)
          .multiply(2 * Math.PI),
      ),
    ),
  );
  console.log('The loudest band of each frame:', bands.argMax(1).data().join(' '));
}
