import { createRequire } from 'node:module';
import { TensorcastError } from '../errors.js';
import { buildProgram } from './program.js';
import { printable } from './terminal.js';

const { version } = createRequire(import.meta.url)('../package.json');

function report(error: Error): void {
  process.stderr.write(`error: ${printable(error.message)}\n`);
  process.exitCode = 1;
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has seen all that it wants.
  if (error.code !== 'EPIPE') report(error);
});

buildProgram(version)
  .parseAsync()
  .catch((error) => {
    // Anything else is a bug, and its stack is wanted.
    if (!(error instanceof TensorcastError)) throw error;
    report(error);
  });
