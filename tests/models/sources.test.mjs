import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { createTar } from 'nanotar';
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { serve } from './server.mjs';
import { changed, edited, expectCalls, expectRejection, folderOf, models, prefixed } from './support.mjs';

const zipOf = (files) => zipSync(Object.fromEntries(files));
const tarOf = (files) => createTar(Array.from(files, ([name, data]) => ({ name, data })));
const FORMATS = [
  ['module/vocabulary', 'saved_model.pb'],
  ['tfjs/float16', 'model.json'],
  ['frozen/recurrence', 'graph.pb'],
];

describe.each(FORMATS)('%s loads from', (id, main) => {
  const { files } = models[id];
  const check = async (source, options) => expectCalls(await tf.loadModel(source, options), models[id]);

  test('its folder, its main file, and a file URL', async () => {
    const folder = folderOf(files);
    for (const source of [folder, `${folder}/`, join(folder, main), pathToFileURL(folder), pathToFileURL(folder).href])
      await check(source);
  });

  test('a zip: as bytes, a Blob, a path and a URL', async () => {
    const zip = zipOf([...prefixed(files, 'my model/'), [`__MACOSX/my model/._${main}`, Uint8Array.of(1)]]);
    const named = new Map([['model.zip', zip]]);
    const { url } = await serve(new Map([...named, ['download', zip]]));
    for (const source of [
      zip,
      zip.buffer,
      new Blob([zip]),
      join(folderOf(named), 'model.zip'),
      `${url}model.zip`,
      `${url}download`,
    ])
      await check(source);
  });

  test('a .tar.gz, as a hub serves it, or a .tar', async () => {
    const tar = tarOf(prefixed(files, './'));
    const named = new Map([['model.tar.gz', gzipSync(tar)]]);
    const { url } = await serve(new Map([...named, ['1', gzipSync(tar)]]));
    for (const source of [
      tar,
      gzipSync(tar),
      folderOf(named),
      `${url}model.tar.gz`,
      `${url}1?tf-hub-format=compressed`,
    ])
      await check(source);
    await expectRejection(tf.loadModel(gzipSync(tar).subarray(0, 300)), 'INVALID_FILE', 'truncated');
    await expectRejection(tf.loadModel(tar.subarray(0, 600)), 'INVALID_FILE', 'truncated');
  });

  test('a zip with stray Keras weights, and names that are not UTF-8', async () => {
    const stray = ['model.weights.h5', 'best_model.weights.h5'].map((name) => [name, Buffer.from('\x89HDF', 'latin1')]);
    const zip = Buffer.from(zipOf(prefixed(new Map([...files, ...stray]), 'modXle/')));
    await check(Buffer.from(zip.toString('latin1').replaceAll('modXle', 'mod\x8ale'), 'latin1'));
  });

  test('views of shared and resizable buffers', async () => {
    const zip = zipOf(files);
    for (const buffer of [new SharedArrayBuffer(zip.length), new ArrayBuffer(zip.length, { maxByteLength: 2 ** 20 })]) {
      new Uint8Array(buffer).set(zip);
      await check(new DataView(buffer));
    }
  });

  test('the Files of a picker, with or without their folders', async () => {
    const picked = [...files].map(([path, bytes]) => new File([bytes], path.split('/').at(-1)));
    await check(picked);
    await check(picked.map((file, i) => Object.assign(file, { webkitRelativePath: `chosen/${[...files.keys()][i]}` })));
  });

  test('a URL, whose query and headers go with every request', async () => {
    const { url, requests } = await serve(prefixed(files, 'a b/'));
    const progress = [];
    const options = { fetchOptions: { headers: { 'x-key': 'k' } }, onProgress: (...report) => progress.push(report) };
    await check(new URL(`${url}a b/${main}?token=a%2Fb`), options);
    expect(requests.map(({ url, headers }) => [url.split('?')[1], headers['x-key']])).toEqual(
      Array(files.size).fill(['token=a%2Fb', 'k']),
    );
    const fractions = progress.map(([fraction]) => fraction);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect(fractions.indexOf(1)).toBe(fractions.length - 1);
    expect(progress.at(-1)[1]).toBe([...files.values()].reduce((sum, { length }) => sum + length, 0));
  });
});

test("a folder's URL is probed, even where the server answers every path with a page", async () => {
  for (const id of ['keras/dense', 'tfjs/float32']) {
    const files = prefixed(models[id].files, 'model/');
    const { url } = await serve(
      files,
      (path, response) => !files.has(path) && response.end('<!doctype html><title>App</title>'),
    );
    for (const path of ['model', 'model/?v=1']) expectCalls(await tf.loadModel(url + path), models[id]);
  }
});

