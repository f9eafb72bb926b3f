import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import * as tf from 'tensorcast';
import { expect, onTestFinished, test, vi } from 'vitest';
import { plain } from '../files/support.mjs';
import { CLI, normal, workspace } from './support.mjs';

const INDEX = 'model.safetensors.index.json';
const [FIRST, SECOND] = [1, 2].map((n) => `model-0000${n}-of-00002.safetensors`);
const first = { 'a.weight': normal([4, 9], 1), 'b.weight': normal([3, 5], 2) };
const second = { 'norm.weight': normal([9], 3), 'a.weight.scale': normal([2], 4) };

function sharded(shards = { [FIRST]: first, [SECOND]: second }) {
  const entries = Object.entries(shards);
  const homes = entries.flatMap(([file, tensors]) => Object.keys(tensors).map((name) => [name, file]));
  return workspace({
    ...Object.fromEntries(
      entries.map(([file, tensors]) => [`in/${file}`, tf.writeSafetensors(tensors, { format: 'pt' })]),
    ),
    [`in/${INDEX}`]: JSON.stringify({
      metadata: { total_size: 1, total_parameters: 62 },
      weight_map: Object.fromEntries(homes),
    }),
    'in/config.json': '{}',
    'whole.safetensors': tf.writeSafetensors({ ...first, ...second }, { format: 'pt' }),
  });
}

test.each(['in', `in/${INDEX}`])('%s gives shards and an index, with the values of one file', (input) => {
  const { run, json, read, path, tensors } = sharded();
  const flags = '--to int4 --axis 0 --rounding stochastic';
  run(`quantize ${input} out ${flags}`);
  run(`quantize whole.safetensors one.safetensors ${flags}`);
  expect(readdirSync(path('out'))).toEqual([FIRST, SECOND, INDEX]);
  const parts = new Map([...tensors(`out/${FIRST}`), ...tensors(`out/${SECOND}`)]);
  expect(plain(parts)).toEqual(plain(tensors('one.safetensors')));
  expect(parts.get('norm.weight').dtype).toBe('float32');
  expect(JSON.parse(read(`out/${INDEX}`))).toEqual({
    metadata: { total_size: [...parts.values()].reduce((sum, x) => sum + x.bytes().length, 0), total_parameters: 62 },
    weight_map: Object.fromEntries([...parts.keys()].map((name) => [name, name in second ? SECOND : FIRST])),
  });

  expect(json('inspect out').shards).toBe(2);
  expect(json('compare out one.safetensors').error.maxAbsError).toBe(0);
  run('dequantize out merged.safetensors');
  run('dequantize one.safetensors restored.safetensors');
  expect(read('merged.safetensors')).toEqual(read('restored.safetensors'));
});

test('a shard on its own keeps its vectors too', () => {
  const { run, tensors } = sharded();
  expect(run(`quantize in/${SECOND} out.safetensors --to int8`).stderr).toMatch(/without its other shards/);
  expect(plain(tensors('out.safetensors'))).toEqual(plain(second));
});

test('a pattern need match in only one shard', () => {
  const { tensors } = sharded().json('cast in out --to half --include norm.*');
  expect(tensors.filter(({ kept }) => !kept).map(({ name }) => name)).toEqual(['norm.weight']);
});

test('--force replaces the earlier shards, and nothing else in the folder', () => {
  const { run, refuses, path, tensors } = sharded();
  run('cast in out --to half');
  for (const name of ['tokenizer.json', 'model-00003-of-00003.safetensors']) writeFileSync(path(`out/${name}`), '');
  refuses('cast in out --to bf16', /already exists; pass --force/);
  run('cast in out --to bf16 --force');
  expect(readdirSync(path('out'))).toEqual([
    FIRST,
    SECOND,
    'model-00003-of-00003.safetensors',
    INDEX,
    'tokenizer.json',
  ]);
  expect(tensors(`out/${FIRST}`).get('a.weight').dtype).toBe('bfloat16');
  refuses('cast in ./in/ --to half --force', /holds the input/);
});

test('a failure in the last shard leaves no folder, or the earlier one', () => {
  const { run, refuses, read, path } = sharded({ [FIRST]: first, [SECOND]: { mask: [[0.5, -Infinity]] } });
  refuses('quantize in out --to int8', /00002-of-00002.*"mask".*-Infinity/);
  run('cast in out --to half');
  const earlier = read(`out/${FIRST}`);
  refuses('quantize in out --to int8 --force', /"mask"/);
  expect(readdirSync(path('out'))).toEqual([FIRST, SECOND, INDEX]);
  expect(read(`out/${FIRST}`)).toEqual(earlier);
});

test('a signal leaves no folder', async () => {
  const { folder, list } = sharded({ [FIRST]: first, [SECOND]: { large: normal([1e6]) } });
  const before = list();
  const child = spawn(process.execPath, [CLI, 'cast', 'in', 'out', '--to', 'half', '--piece-size', '1'], {
    cwd: folder,
  });
  onTestFinished(() => child.kill('SIGKILL'));
  await vi.waitUntil(() => list().length > before.length, { timeout: 60_000 });
  child.kill('SIGTERM');
  await once(child, 'exit');
  expect(list()).toEqual(before);
});

test('refuses shards that do not fit their index', () => {
  const { refuses, path } = sharded();
  const withIndex = (text, message) => {
    writeFileSync(path(`in/${INDEX}`), text);
    refuses('cast in out --to half', message);
  };
  withIndex('{"weight_map":', /index is damaged/);
  withIndex('{"weight_map":{"a":1}}', /weight_map must give/);
  withIndex('{"weight_map":{"a.weight":"../whole.safetensors"}}', /"..\/whole.safetensors" is missing/);
  withIndex(JSON.stringify({ weight_map: { gone: FIRST } }), /"gone".*no shard has/);
  rmSync(path(`in/${INDEX}`));
  writeFileSync(path('in/copy.safetensors'), tf.writeSafetensors(first));
  refuses('cast in out --to half', /"a.weight" is also in/);
});
