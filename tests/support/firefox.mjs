// Headless Firefox with a fresh profile. FIREFOX may name the program.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from '../../scripts/lib/shell.mjs';

export const firefoxPath = process.env.FIREFOX || findProgram('firefox', 'firefox-esr');

const TURNED_OFF = [
  'app.normandy.enabled',
  'app.update.enabled',
  'browser.aboutwelcome.enabled',
  'browser.newtabpage.enabled',
  'browser.region.update.enabled',
  'browser.safebrowsing.blockedURIs.enabled',
  'browser.safebrowsing.downloads.enabled',
  'browser.safebrowsing.malware.enabled',
  'browser.safebrowsing.phishing.enabled',
  'browser.search.update',
  'browser.topsites.contile.enabled',
  'datareporting.healthreport.uploadEnabled',
  'datareporting.policy.dataSubmissionEnabled',
  'dom.push.connection.enabled',
  'extensions.getAddons.cache.enabled',
  'extensions.systemAddon.update.enabled',
  'extensions.update.enabled',
  'media.gmp-manager.updateEnabled',
  'network.captive-portal-service.enabled',
  'network.connectivity-service.enabled',
  'network.dns.native_https_query',
  'network.proxy.allow_bypass',
  'network.proxy.failover_direct',
];

/** No background traffic. What has no switch, such as remote settings, ends at our own server as its proxy. */
const preferences = (proxyPort) => ({
  ...Object.fromEntries(TURNED_OFF.map((name) => [name, false])),
  'browser.region.network.url': '',
  'browser.startup.homepage_override.mstone': 'ignore',
  'network.dns.disablePrefetch': true,
  'network.trr.mode': 5,
  'network.proxy.type': 1,
  'network.proxy.http': '127.0.0.1',
  'network.proxy.http_port': proxyPort,
  'network.proxy.ssl': '127.0.0.1',
  'network.proxy.ssl_port': proxyPort,
});

/** Shows a page, and gives a function that closes the browser. */
export function openInFirefox(url, proxyPort) {
  const profile = mkdtempSync(join(tmpdir(), 'tensorcast-firefox-'));
  const lines = Object.entries(preferences(proxyPort)).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`,
  );
  writeFileSync(join(profile, 'user.js'), lines.join('\n'));
  const child = spawn(firefoxPath, ['--headless', '--no-remote', '--profile', profile, url], { stdio: 'ignore' });
  const exit = once(child, 'exit');
  return async () => {
    child.kill();
    await exit;
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  };
}
