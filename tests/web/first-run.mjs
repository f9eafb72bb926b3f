// Runs the README's first command as a newcomer does, and follows every view. CI begins with it, on an unbuilt clone.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { root } from '../../scripts/lib/shell.mjs';
import { followMainPaths } from './main-paths.mjs';

// In a group of its own, so that the server ends with it.
const start = spawn('npm', ['start'], { cwd: root, detached: true, stdio: ['ignore', 'inherit', 'pipe'] });
const exit = once(start, 'exit');
const url = await new Promise((resolve, reject) => {
  let printed = '';
  start.stderr.on('data', (chunk) => {
    process.stderr.write(chunk);
    printed += chunk;
    const [, address] = /The playground is at (\S+) /.exec(printed) ?? [];
    if (address) resolve(address);
  });
  exit.then(() => reject(new Error('npm start ended without serving the playground')));
});

try {
  // The browser's driver has only just been installed.
  const browser = await (await import('../support/browser.mjs')).launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(url);
    assert.deepEqual(await page.evaluate(`(${followMainPaths})(window)`), []);
    console.log('npm start serves every view.');
  } finally {
    await browser.close();
  }
} finally {
  process.kill(-start.pid);
  await exit;
}
