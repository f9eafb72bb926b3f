// Runs a model and its smaller twin on the same inputs, and times the original's layers.
import * as tf from 'tensorcast';
import { valuesText } from '../../text/values-text.js';
import type { Layer, Output } from '../protocol.js';

/** Browsers blunt their clocks to as much as a millisecond, so quick layers are timed over many runs. */
const TIMING_MS = 40;
const MOST_TIMED_RUNS = 200;
/** A longer vector of scores shows only its highest. */
const MOST_SCORES = 12;
const TOP_SCORES = 5;

const numbersOf = (x: tf.Tensor) => [...tf.cast(x, 'float32').data<Float32Array>()];

function scoresOf(output: tf.Tensor, smaller: tf.Tensor | undefined): Output['scores'] {
  const isVector = output.size > 1 && output.size === output.shape.at(-1);
  if (!isVector || tf.dtypeInfo(output.dtype).kind !== 'float') return undefined;
  const values = numbersOf(output);
  const sum = values.reduce((a, b) => a + b);
  if (!values.every((value) => value >= 0) || !(Math.abs(sum - 1) < 0.01)) return undefined;
  const others = smaller?.size === output.size ? numbersOf(smaller) : undefined;
  const scores = values.map((value, index) => ({ index, value, smaller: others?.[index] }));
  return scores.length > MOST_SCORES ? scores.sort((a, b) => b.value - a.value).slice(0, TOP_SCORES) : scores;
}

function errorOf(output: tf.Tensor, smaller: tf.Tensor): Output['error'] {
  if (String(output.shape) !== String(smaller.shape)) return 'another shape';
  if (output.dtype === 'string')
    return JSON.stringify(output.toArray()) === JSON.stringify(smaller.toArray()) ? 'exact' : 'other text';
  const parts = (x: tf.Tensor) =>
    x.dtype.startsWith('complex') ? tf.stack([tf.real(x), tf.imag(x)]) : tf.cast(x, 'float64');
  return tf.compare(parts(output), parts(smaller));
}

/** `keepPace` runs the twin as often, since a run may change a model's state. */
function timeLayers(profile: () => readonly tf.ProfileEntry[], keepPace: () => void): Layer[] {
  const layers = new Map<string, Layer>();
  let runs = 0;
  for (
    const start = performance.now();
    runs < MOST_TIMED_RUNS && (runs === 0 || performance.now() - start < TIMING_MS);
    runs++
  ) {
    for (const { name, ops, dtype, shape, milliseconds } of profile()) {
      const key = `${name} ${ops}`;
      const earlier = layers.get(key)?.milliseconds ?? 0;
      layers.set(key, { name, ops: ops.join(', '), dtype, shape, milliseconds: earlier + milliseconds });
    }
    keepPace();
  }
  return [...layers.values()].map((layer) => ({ ...layer, milliseconds: layer.milliseconds / runs }));
}

export function measure(
  original: tf.Model,
  smaller: tf.Model | undefined,
  feeds: Map<string, tf.Tensor>,
  signature: string | undefined,
): { outputs: Output[]; layers: Layer[] } {
  const options = { signature };
  const outputs = tf.tidy(() => {
    const [results, others] = [original.run(feeds, options), smaller?.run(feeds, options)];
    return Object.entries(results).map(([name, output]) => ({
      name,
      dtype: output.dtype,
      shape: output.shape,
      text: valuesText(output),
      scores: scoresOf(output, others?.[name]),
      error: others?.[name] && errorOf(output, others[name]),
    }));
  });
  const keepPace = () => tf.tidy(() => void smaller?.run(feeds, options));
  return { outputs, layers: timeLayers(() => original.profile(feeds, options), keepPace) };
}
