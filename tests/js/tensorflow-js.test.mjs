// Runs each row of the manual's page on moving from TensorFlow.js, in both libraries.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import * as tensorcast from 'tensorcast';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../models/server.mjs';

const require = createRequire(import.meta.url);
const tfjs = Object.assign(
  {},
  ...['core', 'backend-cpu', 'converter', 'layers'].map((name) => require(`@tensorflow/tfjs-${name}`)),
);
tfjs.enableProdMode();

const page = readFileSync(new URL('../../docs/tensorflow-js.md', import.meta.url), 'utf8');
const rows = [...page.matchAll(/^\| (`.*) \|$/gm)].map(([, row]) => row.split(' | '));
const spansIn = (cell) => [...cell.matchAll(/`(.+?)`/g)].map(([, code]) => code);

const float = { type: 'DT_FLOAT' };
const weights = { paths: ['w.bin'], weights: [{ name: 'dense/kernel', shape: [3, 1], dtype: 'float32' }] };
const dense = {
  class_name: 'Dense',
  config: { name: 'dense', units: 1, use_bias: false, batch_input_shape: [null, 3] },
};
const nodes = [
  { name: 'x', op: 'Placeholder', attr: { dtype: float, shape: { shape: { dim: [{ size: '-1' }, { size: '3' }] } } } },
  { name: 'dense/kernel', op: 'Const', attr: { dtype: float, value: { tensor: { dtype: 'DT_FLOAT' } } } },
  { name: 'y', op: 'MatMul', input: ['x', 'dense/kernel'], attr: { T: float } },
];
const modelJson = (modelTopology) => JSON.stringify({ modelTopology, weightsManifest: [weights] });
const FILES = new Map([
  ['model.json', modelJson({ node: nodes, versions: { producer: 1 } })],
  ['layers.json', modelJson({ class_name: 'Sequential', config: { name: 'net', layers: [dense] } })],
  ['w.bin', Buffer.from(Float32Array.of(1, -2, 0.5).buffer)],
]);

/** The values that the page's rows name. */
async function scopeOf(tf, site) {
  const floats = (values) => (tf === tfjs ? tf.tensor(values) : tf.constant(values, 'float32'));
  const picture = { width: 5, height: 4, data: Uint8Array.from({ length: 80 }, (_, i) => (i * 37) % 256) };
  const x = floats([
    [3, 1, 4],
    [1, 5, 9],
  ]);
  const w = tf === tfjs ? tf.variable(x) : new tf.Variable(x);
  onTestFinished(() => w.dispose());
  return {
    ...{ tf, x, w, picture, input: x, url: `${site}model.json`, layersUrl: `${site}layers.json` },
    model: await (tf.loadModel ?? tf.loadGraphModel)(`${site}model.json`),
    image: floats(tensorcast.image.fromPixels(picture).toArray()),
    boxes: floats([
      [0, 0, 0.6, 0.6],
      [0.1, 0, 0.6, 0.7],
      [0.5, 0.5, 1, 1],
    ]),
    scores: floats([0.8, 0.9, 0.3]),
    requestInit: { headers: { key: 'k' } },
    sign: async (path) => `${site}${path}?signed`,
  };
}

/** Runs statements, and gives the value of the last. */
async function evaluate(tf, code) {
  const scope = await scopeOf(tf, (await serve(FILES)).url);
  const body = code.replace(/^(.*; )?/, '$1return ');
  return new (async () => {}).constructor(...Object.keys(scope), body)(...Object.values(scope));
}

const valuesOf = (value) =>
  value?.arraySync?.() ?? value?.toArray?.() ?? (ArrayBuffer.isView(value) ? [...value] : value);
const dtypesOf = (value) => [value].flat().map((item) => item?.dtype);

function closeTo(value) {
  if (Array.isArray(value)) return value.map(closeTo);
  return typeof value === 'number' ? expect.closeTo(value, 3) : value?.dtype ? closeTo(valuesOf(value)) : value;
}

const [same, different] = [2, 5].map((cells) => rows.filter((row) => row.length === cells));

test('every row is of one of the two kinds', () => {
  expect([same.length > 40, different.length > 10, same.length + different.length]).toEqual([true, true, rows.length]);
});

test.each(same)('%s is %s', async (theirs, ours) => {
  for (const [before, after] of spansIn(theirs).flatMap((code) => spansIn(ours).map((other) => [code, other]))) {
    const [want, got] = [await evaluate(tfjs, before), await evaluate(tensorcast, after)];
    expect(Array.isArray(got) ? got.map(valuesOf) : valuesOf(got)).toEqual(closeTo(valuesOf(want)));
    expect(dtypesOf(got)).toEqual(dtypesOf(want));
  }
});

test.each(different)('%s gives %s, and %s gives %s', async (theirs, theirResult, ours, ourResult) => {
  const stated = (cell) => new Function(`return ${spansIn(cell)[0]}`)();
  expect(valuesOf(await evaluate(tfjs, spansIn(theirs)[0]))).toEqual(stated(theirResult));
  const got = evaluate(tensorcast, spansIn(ours)[0]);
  if (ourResult === 'Refused') await expect(got).rejects.toBeInstanceOf(tensorcast.TensorcastError);
  else expect(valuesOf(await got)).toEqual(stated(ourResult));
  expect(ourResult).not.toBe(theirResult);
});
