// What --force replaces, and what it never touches.
import { cpSync, linkSync, mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';
import { models, readSample } from '../models/support.mjs';
import { normal, workspace } from './support.mjs';

const SAMPLE = `${root}samples/digits-cnn`;
const SHARD = 'group1-shard1of1.bin';
const tree = (space, folder) => readdirSync(space.path(folder), { recursive: true }).sort();

/** The sample as x/model.json, with its weights at x/`shard`. */
function withShardAt(shard) {
  const space = workspace({ 'digit.npy': readSample('digit.npy') });
  space.run(`convert ${SAMPLE} x`);
  mkdirSync(space.path('x/w'));
  renameSync(space.path(`x/${SHARD}`), space.path(`x/${shard}`));
  writeFileSync(space.path('x/model.json'), space.read('x/model.json').toString().replace(SHARD, shard));
  return space;
}

test('a SavedModel that is replaced goes whole, and nothing else does', async () => {
  const old = [...models['keras/text'].files].map(([path, bytes]) => [`b/${path}`, bytes]);
  const space = workspace({ ...Object.fromEntries(old), 'b/notes.txt': '', 'b/assets/mine.txt': '' });
  space.run(`cast ${SAMPLE} b --to float16 --force`);
  expect(tree(space, 'b')).toEqual(['assets', 'assets/mine.txt', SHARD, 'model.json', 'notes.txt']);
  expect((await tf.loadModel(space.path('b'))).inputs[0].name).toBe('image');
});

test('only the shards of the replaced model.json go, wherever they are in its folder', () => {
  const space = withShardAt('w/weights.bin');
  writeFileSync(space.path('x/group1-shard2of2.bin'), 'of another model');
  space.run(`convert ${SAMPLE} x --force`);
  expect(tree(space, 'x')).toEqual([SHARD, 'group1-shard2of2.bin', 'model.json']);
});

test('a replaced model cannot name files outside its folder, by path or by link', () => {
  const manifest = { weightsManifest: [{ paths: ['../far/a.bin', 'link/b.bin'] }] };
  const space = workspace({ 'x/model.json': JSON.stringify(manifest), 'far/a.bin': '', 'far/b.bin': '' });
  symlinkSync('../far', space.path('x/link'));
  space.run(`convert ${SAMPLE} x --force`);
  expect(tree(space, 'far')).toEqual(['a.bin', 'b.bin']);
});

test('a shard that the input names is never overwritten', () => {
  const space = withShardAt(`w/${SHARD}`);
  const before = space.read(`x/w/${SHARD}`);
  space.refuses('cast x/model.json x/w --to float16 --force', 'never overwritten');
  mkdirSync(space.path('hard'));
  linkSync(space.path(`x/w/${SHARD}`), space.path(`hard/${SHARD}`));
  space.refuses('convert x hard --force', 'never overwritten');
  // Nor when the command has not read the model that it belongs to.
  space.refuses(`convert ${SAMPLE} x/w --force`, 'no part of a model');
  expect([tree(space, 'x/w'), space.read(`x/w/${SHARD}`)]).toEqual([[SHARD], before]);
});

test('run does not write over the weights of its model', () => {
  withShardAt('w/weights.npy').refuses('run x -i digit.npy -o x/w/weights.npy --force', 'never overwritten');
});

test('the files of another model in the folder stay', () => {
  const space = withShardAt('shared.bin');
  cpSync(space.path('x/model.json'), space.path('x/other.json'));
  space.run(`convert ${SAMPLE} x --force`);
  expect(tree(space, 'x')).toContain('shared.bin');
  cpSync(space.path('x/model.json'), space.path('x/other.json'));
  space.refuses(`convert ${SAMPLE} x --force`, 'belongs to x/other.json');
  cpSync(SAMPLE, space.path('served/1'), { recursive: true });
  space.refuses(`convert ${SAMPLE} served --force`, 'would be loaded in place of the new one');
});

test('a replaced checkpoint goes whole, and one beside it stays', () => {
  const shard = tf.writeSafetensors({ w: normal([2, 2]) });
  const checkpoint = (folder, stem, file) => ({
    [`${folder}/${stem}.safetensors.index.json`]: JSON.stringify({ weight_map: { w: file } }),
    [`${folder}/${file}`]: shard,
  });
  const space = workspace({
    ...checkpoint('in', 'model', 'model-00001-of-00001.safetensors'),
    ...checkpoint('out', 'model', 'old.safetensors'),
    ...checkpoint('out', 'vae', 'vae-00001-of-00001.safetensors'),
  });
  space.run('cast in out --to half --force');
  expect(tree(space, 'out')).toEqual([
    'model-00001-of-00001.safetensors',
    'model.safetensors.index.json',
    'vae-00001-of-00001.safetensors',
    'vae.safetensors.index.json',
  ]);
});
