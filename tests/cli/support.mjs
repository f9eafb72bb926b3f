import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as tf from 'tensorcast';
import { expect, onTestFinished } from 'vitest';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

export const normal = (shape, seed = 1) => tf.random.statelessNormal(shape, seed);

/** The documented seed of a tensor's random stream. */
export function seedOf(seed, name) {
  const digest = createHash('sha256').update(`${seed}:${name}`).digest();
  return [digest.readInt32LE(0), digest.readInt32LE(4)];
}

/** A folder of files that lasts for one test, and the command run in it. Command lines are split at spaces. */
export function workspace(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'tensorcast-cli-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = (name) => join(folder, name);
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), bytes);
  }
  const list = () => readdirSync(folder).sort();
  const read = (name) => readFileSync(path(name));
  const spawn = (line) => spawnSync(process.execPath, [CLI, ...line.split(' ')], { cwd: folder, encoding: 'utf8' });
  const run = (line) => {
    const result = spawn(line);
    expect(result.status, result.stderr).toBe(0);
    return result;
  };
  return {
    folder,
    path,
    list,
    read,
    run,
    json: (line) => JSON.parse(run(`${line} --json`).stdout),
    tensors: (name) => tf.readSafetensors(read(name)).tensors,
    /** Expects a refusal, without a stack trace, that leaves no file behind. */
    refuses(line, message) {
      const before = list();
      const { status, stdout, stderr } = spawn(line);
      expect(stderr).toMatch(message);
      expect(stderr).toMatch(/^error: /m);
      expect({ status, stdout, files: list() }).toEqual({ status: 1, stdout: '', files: before });
    },
  };
}
