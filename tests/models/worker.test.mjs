// tensorcast/worker in Node. tests/page has it in browsers, and tests/package under each bundler.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import * as tf from 'tensorcast';
import { loadModel } from 'tensorcast/worker';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { serve } from './server.mjs';
import { bytesOf, decodeAll, expectOutputs, expectRejection, models, readCases } from './support.mjs';

const root = fileURLToPath(new URL('../..', import.meta.url));

async function load(source, options) {
  const model = await loadModel(models[source]?.files ?? source, options);
  onTestFinished(() => model.dispose());
  return model;
}

test.each(['keras/dense', 'module/vocabulary', 'tfjs/table', 'frozen/recurrence'])(
  '%s gives what TensorFlow gives',
  async (id) => {
    const model = await load(id);
    for (const { signature, inputs, want } of models[id].calls) {
      expectOutputs(await model.run(decodeAll(inputs), { signature, outputs: Object.keys(want) }), want);
    }
  },
);

test('each format, and each library, is sent for when a model needs it', async () => {
  const image = tf.ones([1, 8, 8, 1]);
  for (const path of [`${root}samples/digits-cnn`, `${root}samples/digits.keras`]) {
    const [here, there] = [await tf.loadModel(path, { reproducible: true }), await load(path, { reproducible: true })];
    expect([there.inputs, there.outputs, there.signatures]).toEqual([here.inputs, here.outputs, here.signatures]);
    expect((await there.run(image)).scores.data()).toEqual(here.run(image).scores.data());
    expect((await there.profile(image)).map(({ ops }) => ops)).toEqual(here.profile(image).map(({ ops }) => ops));
  }
  for (const { bytes, calls } of readCases('reports').filter(({ id }) =>
    /DecodePng|string-parts|gradient-inside/.test(id),
  )) {
    const inputs = decodeAll(calls[0].inputs);
    const [got, want] = [
      await (await load(bytesOf(bytes))).run(inputs),
      (await tf.loadModel(bytesOf(bytes))).run(inputs),
    ];
    expect(got.y0.data()).toEqual(want.y0.data());
  }
});

describe('calls', () => {
  test('are done in order, on a snapshot of their inputs, and leave nothing behind', async () => {
    const model = await load('module/counter');
    const before = tf.memory().numTensors;
    const values = Float32Array.of(1);
    const calls = [
      tf.tidy(() => [model.run(tf.constant([1], 'float32'))])[0],
      model.run(values),
      model.run({ x: [5] }),
    ];
    values[0] = 100;
    const results = await Promise.all([...calls, model.resetState(), model.run(new Map([['x', values]]))]);
    expect(results.map((outputs) => outputs?.after.item())).toEqual([3, 5, 15, undefined, 201]);
    tf.dispose(results);
    expect(tf.memory().numTensors).toBe(before);
  });

  test('are refused as on the main thread, and the next one runs', async () => {
    const [here, there] = [await tf.loadModel(models['keras/dense'].files), await load('keras/dense')];
    for (const args of [[[[1, 2]]], [{ y: 1 }], [[[1, 2, 3]], { outputs: 'none' }]]) {
      const { code, message, context } = await (async () => here.run(...args))().catch((error) => error);
      expect((await expectRejection(there.run(...args), code, message)).context).toEqual(context);
    }
    await expectRejection(there.run({ x: () => 1 }), 'INVALID_FEED', 'a function');
    expect((await there.run([[1, 2, 3]])).scores.shape).toEqual([1, 2]);
  });

  test('that are cancelled while they wait are never run', async () => {
    const model = await load('module/counter');
    const controller = new AbortController();
    const calls = [model.run([1]), model.run([1], { signal: controller.signal }), model.run([1])];
    controller.abort('not wanted');
    await expect(calls[1]).rejects.toBe('not wanted');
    expect((await calls[2]).calls.item()).toBe(2);
  });

  test('that never end can be cancelled, and the model goes on working', async () => {
    const model = await load('module/collatz');
    const endless = model.run(0, { maxIterations: Infinity, signal: AbortSignal.timeout(50) });
    const next = model.run(4);
    await expect(endless).rejects.toMatchObject({ name: 'TimeoutError' });
    expect((await next).path.toArray()).toEqual([2, 1]);
  });

  test('are rejected when the model is disposed of', async () => {
    const model = await load('module/collatz');
    const calls = [model.run(0, { maxIterations: Infinity }), model.run(4)];
    tf.dispose({ model });
    await Promise.all([...calls, model.run(4)].map((call) => expectRejection(call, 'DISPOSED')));
  });
});

describe('loading', () => {
  test('reports progress, asks for URLs and sends headers', async () => {
    const { url, requests } = await serve(models['tfjs/float32'].files);
    const onProgress = vi.fn();
    const options = {
      onProgress,
      resolveUrl: (path) => new URL(`${path}?signed`, url),
      fetchOptions: { headers: new Headers({ key: 'k' }) },
    };
    await load(new URL('model.json', url), options);
    expect(onProgress.mock.lastCall[0]).toBe(1);
    expect(new Set(requests.map(({ url, headers }) => `${url.split('?')[1]} ${headers.key}`))).toEqual(
      new Set(['signed k']),
    );
  });

  test('is refused with its code, and can be cancelled', async () => {
    const controller = new AbortController();
    const { url } = await serve(new Map(), (path) => path === 'slow.json' && (controller.abort('enough') || true));
    await expectRejection(loadModel(`${url}model.json`), 'INVALID_FILE', 'HTTP 404');
    await expectRejection(loadModel(7), 'INVALID_ARGUMENT', 'a URL, a path');
    await expectRejection(loadModel(url, { customObjects: { f() {} } }), 'INVALID_ARGUMENT', 'customObjects');
    await expect(loadModel(`${url}slow.json`, { signal: controller.signal })).rejects.toBe('enough');
  });
});

test('an idle worker lets its process end, under require too', () => {
  const program = `require('./dist/worker.cjs').loadModel('samples/digits-cnn')
    .then((model) => model.run(require('./dist/index.cjs').ones([1, 8, 8, 1])))
    .then(({ scores }) => console.log(scores.argMax(1).size))`;
  expect(execFileSync(process.execPath, ['-e', program], { cwd: root, encoding: 'utf8', timeout: 60_000 })).toBe('1\n');
});
