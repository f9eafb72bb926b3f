import { join } from 'node:path';
import * as tf from 'tensorcast';
import { describe, expect, test } from 'vitest';
import { expectRefusal } from '../js/support.mjs';
import { graphDef, input, node } from './proto.mjs';
import { serve } from './server.mjs';
import {
  changed,
  edited,
  expectCalls,
  expectRejection,
  folderOf,
  foreignFiles,
  models,
  readSample,
} from './support.mjs';

const refuses = (source, ...texts) => expectRejection(tf.loadModel(source), 'INVALID_FILE', ...texts);
const saved = models['keras/dense'].files;
const web = models['tfjs/float32'].files;
const DATA = 'variables/variables.data-00000-of-00001';
const INDEX = 'variables/variables.index';
const SHARD = [...web.keys()][2];

test.each([
  ['model.onnx', 'ONNX'],
  ['model.pbtxt', 'text form'],
  ['ckpt-1.index', 'checkpoint'],
  ['checkpoint', 'checkpoint'],
])('%s is recognized, with what to do', async (name, kind) => {
  const bytes = foreignFiles.get(name);
  await refuses(bytes, kind, 'model.export');
  await refuses(join(folderOf(foreignFiles), name), name, kind, 'model.export');
  await refuses(folderOf([[name, bytes]]), kind, 'model.export');
  for (const read of [tf.importGraphDef, tf.readNpy, tf.readNpz, tf.readSafetensors])
    expectRefusal(() => read(bytes), 'INVALID_FILE', kind);
});

test.each(['model.keras', 'model.h5', 'layers.json'])('a reader of weights sends %s to loadModel', (name) => {
  for (const read of [tf.importGraphDef, tf.readNpy, tf.readNpz, tf.readSafetensors])
    expectRefusal(() => read(foreignFiles.get(name)), 'INVALID_FILE', 'loadModel');
});

test('a checkpoint is recognized by its prefix and by its data file', async () => {
  const folder = folderOf(foreignFiles);
  for (const name of ['ckpt-1', 'ckpt-1.data-00000-of-00001'])
    await refuses(join(folder, name), 'checkpoint', 'model.export');
});

test('other things are named for what they are', async () => {
  await refuses(readSample('digits-mlp.safetensors'), '.safetensors', 'no graph');
  await refuses(readSample('digits-test.npz'), 'no saved_model.pb', 'pixels.npy');
  await refuses(join(folderOf(foreignFiles), 'unsigned'), 'no signatures', 'signatures=');
  await refuses(new Uint8Array(), 'empty');
  await refuses(Buffer.from('{"error": "denied"}'), 'JSON with no modelTopology', 'error');
  await refuses(join(folderOf([]), 'absent'), 'absent', 'no such file or folder');
  await refuses(folderOf([]), 'no saved_model.pb');
  expectRefusal(() => tf.importGraphDef(saved.get('saved_model.pb')), 'INVALID_FILE', 'SavedModel', 'loadModel');
});

test('a graph that happens to start like JSON is still a graph', async () => {
  const name = 'x'.repeat(123 - input('').length);
  const bytes = graphDef([input(name), node('y', 'Neg', [name])]);
  expect(bytes.toString('latin1', 0, 2)).toBe('\n{');
  expect((await tf.loadModel(bytes)).run(1).y.item()).toBe(-1);
});

describe.each([
  ['saved_model.pb', saved],
  [INDEX, saved],
  [DATA, saved],
  ['graph.pb', models['frozen/recurrence'].files],
  ['model.json', web],
  [SHARD, web],
])('%s is named', (name, files) => {
  const replacedBy = (data) => folderOf(changed(files, { [name]: data }));
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 12345\n`;

  test('if it is a Git LFS pointer', () => refuses(replacedBy(pointer), name, 'git lfs pull'));
  test('if it is an error page', () =>
    refuses(replacedBy(`<!DOCTYPE html>${'<p>Oh</p>'.repeat(999)}`), name, 'error page'));
  test('if it is cut short', () => refuses(replacedBy(files.get(name).subarray(0, 70)), name, 'truncated'));

  test('if the server refuses it, without the token', async () => {
    const { url } = await serve(files, (path, response) => path === name && response.writeHead(403).end());
    const error = await refuses(`${url}${name === 'graph.pb' ? name : ''}?token=secret`, url + name, 'HTTP 403');
    expect(error.message).not.toContain('secret');
  });
});

test('a missing shard, variables folder or asset is named', async () => {
  const folder = folderOf(changed(web, { [SHARD]: undefined }));
  await refuses(folder, join(folder, SHARD), 'no such file');
  await refuses(folderOf(changed(saved, { [INDEX]: undefined, [DATA]: undefined })), INDEX);
  await refuses(saved.get('saved_model.pb'), INDEX, "all the model's files");
  await refuses(
    changed(models['module/vocabulary'].files, { 'assets/words.txt': undefined }),
    'assets/words.txt',
    'missing',
  );
});

test('a connection that breaks is named', async () => {
  const { url } = await serve(web, (path, response) => path === SHARD && response.destroy());
  await refuses(`${url}model.json`, url + SHARD, 'could not be fetched');
});

test('a flipped bit in a checkpoint fails its checksum, or is in a tensor that is not read', async () => {
  const flipped = (files, name, at) =>
    changed(files, { [name]: files.get(name).map((byte, i) => (i === at ? byte ^ 1 : byte)) });
  await refuses(flipped(saved, INDEX, 40), INDEX, 'checksum');
  const model = models['module/counter'];
  let refused = 0;
  for (let at = 0; at < 40; at++) {
    const loaded = await tf.loadModel(flipped(model.files, DATA, at)).catch((error) => error);
    if (loaded instanceof tf.Model) expectCalls(loaded, model);
    else refused += loaded.message.includes(DATA);
  }
  // Three scalars; and three strings, of 9 bytes, with their lengths and a checksum.
  expect(refused).toBe(12 + 9 + 3 + 4);
});

test("another model's weights are refused", async () => {
  const other = models['keras/attention'].files;
  const swapped = changed(saved, { [INDEX]: other.get(INDEX), [DATA]: other.get(DATA) });
  await expect(tf.loadModel(swapped)).rejects.toThrow(/the checkpoint (holds|does not hold)/);
  await refuses(changed(web, { [SHARD]: Buffer.concat([web.get(SHARD), new Uint8Array(4)]) }), '4 more bytes');
  await refuses(
    edited(web, (json) => Object.assign(json.weightsManifest[0].weights[0], { name: 'other' })),
    'does not list it',
  );
});
