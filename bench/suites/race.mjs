import { readFileSync } from 'node:fs';
import { cpus, totalmem, type } from 'node:os';
import { join } from 'node:path';
import { installDependencies } from '../../scripts/lib/dependencies.mjs';
import { announce, stop } from '../../scripts/lib/shell.mjs';
import { chromiumPath } from '../../tests/support/browser.mjs';
import { drawChart } from '../race/chart.mjs';
import { startChromium } from '../race/chromium.mjs';
import { contenders, peersFolder } from '../race/contenders.mjs';
import { startNode } from '../race/node.mjs';
import { heats, race } from '../race/race.mjs';
import { fullTables, progressLine, targetTables } from '../race/report.mjs';

/** @type {Record<string, import('../race/race.mjs').StartEngine>} */
const ENGINES = { node: startNode, chromium: startChromium };

/** @param {string} flag @param {string[] | undefined} given @param {string[]} known */
function refuseUnknown(flag, given, known) {
  const unknown = given?.find((name) => !known.includes(name));
  if (unknown !== undefined) stop(`${flag} ${unknown} is not one of: ${known.join(', ')}`);
}

/** @param {import('../race/contenders.mjs').Entry[]} entries */
function describeSetUp(entries) {
  const versions = JSON.parse(readFileSync(join(peersFolder, 'package.json'), 'utf8')).devDependencies;
  const peers = entries.flatMap(({ library }) => (library ? [`\`${library}\` ${versions[library]}`] : []));
  const machine = `${cpus()[0].model}, ${cpus().length} logical cores, ${Math.round(totalmem() / 2 ** 30)} GiB, ${type()}`;
  return `Hardware: ${machine}.${peers.length ? ` Peers: ${peers.join(', ')}.` : ''}`;
}

/** @type {import('../lib/suite.js').Suite} */
export async function run({ wants, peers, sizes, engines, rounds = 11 }) {
  refuseUnknown('--engine', engines, Object.keys(ENGINES));
  refuseUnknown(
    '--peer',
    peers,
    contenders.map(({ id }) => id),
  );
  const entries = contenders.filter(({ id }) => id === 'tensorcast' || (peers?.includes(id) ?? true));
  const chosen = heats.filter(({ work, size }) => wants(work) && (sizes?.includes(size) ?? true));
  if (chosen.length === 0) {
    const [names, known] = [heats.map(({ work }) => work), heats.map(({ size }) => size)].map((all) =>
      [...new Set([...all])].join(', '),
    );
    stop(`Nothing in the race matches. Its works: ${names}. Its sizes: ${known}.`);
  }
  if (!chromiumPath && !engines)
    announce('Chromium was not found, so only Node is measured. Set CHROMIUM to its path.');
  if (!chromiumPath && engines?.includes('chromium')) stop('Chromium was not found. Set CHROMIUM to its path.');
  if (entries.some(({ library }) => library)) installDependencies(peersFolder);

  const runs = [];
  for (const engine of engines ?? (chromiumPath ? ['node', 'chromium'] : ['node'])) {
    announce(`Racing in ${engine}: ns an element, or the time of a call`);
    /** @param {import('../race/race.mjs').Result} result */
    const onResult = (result) => {
      console.error(progressLine(result, entries));
      if ('tensorcast' in result.problems) process.exitCode = 1;
    };
    runs.push(await race(ENGINES[engine], { entries, chosen, rounds, onResult }));
  }
  return {
    sections: {
      race: fullTables(runs, entries),
      targets: targetTables(runs, entries),
      hardware: describeSetUp(entries),
    },
    chart: drawChart(runs, entries),
  };
}
