import type { ProfileEntry } from '../../graph/profile.js';
import { plural } from '../../shrink/weights/wording.js';
import { formatTable } from './terminal.js';

const SLOWEST_SHOWN = 10;

const totalOf = (entries: readonly ProfileEntry[]): number =>
  entries.reduce((sum, entry) => sum + entry.milliseconds, 0);

/** The slowest steps, and then the time of each kind of step. */
export function profileLines(entries: readonly ProfileEntry[]): string[] {
  const total = totalOf(entries);
  const figures = (milliseconds: number): string[] => [
    milliseconds.toFixed(3),
    `${((100 * milliseconds) / total || 0).toFixed(1)}%`,
    '',
  ];
  const sorted = [...entries].sort((a, b) => b.milliseconds - a.milliseconds);
  const kinds = new Map<string, ProfileEntry[]>();
  for (const entry of sorted) {
    const kind = entry.ops.join(' + ');
    if (!kinds.get(kind)?.push(entry)) kinds.set(kind, [entry]);
  }
  const slowest = sorted
    .slice(0, SLOWEST_SHOWN)
    .map(({ name, ops, milliseconds }) => [name, ops.join(' + '), ...figures(milliseconds)]);
  const byKind = [...kinds]
    .sort(([, a], [, b]) => totalOf(b) - totalOf(a))
    .map(([kind, steps]) => [kind, String(steps.length), ...figures(totalOf(steps))]);
  return [
    '',
    ...formatTable(['slowest steps', 'ops', 'ms', 'share', ''], 2, slowest),
    '',
    ...formatTable(['ops', 'steps', 'ms', 'share', ''], 1, byKind),
    '',
    `${total.toFixed(3)} ms in ${plural(entries.length, 'step')}`,
  ];
}
