import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';
import { Consumer, expected, manifest } from './consumer.mjs';

const app = new Consumer();

// npm clones the last commit and compiles its C++, which takes minutes.
test('npm installs the package from git', { timeout: 30 * 60_000 }, async ({ skip }) => {
  skip(process.env.TENSORCAST_SLOW_TESTS !== '1', 'set TENSORCAST_SLOW_TESTS=1 to run it');
  await app.install(`git+${pathToFileURL(root).href.replace(/\/$/, '')}`);
  for (const script of ['print.js', 'print.cjs']) expect((await app.node(script)).stdout).toBe(`${expected}\n`);
  expect((await app.run(app.path('node_modules/.bin/tensorcast'), '--version')).stdout).toBe(`${manifest.version}\n`);
});
