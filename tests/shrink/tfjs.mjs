// Runs what `convert` writes in TensorFlow.js itself.
import { createRequire } from 'node:module';
import * as tf from 'tensorcast';

const require = createRequire(import.meta.url);
const tfjs = require('@tensorflow/tfjs-core');
require('@tensorflow/tfjs-backend-cpu');
const { loadGraphModel } = require('@tensorflow/tfjs-converter');
tfjs.env().set('PROD', true);

function toTheirs(x) {
  if (x.dtype === 'string') return tfjs.tensor(x.data(), x.shape, 'string');
  if (x.dtype === 'complex64') return tfjs.complex(toTheirs(tf.math.real(x)), toTheirs(tf.math.imag(x)));
  return tfjs.tensor(Array.from(x.data(), Number), x.shape, x.dtype.includes('int') ? 'int32' : x.dtype);
}

function toOurs(x) {
  if (x.dtype === 'complex64') return tf.complex(toOurs(tfjs.real(x)), toOurs(tfjs.imag(x)));
  return tf.constant(Array.from(x.dataSync(), x.dtype === 'bool' ? Boolean : undefined), x.dtype, x.shape);
}

/** Gives the signature's inputs and outputs, and a function from our tensors to our tensors. */
export async function openInTensorFlowJs(files) {
  const json = JSON.parse(await files.at(-1).text());
  const weightData = await new Blob(files.slice(0, -1)).arrayBuffer();
  const model = await loadGraphModel(
    tfjs.io.fromMemory({ ...json, weightSpecs: json.weightsManifest[0].weights, weightData }),
  );
  const [inputs, outputs] = [json.signature.inputs, json.signature.outputs].map(Object.keys);
  async function run(values, names = outputs) {
    const fed = Object.fromEntries(Object.entries(values).map(([name, x]) => [name, toTheirs(x)]));
    // It warns of every model that `execute` could have run.
    const { warn } = console;
    console.warn = () => {};
    try {
      const results = [await model.executeAsync(fed, names)].flat();
      return Object.fromEntries(names.map((name, i) => [name, toOurs(results[i])]));
    } finally {
      console.warn = warn;
    }
  }
  return { inputs, outputs, run };
}
