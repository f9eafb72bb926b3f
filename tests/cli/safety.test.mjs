import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, linkSync, mkdirSync, statSync, symlinkSync } from 'node:fs';
import * as tf from 'tensorcast';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CLI, normal, workspace } from './support.mjs';

const input = Buffer.from(tf.writeNpy(normal([1e6])));
const CAST = [CLI, 'cast', 'in.npy', 'out.npy', '--to', 'float16', '--force'];
const withEarlierOutput = () => workspace({ 'in.npy': input, 'out.npy': 'earlier' });

function expectUntouched({ list, read }) {
  expect(list()).toEqual(['in.npy', 'out.npy']);
  expect(read('in.npy').equals(input)).toBe(true);
  expect(read('out.npy').toString()).toBe('earlier');
}

test('replaces a file only with --force, and keeps it private', () => {
  const space = withEarlierOutput();
  chmodSync(space.path('out.npy'), 0o600);
  space.refuses('cast in.npy out.npy --to float16', /already exists; pass --force/);
  expectUntouched(space);
  space.run('cast in.npy out.npy --to float16 --force');
  expect(tf.readNpy(space.read('out.npy')).dtype).toBe('float16');
  expect(statSync(space.path('out.npy')).mode & 0o777).toBe(0o600);
});

test('never replaces the input, under any name, or a folder', () => {
  const { path, read, refuses } = workspace({ 'in.npy': input });
  symlinkSync('in.npy', path('soft.npy'));
  linkSync(path('in.npy'), path('hard.npy'));
  mkdirSync(path('folder.npy'));
  for (const files of ['in.npy ./in.npy', 'in.npy soft.npy', 'soft.npy in.npy', 'in.npy hard.npy']) {
    refuses(`cast ${files} --to float16 --force`, /is the input file/);
  }
  refuses('cast in.npy folder.npy --to float16 --force', /not a regular file/);
  expect(read('in.npy').equals(input)).toBe(true);
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s leaves everything as it was', async (signal) => {
  const space = withEarlierOutput();
  // A million pieces keep it busy until the signal comes.
  const child = spawn(process.execPath, [...CAST, '--piece-size', '1'], { cwd: space.folder });
  onTestFinished(() => child.kill('SIGKILL'));
  await vi.waitUntil(() => space.list().length === 3, { timeout: 60_000 });
  child.kill(signal);
  expect(await once(child, 'exit')).toEqual([null, signal]);
  expectUntouched(space);
});

test('running out of room leaves everything as it was', () => {
  const space = withEarlierOutput();
  // A limit on the file's size fails the same writes as a full disk, and needs no privileges.
  const limited = ['-c', 'ulimit -f 500; exec "$@"', 'sh', process.execPath, ...CAST, '--piece-size', '10000'];
  const { status, stderr } = spawnSync('sh', limited, { cwd: space.folder, encoding: 'utf8' });
  expect({ status, stderr }).toEqual({ status: 1, stderr: 'error: cannot write out.npy: file too large\n' });
  expectUntouched(space);
});
