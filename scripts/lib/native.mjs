import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { announce, root, run } from './shell.mjs';
import { toolchain } from './toolchain.mjs';

/**
 * Builds CMake targets in build/`name`, configuring it first when it is new or the toolchain has changed.
 * @param {string} name
 * @param {string} targets with spaces between
 * @param {string[]} [definitions]
 * @returns {string} the build folder
 */
export function buildNative(name, targets, definitions = []) {
  const env = toolchain({ catch2: targets.includes('tests') });
  const folder = join(root, 'build', name);
  /** @type {import('node:child_process').SpawnSyncOptions} */
  const options = { env, stdio: ['ignore', 2, 2] };
  const receipt = join(folder, 'configured-with.txt');
  const setup = [spawnSync('em-config', ['EMSCRIPTEN_ROOT'], { env }).stdout, root, ...definitions].join('\n');
  if (!existsSync(receipt) || readFileSync(receipt, 'utf8') !== setup) {
    announce('Configuring');
    rmSync(folder, { recursive: true, force: true });
    const generator = spawnSync('ninja', ['--version'], { env }).status === 0 ? ['-G', 'Ninja'] : [];
    run('emcmake', ['cmake', '-S', root, '-B', folder, ...generator, ...definitions], options);
    writeFileSync(receipt, setup);
  }
  announce(`Compiling ${targets}`);
  run(
    'cmake',
    ['--build', folder, '--target', ...targets.split(' '), '--parallel', String(availableParallelism())],
    options,
  );
  return folder;
}
