// Serves the playground on localhost, or writes it as a static folder.
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { buildPackage } from './lib/package.mjs';
import { announce, root, stop } from './lib/shell.mjs';

const USAGE = `Usage: npm start -- [--port N] [--skip-package]
       npm run build:web -- [--skip-package]

  --port N        serve on this port (default: 5173, or the next free one)
  --build         write the static folder build/web instead of serving
  --skip-package  use dist/ as it is, without building it first`;

function readOptions() {
  try {
    return parseArgs({
      options: {
        port: { type: 'string' },
        build: { type: 'boolean' },
        'skip-package': { type: 'boolean' },
        help: { type: 'boolean', short: 'h' },
      },
    }).values;
  } catch (error) {
    return stop(`${/** @type {Error} */ (error).message}\n\n${USAGE}`);
  }
}

const options = readOptions();
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}
if (options.port !== undefined && !(/^\d+$/.test(options.port) && Number(options.port) <= 65535)) {
  stop(`--port takes a number from 0 to 65535, not '${options.port}'.`);
}

if (!options['skip-package']) await buildPackage({ types: false, variants: true });

// In a fresh clone, Vite exists only once buildPackage has installed it.
const vite = await import('vite');
const configFile = join(root, 'web/vite.config.ts');

if (options.build) {
  await vite.build({ configFile });
  announce(`The playground is in ${resolve(root, 'build/web')}. Any static file server can host it.`);
} else {
  const address = options.port === undefined ? {} : { port: Number(options.port), strictPort: true };
  const server = await vite.createServer({ configFile, server: address });
  await server.listen().catch((error) => stop(`${error.message}. Pick another with: npm start -- --port N`));
  announce(`The playground is at ${server.resolvedUrls?.local[0]} (Ctrl+C stops it)`);
}
