// Makes an output, a file or a folder, appear whole or not at all.
import { randomBytes } from 'node:crypto';
import {
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
} from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import type { WritableFile } from '../../shrink/weights/index.js';
import { reject, rejectSystemError } from '../refusal.js';
import type { EarlierOutput } from './earlier-output.js';
import { OutputFile } from './output-file.js';
import { statusOf, wasRead } from './read-files.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Destination {
  path: string;
  /** Whether an earlier output may be replaced. */
  force?: boolean;
}

/** Writes the output through `createFile`, and closes each file that it creates. */
export type Fill<T> = (createFile: (name: string) => Promise<WritableFile>) => Promise<T>;

/** Opens a new file at `path`, with the permissions of the one that it will replace. */
type OpenNew = (path: string, replaced?: Stats) => Promise<WritableFile>;

/** Refuses a file that must not be replaced. Gives the one that is there, if any. */
function checkFile({ path, force }: Destination): Stats | undefined {
  if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
  const existing = statSync(path, { throwIfNoEntry: false });
  if (wasRead(path)) reject(`${path} is the input file, which is never overwritten; choose another name`);
  if (existing && !existing.isFile()) reject(`${path} exists and is not a regular file; choose another name`);
  if (!force) reject(`${path} already exists; pass --force to replace it`);
  return existing;
}

function checkUnread(folder: string, paths: readonly string[]): void {
  if (paths.some((path) => wasRead(join(folder, path))))
    reject(`${folder} holds the input, which is never overwritten; choose another folder`);
}

/** Refuses a folder that must not be written to. Gives the names in it but `own`, or undefined if it does not exist. */
function checkFolder({ path, force }: Destination, own: string): string[] | undefined {
  if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
  const folder = statSync(path, { throwIfNoEntry: false });
  if (!folder?.isDirectory()) reject(`${path} exists and is not a folder; choose another name`);
  const names = readdirSync(path).filter((name) => name !== own);
  checkUnread(path, ['.', ...names]);
  if (names.length > 0 && !force)
    reject(`${path} already exists; pass --force to replace the model or the weights in it`);
  return names;
}

/** Runs `work`, and removes whatever is left at `temporary`, even after a failure or a signal. */
async function withTemporary<T>(path: string, temporary: string, work: (openNew: OpenNew) => Promise<T>): Promise<T> {
  const handles: FileHandle[] = [];
  const openNew: OpenNew = async (file, replaced) => {
    // Created synchronously, so that no signal handler can run before the file exists and miss it.
    closeSync(openSync(file, 'wx', replaced && replaced.mode | 0o600));
    const handle = await open(file, 'r+');
    handles.push(handle);
    return new OutputFile(path, handle);
  };
  const cleanUp = () => {
    for (const signal of SIGNALS) process.off(signal, interrupt);
    try {
      rmSync(temporary, { force: true, recursive: true });
    } catch {
      // The reason is the one that stopped the work, and that is reported.
    }
  };
  const interrupt = (signal: NodeJS.Signals) => {
    cleanUp();
    // Dying of the signal itself is what tells a shell to stop its loop.
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(openNew);
  } catch (error) {
    return rejectSystemError(`write ${path}`, error);
  } finally {
    await Promise.allSettled(handles.map((handle) => handle.close()));
    cleanUp();
  }
}

const temporaryName = () => `.tensorcast-${randomBytes(6).toString('hex')}.tmp`;

/** Lets `fill` write one temporary file, then renames it. */
export function writeOutputFile<T>(destination: Destination, fill: Fill<T>): Promise<T> {
  const { path } = destination;
  const temporary = join(dirname(path), temporaryName());
  return withTemporary(path, temporary, async (openNew) => {
    const result = await fill(() => openNew(temporary, checkFile(destination)));
    // A long conversion leaves time for another program to take the name.
    checkFile(destination);
    renameSync(temporary, path);
    return result;
  });
}

/** Whether a path that a model names is a file, or a link, that really lies in the folder. */
function isFileIn(folder: string, path: string): boolean {
  const parent = dirname(join(folder, path));
  if (!statusOf(parent)?.isDirectory() || !`${realpathSync(parent)}${sep}`.startsWith(realpathSync(folder) + sep))
    return false;
  return lstatSync(join(folder, path), { throwIfNoEntry: false })?.isDirectory() === false;
}

/** Moves the new files into the folder, and removes the outdated ones with any folder that only they were in. */
function replaceFiles(folder: string, temporary: string, names: readonly string[], outdated: readonly string[]): void {
  checkUnread(folder, outdated);
  const removed = [...new Set(outdated)].filter((path) => !names.includes(path) && isFileIn(folder, path));
  for (const name of names) renameSync(join(temporary, name), join(folder, name));
  for (const path of removed) rmSync(join(folder, path), { force: true });
  for (const parent of new Set(removed.map((path) => dirname(join(folder, path))))) {
    if (lstatSync(parent).isDirectory() && readdirSync(parent).length === 0) rmdirSync(parent);
  }
}

/**
 * Lets `fill` write a temporary folder, then renames it. If the folder exists, the new files move into it instead, and
 * of the others only those of the `earlier` output are removed.
 */
export async function writeOutputFolder<T>(
  destination: Destination,
  fill: Fill<T>,
  earlier: EarlierOutput,
): Promise<T> {
  const { path } = destination;
  const own = temporaryName();
  let temporary: string;
  try {
    // An existing folder may be on another disk than its parent.
    temporary = join(checkFolder(destination, own) ? path : dirname(path), own);
  } catch (error) {
    return rejectSystemError(`write ${path}`, error);
  }
  return withTemporary(path, temporary, async (openNew) => {
    mkdirSync(temporary);
    const names: string[] = [];
    const checkMember = (name: string) => checkFile({ ...destination, path: join(path, name) });
    const result = await fill((name) => {
      names.push(name);
      return openNew(join(temporary, name), checkMember(name));
    });
    // From here on all is synchronous, so no signal handler runs between two steps.
    if (!checkFolder(destination, own)) renameSync(temporary, path);
    else {
      names.forEach(checkMember);
      replaceFiles(path, temporary, names, earlier(path, names));
    }
    return result;
  });
}
