// Times two cases against each other, each in a fresh process or page.
import { serveFolder } from '../../tests/support/browser.mjs';
import { duration, figure, paragraphs, table, verdict } from '../lib/format.mjs';
import { timeInTurns } from '../lib/timing.mjs';
import { modelsFolder } from '../models/prepare.mjs';

/**
 * @typedef {import('../race/contenders.mjs').Entry} Entry
 * @typedef {{ entry: Entry, name: string }} Side a library, and the case that it runs
 * @typedef {{ title: string, sides: [Side, Side], least?: number }} Duel the first side is to be `least` times as fast
 *
 * @typedef {object} Series
 * @property {string} title
 * @property {[string, string]} sides their headings
 * @property {Duel[]} duels
 * @property {number} [leastMean] of the geometric mean
 */

/** Gives nothing if the second side, a peer, cannot run its case. @param {import('../race/race.mjs').Engine} engine @param {string} root @param {Duel} duel @param {number} rounds */
async function timeDuel(engine, root, { sides }, rounds) {
  const places = await Promise.all(sides.map(({ entry }) => engine.open(entry)));
  /** @param {number} i */
  const prepare = (i) => places[i].send('prepareModel', places[i].url, `${root}${sides[i].name}/`);
  try {
    await prepare(0);
    if (!(await prepare(1).catch(() => undefined))) return undefined;
    return await timeInTurns(
      places.map((place) => () => place.send('sampleModel')),
      { rounds },
    );
  } finally {
    for (const place of places) await place.close();
  }
}

/** @param {Series} series @param {string} engine @param {(number[] | undefined)[]} times */
function report({ title, sides, duels, leastMean }, engine, times) {
  const timed = duels.flatMap((duel, i) => {
    const pair = times[i];
    return pair ? [{ ...duel, pair, ratio: pair[1] / pair[0] }] : [];
  });
  const mean = Math.exp(timed.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / timed.length);
  const rows = timed.map(({ title, pair, ratio }) => [title, ...pair.map(duration), `${figure(ratio)}×`]);
  const ownTargets = timed.flatMap(({ title, least, ratio }) =>
    least ? [verdict(`${title} ${least}×`, ratio >= least)] : [],
  );
  const targets =
    ownTargets.length > 0
      ? ownTargets
      : [
          verdict(
            'none slower',
            timed.every(({ ratio }) => ratio >= 1),
          ),
        ];
  if (leastMean) targets.unshift(verdict(`mean ${leastMean}×`, mean >= leastMean));
  if (ownTargets.length === 0) rows.push(['Geometric mean', '', '', `${figure(mean)}×`]);
  const heading = `${title}, ${engine}`;
  return timed.length === 0
    ? []
    : [{ table: paragraphs(table([heading, ...sides, 'Lead'], rows)), verdict: [heading, targets.join('; ')] }];
}

/** @param {import('../race/race.mjs').StartEngine} start @param {Entry[]} entries @param {Series[]} all @param {number} rounds */
export async function runSeries(start, entries, all, rounds) {
  const server = await serveFolder(modelsFolder, { headers: { 'Access-Control-Allow-Origin': '*' } });
  const engine = await start(['--no-liftoff'], entries);
  const root = engine.title.startsWith('Node') ? `${modelsFolder}/` : server.url;
  const reports = [];
  try {
    for (const series of all) {
      const times = [];
      for (const duel of series.duels) times.push(await timeDuel(engine, root, duel, rounds));
      reports.push(...report(series, engine.title, times));
    }
  } finally {
    await engine.close();
    await server.close();
  }
  return reports;
}
