// Every file that this run of the command has read. None of them may be replaced or removed, by any path or link.
import { subscribe } from 'node:diagnostics_channel';
import { type Stats, statSync } from 'node:fs';
import { READ_CHANNEL } from '../../formats/sources/disk.js';

const identities = new Set<string>();

const identityOf = ({ dev, ino }: Stats): string => `${dev}:${ino}`;

/** What a path leads to, links followed, or undefined if that is nothing. */
export function statusOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function noteRead(path: string): void {
  const status = statusOf(path);
  if (status) identities.add(identityOf(status));
}

export function wasRead(path: string): boolean {
  const status = statusOf(path);
  return status !== undefined && identities.has(identityOf(status));
}

/** Only a model's own files say which others it reads, so the loader reports each. */
export function watchModelReads(): void {
  subscribe(READ_CHANNEL, (path) => noteRead(path as string));
}
