import { announce, stop } from '../../scripts/lib/shell.mjs';
import { drawChart } from '../lib/chart.mjs';
import { paragraphs } from '../lib/format.mjs';
import { contenders } from '../race/contenders.mjs';
import { chooseContenders, chooseEngines, describeSetUp } from '../race/engines.mjs';
import { heats, race } from '../race/race.mjs';
import { fullTables, lead, leadTable, progressLine, sizeOf, targetTables, threadTable } from '../race/report.mjs';

/** @type {import('../lib/suite.js').Suite} */
export async function run({ wants, peers, sizes, engines, rounds = 11 }) {
  const chosen = heats.filter(({ work, size }) => wants(work) && (sizes?.includes(size) ?? true));
  if (chosen.length === 0) {
    const [names, known] = [heats.map(({ work }) => work), heats.map(({ size }) => size)].map((all) =>
      [...new Set([...all])].join(', '),
    );
    stop(`Nothing in the race matches. Its works: ${names}. Its sizes: ${known}.`);
  }
  const entries = chooseContenders(contenders, peers);
  const runs = [];
  for (const { name, start } of chooseEngines(engines)) {
    announce(`Racing in ${name}: ns an element, or the time of a call`);
    /** @param {import('../race/race.mjs').Result} result */
    const onResult = (result) => {
      console.error(progressLine(result, entries));
      if ('tensorcast' in result.problems || 'threads' in result.problems) process.exitCode = 1;
    };
    runs.push(await race(start, { entries, chosen, rounds, onResult }));
  }
  const charted = runs.map(({ results }) => results.filter(({ target }) => target));
  const chart = drawChart(
    charted[0].map((result) => [result.title.replaceAll('`', ''), sizeOf(result)].filter(Boolean).join(', ')),
    runs.map(({ title }, i) => ({ title, ratios: charted[i].map((result) => lead(result, entries)?.ratio ?? 1) })),
  );
  return {
    sections: { ops: paragraphs(leadTable(runs, entries), describeSetUp(entries)), threads: threadTable(runs) },
    details: paragraphs(fullTables(runs, entries), targetTables(runs, entries)),
    charts: { ops: chart },
  };
}
