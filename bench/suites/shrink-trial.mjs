// Shrinks one model, and runs the result. Usage: node shrink-trial.mjs MODEL [DTYPE]
import * as tf from 'tensorcast';
import { timeCalls } from '../lib/timing.mjs';

const [path, to] = process.argv.slice(2);
const start = performance.now();
const options = { to: /** @type {tf.DType} */ (to), blockSize: to === 'int4' ? 32 : undefined };
const result = to ? await tf.convertModel(path, { action: 'quantize', ...options }) : undefined;
const seconds = (performance.now() - start) / 1000;
const peakBytes = 1024 * process.resourceUsage().maxRSS;

let bytes = 0;
const before = tf.memory().numBytes;
const model = await tf.loadModel(result?.files ?? path, { onProgress: (_, read) => (bytes = read) });
const [{ dtype, shape }] = model.inputs;
const input = tf.ones(shape?.map((size) => size ?? 1) ?? [], dtype);
const run = () => {
  const outputs = model.run(input);
  return { dispose: () => tf.dispose(outputs) };
};
const [runNanoseconds] = await timeCalls([run], { rounds: 5, warmUpMs: 1000 });
input.dispose();
console.log(
  JSON.stringify({
    bytes,
    seconds,
    peakBytes,
    runNanoseconds,
    heldBytes: tf.memory().numBytes - before,
    snrDb: Math.min(...(result?.outputs ?? []).map(({ error }) => error?.snrDb ?? Infinity)),
    kept: result?.kept.length,
    layers: result?.tensors.length,
  }),
);
