// The contender that only multiplies and adds in registers, with fused multiply-add if the engine has it.
import { readBytes } from './files.mjs';

/** @type {import('../race/contender.js').ModelLoader} */
export async function loadModel(folder) {
  const fused = await readBytes(`${folder}fused.wasm`);
  const bytes = WebAssembly.validate(fused) ? fused : await readBytes(`${folder}plain.wasm`);
  const run = /** @type {() => void} */ ((await WebAssembly.instantiate(bytes)).instance.exports.run);
  return () => {
    run();
    return [];
  };
}
