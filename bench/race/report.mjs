// The race's results as text.
import { count, duration, figure, paragraphs, table, verdict } from '../lib/format.mjs';
import { LARGE, MEDIUM, SMALL } from './works.mjs';

/**
 * @typedef {import('./race.mjs').Result} Result
 * @typedef {import('./contenders.mjs').Entry} Entry
 * @typedef {{ title: string, results: Result[] }} Run the race in one engine
 */

/** The fastest library beside ours, and how many times as fast we are. @param {Pick<Result, 'times'>} result @param {Entry[]} entries */
export function lead({ times }, entries) {
  const [peer] = entries.filter(({ id, library }) => library && id in times).sort((a, b) => times[a.id] - times[b.id]);
  return peer && 'tensorcast' in times ? { peer, ratio: times[peer.id] / times.tensorcast } : undefined;
}

/** @param {Result} result */
export const sizeOf = ({ work, size }) => (work === 'import' || work.startsWith('matmul') ? '' : count(size));

/** @param {Result} result @param {string} id */
function timeOf({ times, problems, perCall, size }, id) {
  if (id in times) return perCall ? duration(times[id]) : figure(times[id] / size);
  return id in problems ? 'failed' : 'none';
}

/** @param {Result} result @param {Entry[]} entries */
function standing(result, entries) {
  const ahead = lead(result, entries);
  if (!ahead) return ['', ''];
  const { target } = result;
  return [`${figure(ahead.ratio)}×`, target ? verdict(`${target}×`, ahead.ratio >= target) : ''];
}

/** One result, as soon as it is in. @param {Result} result @param {Entry[]} entries */
export function progressLine(result, entries) {
  const times = entries.map(({ id }) => `${id} ${timeOf(result, id)}`);
  const problems = Object.entries(result.problems).map(([id, problem]) => `\n    ${id} gave ${problem}`);
  const heat = `${result.work} ${sizeOf(result)}`.padEnd(25);
  return [heat, ...times, ...standing(result, entries)].join('  ').trimEnd() + problems.join('');
}

/** A row for each work, with its lead at each size in each engine. @param {Run[]} runs @param {Entry[]} entries */
export function leadTable(runs, entries) {
  const sizes = [SMALL, MEDIUM, LARGE];
  const rows = [...new Set(runs[0].results.map(({ title }) => title))].map((title) => {
    const own = runs.map(({ results }) => results.filter((result) => result.title === title));
    /** @param {(result: Result) => boolean} matches */
    const leads = (matches) =>
      own.flatMap((results) => results.filter(matches).map((result) => standing(result, entries)[0]));
    const largest = own[0][own[0].length - 1];
    const cells = sizes.map((size) => leads((result) => (own[0].length > 1 ? result.size === size : size === LARGE)));
    return [title, ...cells.map((cell) => cell.filter(Boolean).join(' / ')), duration(largest.times.tensorcast)];
  });
  const engines = runs.map(({ title }) => title).join(' / ');
  return table([`Lead in ${engines}`, ...sizes.map(count), `Our time at the largest, in ${runs[0].title}`], rows);
}

/** @param {Run[]} runs */
export function threadTable(runs) {
  const rows = runs.flatMap(({ title, results }) =>
    results
      .filter(({ times }) => 'threads' in times)
      .map(({ times, ...result }) => [
        result.title,
        title,
        duration(times.tensorcast),
        duration(times.threads),
        `${figure(times.tensorcast / times.threads)}×`,
      ]),
  );
  return table(['Work', 'Engine', 'One thread', 'Two threads', 'Gain'], rows);
}

/** @param {Run[]} runs @param {Entry[]} entries */
export function targetTables(runs, entries) {
  const tables = runs.map(({ title, results }) => {
    const rows = results
      .filter(({ target }) => target)
      .map((result) => {
        const peer = lead(result, entries)?.peer;
        const rival = peer ? `${timeOf(result, peer.id)}, ${peer.title}` : '';
        return [result.title, sizeOf(result), timeOf(result, 'tensorcast'), rival, ...standing(result, entries)];
      });
    return table([title, 'Elements', 'tensorcast', 'Fastest peer', 'Lead', 'Target'], rows);
  });
  return paragraphs(...tables);
}

/** @param {Run[]} runs @param {Entry[]} entries */
export function fullTables(runs, entries) {
  const tables = runs.map(({ title, results }) =>
    table(
      [title, 'Elements', ...entries.map((entry) => entry.title), 'Lead'],
      results.map((result) => [
        result.title,
        sizeOf(result),
        ...entries.map(({ id }) => timeOf(result, id)),
        standing(result, entries)[0],
      ]),
    ),
  );
  return paragraphs(...tables);
}