test("TensorFlow Serving's version folder is found, and two models are not guessed between", async () => {
  const { files } = models['keras/dense'];
  expectCalls(await tf.loadModel(folderOf(prefixed(files, '1/'))), models['keras/dense']);
  const both = new Map([...prefixed(files, 'a/'), ...prefixed(files, 'b/')]);
  await expectRejection(tf.loadModel(both), 'INVALID_FILE', 'several models', '"a/saved_model.pb", "b/saved_model.pb"');
});

test('a tar header with a negative size is refused', async () => {
  const tar = tarOf(models['keras/dense'].files);
  tar.set(Buffer.from('-0000001000'), 124);
  await expectRejection(tf.loadModel(tar), 'INVALID_FILE', 'damaged');
});

describe('shards', () => {
  const model = models['tfjs/float32'];

  test('are fetched side by side', async () => {
    let allAsked;
    const barrier = new Promise((resolve) => {
      allAsked = resolve;
    });
    const { url, requests } = await serve(model.files, async (path) => {
      if (requests.length === model.files.size) allAsked();
      if (path.endsWith('.bin')) await barrier;
    });
    expectCalls(await tf.loadModel(`${url}model.json`), model);
  });

  test("stop when the load is cancelled, which rejects with the signal's reason", async () => {
    const controller = new AbortController();
    const reason = new Error('no longer wanted');
    const closed = [];
    const { url } = await serve(model.files, (path, response) => {
      if (!path.endsWith('.bin')) return false;
      closed.push(new Promise((resolve) => response.on('close', resolve)));
      controller.abort(reason);
      return true;
    });
    await expect(tf.loadModel(`${url}model.json`, { signal: controller.signal })).rejects.toBe(reason);
    await Promise.all(closed);
    await expect(tf.loadModel(model.files, { signal: AbortSignal.abort() })).rejects.toMatchObject({
      name: 'AbortError',
    });
  });
});

describe("a model's paths cannot leave its folder", () => {
  const { files } = models['tfjs/table'];
  const withShard = (path) => edited(files, (json) => json.weightsManifest[0].paths.splice(0, 1, path));

  test.each([
    '../secret',
    'a/../../secret',
    '/secret',
    '..\\secret',
    'C:secret',
    'file:///secret',
    '//localhost/secret',
    'a\0b',
    '',
  ])('as a shard at %j', (path) =>
    expectRejection(tf.loadModel(folderOf(withShard(path))), 'INVALID_FILE', 'not inside its folder'),
  );

  test('by escapes in a URL', async () => {
    const { url, requests } = await serve(prefixed(withShard('%2e%2e/secret?x#y'), 'model/'));
    await expectRejection(tf.loadModel(`${url}model/model.json`), 'INVALID_FILE', 'HTTP 404');
    expect(requests.at(-1).url).toBe('/model/%252e%252e/secret%3Fx%23y');
  });

  test('as an asset', async () => {
    const saved = models['module/vocabulary'].files;
    const proto = Buffer.from(saved.get('saved_model.pb')).toString('latin1').replaceAll('words.txt', '../../txt');
    const source = changed(saved, { 'saved_model.pb': Buffer.from(proto, 'latin1') });
    await expectRejection(tf.loadModel(source), 'INVALID_FILE', '"../../txt"', 'not inside its folder');
  });

  test('through a link, unless the whole model is linked into one cache', async () => {
    const store = folderOf(files);
    const partly = folderOf([['model.json', files.get('model.json')]]);
    const wholly = folderOf([]);
    for (const name of files.keys()) {
      symlinkSync(join(store, name), join(wholly, name));
      if (name !== 'model.json') symlinkSync(join(store, name), join(partly, name));
    }
    await expectRejection(tf.loadModel(partly), 'INVALID_FILE', 'a link out of');
    expectCalls(await tf.loadModel(wholly), models['tfjs/table']);
  });
});

test('wrong arguments are refused', async () => {
  for (const source of [undefined, 7, '', {}, ['model.json']])
    await expectRejection(tf.loadModel(source), 'INVALID_ARGUMENT', 'a URL, a path');
  await expectRejection(tf.loadModel(new Map([['graph.pb', 'text']])), 'INVALID_ARGUMENT', 'ArrayBuffer');
  for (const name of ['onProgress', 'signal', 'tags', 'fetchOptions', 'cache', 'resolveUrl', 'progress']) {
    await expectRejection(tf.loadModel('model', { [name]: 1 }), 'INVALID_ARGUMENT', name);
  }
});
