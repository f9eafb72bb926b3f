import * as tf from 'tensorcast';
import { BATCH, CLASSES, HEAD, labelsFor, NETWORKS, valuesFor } from './networks.mjs';

/** @param {tf.Model} model */
function runner(model) {
  const inputs = model.inputs.map(({ name, shape }) => {
    const sizes = (shape ?? []).map((size, axis) => size ?? (axis === 0 ? 1 : 64));
    return { name, sizes, values: valuesFor(sizes) };
  });
  const feeds = () => inputs.map(({ name, sizes, values }) => [name, tf.constant(values, 'float32', sizes)]);
  return () => tf.tidy(() => Object.values(model.run(Object.fromEntries(feeds())))[0].data());
}

/** @param {string} path */
export const running = async (path) => runner(await tf.loadModel(path));

/** The nanoseconds to a loaded model and to its first result, and the bytes by which the process grew on the way. @param {string} path */
export async function starting(path) {
  const [start, before] = [performance.now(), process.memoryUsage.rss()];
  const model = await tf.loadModel(path);
  const [loaded, peakLoaded] = [performance.now(), process.resourceUsage().maxRSS];
  runner(model)();
  const [loading, toResult] = [loaded, performance.now()].map((end) => (end - start) * 1e6);
  const [peakLoading, peakToResult] = [peakLoaded, process.resourceUsage().maxRSS].map((peak) => 1024 * peak - before);
  return { loading, toResult, peakLoading, peakToResult };
}

/** @param {string} network */
export function fitting(network) {
  const { samples, input, layers } = NETWORKS[network];
  const made = [...layers, HEAD].map(([name, options]) =>
    Reflect.construct(Reflect.get(tf.keras.layers, name), [options]),
  );
  const model = new tf.keras.Sequential([tf.keras.Input({ shape: input }), ...made]);
  model.compile({ optimizer: 'adam', loss: 'categorical_crossentropy', metrics: ['accuracy'] });
  const x = tf.constant(valuesFor([samples, ...input]), 'float32', [samples, ...input]);
  const y = tf.constant(labelsFor(samples), 'float32', [samples, CLASSES]);
  return async () => (await model.fit(x, y, { batchSize: BATCH, verbose: 0 })).history.loss;
}
