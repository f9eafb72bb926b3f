// WebKitGTK's MiniBrowser, driven over WebDriver on a virtual screen.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram } from '../../scripts/lib/shell.mjs';

export const webKitDriverPath = findProgram('xvfb-run') && findProgram('WebKitWebDriver');

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Shows a page, and gives a function that closes the browser. */
export async function openInWebKit(url) {
  const port = await freePort();
  // Under C.UTF-8 it gives "C" as navigator.language, which its own Intl refuses.
  const env = { ...process.env, WEBKIT_DISABLE_COMPOSITING_MODE: '1', NO_AT_BRIDGE: '1', LC_ALL: 'C' };
  // In a group of its own, so that the screen and the browser end with it.
  const child = spawn('xvfb-run', ['-a', webKitDriverPath, `--port=${port}`], { env, stdio: 'ignore', detached: true });
  const exit = once(child, 'exit');
  const close = async () => {
    process.kill(-child.pid);
    await exit;
  };
  const post = async (path, body) => {
    const response = await fetch(`http://127.0.0.1:${port}/${path}`, { method: 'POST', body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKitWebDriver: ${value.message}`);
    return value;
  };
  try {
    const isUp = () =>
      fetch(`http://127.0.0.1:${port}/status`).then(
        ({ ok }) => ok,
        () => false,
      );
    for (let tries = 0; tries < 300 && !(await isUp()); tries++) await sleep(200);
    const { sessionId } = await post('session', { capabilities: { alwaysMatch: { pageLoadStrategy: 'none' } } });
    await post(`session/${sessionId}/url`, { url });
    return close;
  } catch (error) {
    await close();
    throw error;
  }
}
