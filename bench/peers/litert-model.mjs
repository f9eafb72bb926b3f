import { loadAndCompile, loadLiteRt, Tensor } from '@litertjs/core';
import { readBytes } from '../models/files.mjs';

/** LiteRT.js loads its runtime as a page or a worker would, so Node has to pass for a worker. */
function poseAsWorker() {
  const { readFileSync } = process.getBuiltinModule('node:fs');
  const folder = process
    .getBuiltinModule('node:url')
    .fileURLToPath(import.meta.resolve('./node_modules/@litertjs/core/wasm/'));
  Object.assign(globalThis, {
    self: globalThis,
    require: process.getBuiltinModule('node:module').createRequire(folder),
    __dirname: folder,
    /** @param {string} script */
    importScripts(script) {
      Object.assign(globalThis, {
        __filename: script,
        Module: { printErr() {}, wasmBinary: readFileSync(`${script.slice(0, -2)}wasm`) },
      });
      process.getBuiltinModule('node:vm').runInThisContext(readFileSync(script, 'utf8'));
    },
  });
  if (!('navigator' in globalThis)) Object.assign(globalThis, { navigator: {} });
  // It reports at length that Node has no GPU.
  console.warn = () => {};
  return folder;
}

await loadLiteRt('document' in globalThis ? './' : poseAsWorker());

/** @type {import('../race/contender.js').ModelLoader} */
export async function loadModel(folder, { shape }) {
  const model = await loadAndCompile(await readBytes(`${folder}model.tflite`), { accelerator: 'wasm' });
  return async (values) => {
    const input = new Tensor(values, shape);
    /** @type {import('../race/contender.js').Untyped[]} */
    const outputs = await model.run([input]);
    const arrays = outputs.map((output) => output.toTypedArray());
    for (const tensor of [input, ...outputs]) tensor.delete();
    return arrays;
  };
}
