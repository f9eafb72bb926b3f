// Makes the files that the suite times, once, beside the race's models. Each case is a folder as the race has them.
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as tf from 'tensorcast';
import { runWithTensorFlow } from '../../scripts/lib/oracle.mjs';
import { announce, run } from '../../scripts/lib/shell.mjs';
import { modelsFolder } from '../models/prepare.mjs';

export const DENSE_SIDE = 4096;

/** @param {string} name @returns {{ model: string, dtype: string, shape: number[] }} */
export const describeCase = (name) => JSON.parse(readFileSync(join(modelsFolder, name, 'case.json'), 'utf8'));

/**
 * Gives the name of a case, after having `fill` make its model if it is new. The tests check results, so it has none.
 * @param {string} name
 * @param {{ model: string, dtype: string, shape: readonly number[] }} description
 * @param {(folder: string) => void} fill
 */
function timedCase(name, { model, dtype, shape }, fill) {
  const folder = join(modelsFolder, name);
  if (existsSync(join(folder, 'case.json'))) return name;
  announce(`Making ${folder}`);
  mkdirSync(folder, { recursive: true });
  fill(folder);
  const input = tf.tidy(() => {
    const values = tf.random.statelessUniform([...shape], [1, 2]);
    // Integers may be indices into a small table.
    return (dtype === 'int32' ? tf.cast(tf.round(values), 'int32') : values).bytes();
  });
  writeFileSync(join(folder, 'input.bin'), input);
  writeFileSync(join(folder, 'outputs.bin'), '');
  writeFileSync(join(folder, 'case.json'), JSON.stringify({ model, dtype, shape, lengths: [] }));
  return name;
}

/** The race's graph models as int8 files. @param {string[]} names */
export function int8Files(names) {
  /** @param {string} name */
  const file = (name) => join(modelsFolder, name, 'int8.tflite');
  const missing = names.filter((name) => !existsSync(file(name)));
  if (missing.length > 0) runWithTensorFlow('bench/models/convert/to_int8.py', [modelsFolder, ...missing]);
  return names.map((name) =>
    timedCase(`${name}-tflite-int8`, { ...describeCase(name), model: 'model.tflite' }, (folder) =>
      copyFileSync(file(name), join(folder, 'model.tflite')),
    ),
  );
}

/** A case with all its layers' weights narrowed by `tensorcast quantize`. @param {string} name @param {'int8' | 'int4'} dtype */
export function quantized(name, dtype) {
  const description = describeCase(name);
  return timedCase(`${name}-${dtype}`, { ...description, model: 'shrunk/model.json' }, (folder) => {
    const paths = [join(modelsFolder, name, description.model), join(folder, 'shrunk')];
    const flags = ['--to', dtype, '--rounding', 'nearest', '--min-snr', 'none', '--force'];
    run(process.execPath, ['dist/cli.js', 'quantize', ...paths, ...flags], { stdio: 'ignore' });
  });
}

/** One large matrix product, as a TensorFlow.js graph model. */
export function denseLayer() {
  return timedCase('dense', { model: 'model.json', dtype: 'float32', shape: [1, DENSE_SIDE] }, (folder) => {
    const float = { type: 'DT_FLOAT' };
    const shape = { shape: { dim: [{ size: 1 }, { size: DENSE_SIDE }] } };
    const node = [
      { name: 'x', op: 'Placeholder', attr: { dtype: float, shape } },
      { name: 'weights', op: 'Const', attr: { dtype: float } },
      { name: 'y', op: 'MatMul', input: ['x', 'weights'], attr: { T: float } },
    ];
    const weights = [{ name: 'weights', dtype: 'float32', shape: [DENSE_SIDE, DENSE_SIDE] }];
    const model = { modelTopology: { node }, weightsManifest: [{ paths: ['weights.bin'], weights }] };
    writeFileSync(join(folder, 'model.json'), JSON.stringify(model));
    writeFileSync(
      join(folder, 'weights.bin'),
      tf.tidy(() => tf.random.statelessNormal(weights[0].shape, [1, 2]).bytes()),
    );
  });
}

/** The .tflite files under a folder that have one input and compute in float32. @param {string} root */
export async function floatFiles(root) {
  const cases = [];
  for (const entry of readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.tflite'))
    .sort()) {
    const path = join(root, entry);
    const model = await tf.loadModel(path).catch(() => undefined);
    const [input, ...others] = model?.inputs ?? [];
    const shape = input?.shape?.map((size) => size ?? 1);
    if (model && shape && others.length === 0 && (input.dtype === 'float32' || input.dtype === 'int32')) {
      const steps = tf.tidy(() => model.profile(tf.zeros(shape, input.dtype)));
      const title = basename(entry, '.tflite');
      const description = { model: 'model.tflite', dtype: input.dtype, shape };
      const copy = (/** @type {string} */ folder) => copyFileSync(path, join(folder, 'model.tflite'));
      const isFloat = !steps.some(({ ops }) => ops.some((op) => op.startsWith('quantized.')));
      if (isFloat) cases.push({ title, name: timedCase(`file-${title}-${statSync(path).size}`, description, copy) });
    }
    model?.dispose();
  }
  return cases;
}
