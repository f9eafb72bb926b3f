import './tfjs.mjs';
import { dirname, join } from 'node:path';
import * as tf from '@tensorflow/tfjs-core';
import * as keras from '@tensorflow/tfjs-layers';
import { BATCH, CLASSES, HEAD, labelsFor, NETWORKS, valuesFor } from '../keras/networks.mjs';
import { readBytes, readJson } from '../models/files.mjs';

/** @param {string} path */
export async function running(path) {
  const { modelTopology, weightsManifest } = await readJson(path);
  /** @type {{ paths: string[], weights: object[] }[]} */
  const groups = weightsManifest;
  const shards = await Promise.all(
    groups.flatMap(({ paths }) => paths.map((name) => readBytes(join(dirname(path), name)))),
  );
  const weightData = new Uint8Array(Buffer.concat(shards)).buffer;
  const weightSpecs = groups.flatMap(({ weights }) => weights);
  const model = await keras.loadLayersModel(tf.io.fromMemory({ modelTopology, weightSpecs, weightData }));
  const inputs = model.inputs.map(({ shape }) => {
    const sizes = shape.map((size, axis) => size ?? (axis === 0 ? 1 : 64));
    return { sizes, values: valuesFor(sizes) };
  });
  const feeds = () => inputs.map(({ sizes, values }) => tf.tensor(values, sizes));
  return () => tf.tidy(() => [model.predict(feeds())].flat()[0].dataSync());
}

/** @param {string} network */
export function fitting(network) {
  const { samples, input, layers } = NETWORKS[network];
  /** @param {string} name */
  const makerOf = (name) =>
    Reflect.get(keras.layers, Object.keys(keras.layers).find((key) => key.toLowerCase() === name.toLowerCase()) ?? '');
  const made = [...layers, HEAD].map(([name, options], i) =>
    makerOf(name)({ ...options, ...(i === 0 && { inputShape: input }) }),
  );
  const model = keras.sequential({ layers: made });
  model.compile({ optimizer: 'adam', loss: 'categoricalCrossentropy', metrics: ['accuracy'] });
  const x = tf.tensor(valuesFor([samples, ...input]), [samples, ...input]);
  const y = tf.tensor(labelsFor(samples), [samples, CLASSES]);
  return async () => (await model.fit(x, y, { batchSize: BATCH, verbose: 0 })).history.loss;
}
