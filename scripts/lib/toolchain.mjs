import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cache, condaEnvironment } from './conda.mjs';
import { announce, findProgram, run, stop } from './shell.mjs';

const VERSION = '4.0.9';
const CATCH2 = 'catch2=2.13';
const EMSDK_URL = 'https://github.com/emscripten-core/emsdk.git';

const ADVICE = `tensorcast needs Emscripten 4 or later, CMake 3.20 or later, and Ninja or Make.
Either install micromamba, and this command will install the rest:

  "\${SHELL}" <(curl -L micro.mamba.pm/install.sh)

or install CMake, Ninja, git and Python 3 with your package manager, and then:

  git clone ${EMSDK_URL}
  ./emsdk/emsdk install ${VERSION}
  ./emsdk/emsdk activate ${VERSION}
  source ./emsdk/emsdk_env.sh`;

/** @param {string} folder @returns {NodeJS.ProcessEnv} */
const withPath = (folder) => ({ ...process.env, PATH: folder + delimiter + process.env.PATH });

const hasBuildTools = () => Boolean(findProgram('cmake') && findProgram('ninja', 'make'));

function fromPath() {
  const { stdout } = spawnSync('emcc', ['-dumpversion'], { encoding: 'utf8' });
  if (!(Number.parseInt(stdout ?? '', 10) >= 4)) return undefined;
  if (hasBuildTools()) return process.env;
  const tools = condaEnvironment('cmake', ['cmake', 'ninja']);
  return tools ? withPath(join(tools, 'bin')) : undefined;
}

function fromConda() {
  const prefix = condaEnvironment(`emscripten-${VERSION}`, [`emscripten=${VERSION}`, 'cmake', 'ninja', CATCH2]);
  return prefix ? { ...withPath(join(prefix, 'bin')), CATCH2_ROOT: prefix } : undefined;
}

function fromEmsdk() {
  if (!hasBuildTools() || !findProgram('git') || !findProgram('python3')) return undefined;
  const sdk = join(cache, `emsdk-${VERSION}`);
  if (!existsSync(join(sdk, '.emscripten'))) {
    announce(`Installing emsdk ${VERSION} into ${sdk}`);
    mkdirSync(cache, { recursive: true });
    /** @type {import('node:child_process').SpawnSyncOptions} */
    const shown = { stdio: ['ignore', 2, 2] };
    if (!existsSync(sdk) && spawnSync('git', ['clone', '--depth=1', EMSDK_URL, sdk], shown).status) return undefined;
    if (spawnSync(join(sdk, 'emsdk'), ['install', VERSION], shown).status) return undefined;
    run(join(sdk, 'emsdk'), ['activate', VERSION], shown);
  }
  return withPath(join(sdk, 'upstream/emscripten'));
}

/**
 * An environment with `emcmake` and `cmake` on its PATH, installing them if need be.
 * @param {{ catch2?: boolean }} [needs] with `catch2`, CATCH2_ROOT is set too, if conda can provide it
 * @returns {NodeJS.ProcessEnv}
 */
export function toolchain({ catch2 = false } = {}) {
  const env = fromPath() ?? fromConda() ?? fromEmsdk() ?? stop(ADVICE);
  return catch2 && !env.CATCH2_ROOT ? { ...env, CATCH2_ROOT: condaEnvironment('catch2-2.13', [CATCH2]) } : env;
}
