import './tfjs.mjs';
import { loadGraphModel } from '@tensorflow/tfjs-converter';
import * as tf from '@tensorflow/tfjs-core';
import { readBytes, readJson } from '../models/files.mjs';

/** @type {import('../race/contender.js').ModelLoader} */
export async function loadModel(folder, { model: file, shape }) {
  const json = await readJson(folder + file);
  const [{ paths, weights }] = json.weightsManifest;
  const { buffer } = await readBytes(folder + paths[0]);
  const model = await loadGraphModel(tf.io.fromMemory({ ...json, weightSpecs: weights, weightData: buffer }));
  return (values) => tf.tidy(() => [model.execute(tf.tensor(values, shape))].flat().map((output) => output.dataSync()));
}
