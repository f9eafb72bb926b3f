// What the races share: their engines, their peers, and the description of both.
import { readFileSync } from 'node:fs';
import { cpus, totalmem, type } from 'node:os';
import { join } from 'node:path';
import { installDependencies } from '../../scripts/lib/dependencies.mjs';
import { announce, stop } from '../../scripts/lib/shell.mjs';
import { chromiumPath } from '../../tests/support/browser.mjs';
import { startChromium } from './chromium.mjs';
import { peersFolder } from './contenders.mjs';
import { startCurrentNode, startNode } from './node.mjs';

/** @typedef {import('./contenders.mjs').Entry} Entry */

/** @type {Record<string, import('./race.mjs').StartEngine>} */
const ENGINES = { node: startNode, 'current-node': startCurrentNode, chromium: startChromium };

/** @param {string} flag @param {string[] | undefined} given @param {string[]} known */
function refuseUnknown(flag, given, known) {
  const unknown = given?.find((name) => !known.includes(name));
  if (unknown !== undefined) stop(`${flag} ${unknown} is not one of: ${known.join(', ')}`);
}

/** The engines that were asked for, or else the usual ones. @param {string[] | undefined} names @param {string[]} [usual] */
export function chooseEngines(names, usual = ['node', 'chromium']) {
  refuseUnknown('--engine', names, Object.keys(ENGINES));
  if (!chromiumPath && !names) announce('Chromium was not found, so only Node is measured. Set CHROMIUM to its path.');
  if (!chromiumPath && names?.includes('chromium')) stop('Chromium was not found. Set CHROMIUM to its path.');
  return (names ?? usual.filter((name) => chromiumPath || name !== 'chromium')).map((name) => ({
    name,
    start: ENGINES[name],
  }));
}

/** tensorcast and the peers that were asked for, installed. @param {Entry[]} all @param {string[] | undefined} peers */
export function chooseContenders(all, peers) {
  const known = all.map(({ id }) => id);
  refuseUnknown('--peer', peers, known);
  const entries = all.filter(({ id }) => id === 'tensorcast' || (peers?.includes(id) ?? true));
  if (entries.some(({ library }) => library)) installDependencies(peersFolder);
  return entries;
}

/** @param {Entry[]} entries */
export function describeSetUp(entries) {
  const versions = JSON.parse(readFileSync(join(peersFolder, 'package.json'), 'utf8')).devDependencies;
  const peers = entries.flatMap(({ library }) => (library ? [`\`${library}\` ${versions[library]}`] : []));
  const machine = `${cpus()[0].model}, ${cpus().length} logical cores, ${Math.round(totalmem() / 2 ** 30)} GiB, ${type()}`;
  return `Hardware: ${machine}.${peers.length ? ` Peers: ${peers.join(', ')}.` : ''}`;
}
