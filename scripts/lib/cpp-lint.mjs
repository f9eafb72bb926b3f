import { execFile, execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { condaEnvironment } from './conda.mjs';
import { buildNative } from './native.mjs';
import { announce, root, run, stop } from './shell.mjs';
import { toolchain } from './toolchain.mjs';

/** The folder of clang-format, clang-tidy and ruff, which are installed on first use. @returns {string} */
export function lintTools() {
  // From version 22 clang-tidy skips system headers, which were most of its time.
  const prefix = condaEnvironment('clang-tools-22', ['clang-tools=22', 'ruff']);
  return prefix
    ? join(prefix, 'bin')
    : stop('Linting needs micromamba, mamba or conda, to install clang-tools and ruff.');
}

function cppFiles() {
  return ['tests/cpp', 'src', 'include'].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
      .filter((file) => /\.(cpp|h)$/.test(file))
      .map((file) => join(folder, file)),
  );
}

/** What em++ adds to each command, and so compile_commands.json lacks. @returns {string[]} */
function emscriptenFlags() {
  const env = toolchain();
  /** @type {(command: string, argument: string) => string} */
  const ask = (command, argument) => execFileSync(command, [argument], { env, encoding: 'utf8' }).trim();
  return [
    '--target=wasm32-unknown-emscripten',
    `--sysroot=${join(ask('em-config', 'CACHE'), 'sysroot')}`,
    `-resource-dir=${ask(join(ask('em-config', 'LLVM_ROOT'), 'clang'), '-print-resource-dir')}`,
    '-Xclang',
    '-iwithsysroot/include/compat',
  ];
}

/**
 * Runs clang-tidy on each file, one to a core.
 * @param {string[]} sources
 * @returns {Promise<Set<string>>} the findings; one in a header counts once, however many files include it
 */
async function tidy(sources) {
  const program = join(lintTools(), 'clang-tidy');
  // It cannot read the headers that another version of clang has precompiled.
  const flags = ['--quiet', '-p', buildNative('lint', 'catch2_header', ['-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON'])];
  flags.push(...emscriptenFlags().map((flag) => `--extra-arg=${flag}`));
  announce(`Running clang-tidy on ${sources.length} files`);
  const findings = new Set();
  /** @param {string} source @returns {Promise<void>} */
  const check = (source) =>
    new Promise((resolve) => {
      execFile(program, [...flags, source], { cwd: root, maxBuffer: Infinity }, (error, stdout) => {
        if (error) for (const finding of (stdout || error.message).split(/^(?=\S.*: error: )/m)) findings.add(finding);
        resolve();
      });
    });
  const pending = sources.values();
  const worker = async () => {
    for (const source of pending) await check(source);
  };
  await Promise.all(Array.from({ length: availableParallelism() }, worker));
  return findings;
}

/**
 * Checks all C++ with clang-format and clang-tidy, and ends the script on a finding.
 * @param {{ fix?: boolean, only?: string[] }} [options] `fix` formats the files. clang-tidy's findings are left to the author.
 */
export async function lintCpp({ fix = false, only } = {}) {
  const files = only ?? cppFiles();
  announce(fix ? 'Formatting C++' : 'Checking the format of C++');
  run(join(lintTools(), 'clang-format'), [...(fix ? ['-i'] : ['--dry-run', '--Werror']), ...files]);
  const findings = await tidy(files.filter((file) => file.endsWith('.cpp')));
  if (findings.size > 0) stop(`${[...findings].join('')}\nclang-tidy has ${findings.size} findings.`);
}
