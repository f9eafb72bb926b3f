#!/usr/bin/env node
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { TensorcastError } from '../runtime/errors.js';
import { watchModelReads } from './files/read-files.js';
import { buildProgram } from './program.js';
import { printable } from './reports/terminal.js';

// The bundle has no import.meta.url, and npm starts it through a link.
const { version } = createRequire(realpathSync(process.argv[1]))('../package.json');

/** The functions that the commands stand for, whose names mean nothing to someone who typed a command. */
const ENGINE: unknown[] = ['inspectWeights', 'convertWeights', 'compareWeights'];

function report(error: Error): void {
  const isEngine = error instanceof TensorcastError && ENGINE.includes(error.caller);
  process.stderr.write(`error: ${printable(isEngine ? error.detail : error.message)}\n`);
  process.exitCode = 1;
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has seen all that it wants.
  if (error.code !== 'EPIPE') report(error);
});
// A warning that nobody can read does not undo the work.
process.stderr.on('error', () => {});

watchModelReads();
buildProgram(version)
  .parseAsync()
  .catch((error) => {
    // Anything else is a bug, and its stack is wanted.
    if (!(error instanceof TensorcastError)) throw error;
    report(error);
  });
