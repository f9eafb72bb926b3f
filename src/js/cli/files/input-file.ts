import { constants, readdirSync, readSync, statSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { allocate } from '../../formats/bytes.js';
import { failFor } from '../../formats/failure.js';
import type { ReadableFile } from '../../shrink/weights/index.js';
import { isIndexName } from '../../shrink/weights/shard-index.js';
import { rejectSystemError } from '../refusal.js';
import { noteRead } from './read-files.js';

/** One system call moves less than 2 GiB. */
const LONGEST_READ = 2 ** 30;
/** Up to here, a trip to another thread costs more than the read. */
const LONGEST_DIRECT_READ = 2 ** 18;

/** Reads `length` bytes, or as many as the file still has. */
export async function readFully(path: string, handle: FileHandle, start: number, length: number): Promise<Uint8Array> {
  const bytes = allocate(length, failFor(path));
  try {
    for (let done = 0; done < length; ) {
      const request = { offset: done, length: Math.min(length - done, LONGEST_READ), position: start + done };
      const count =
        length > LONGEST_DIRECT_READ
          ? (await handle.read(bytes, request)).bytesRead
          : readSync(handle.fd, bytes, request);
      if (count === 0) return bytes.subarray(0, done);
      done += count;
    }
    return bytes;
  } catch (error) {
    return rejectSystemError(`read ${path}`, error);
  }
}

/** A file on disk, read by position. */
export class InputFile implements ReadableFile {
  constructor(
    readonly name: string,
    private readonly handle: FileHandle,
    readonly size: number,
  ) {}

  read(start: number, length: number): Promise<Uint8Array> {
    return readFully(this.name, this.handle, start, length);
  }
}

export interface Inputs {
  files: InputFile[];
  /** Whether the path was a folder or an index. */
  sharded: boolean;
}

/** The files that a sharded checkpoint may use, or undefined if the path is a single file. */
function shardPaths(path: string): string[] | undefined {
  const isFolder = statSync(path).isDirectory();
  if (!isFolder && !isIndexName(path)) return undefined;
  const folder = isFolder ? path : dirname(path);
  // macOS leaves a "._" file beside each one that it copies to another system's disk.
  const paths = readdirSync(folder)
    .filter((name) => !name.startsWith('._') && (/\.safetensors$/i.test(name) || (isFolder && isIndexName(name))))
    .map((name) => join(folder, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  if (isFolder && paths.length === 0)
    failFor(path)('the folder has no .safetensors file and no model; name one file in it');
  return isFolder ? paths : [path, ...paths];
}

/** Opens a file, or the files of a sharded checkpoint, for as long as `use` runs. */
export async function withInputs<T>(path: string, use: (inputs: Inputs) => Promise<T>): Promise<T> {
  const handles: FileHandle[] = [];
  async function openInputs(): Promise<Inputs> {
    const shards = shardPaths(path);
    const files: InputFile[] = [];
    for (const name of shards ?? [path]) {
      // Without O_NONBLOCK, opening a named pipe would wait for a writer.
      const handle = await open(name, constants.O_RDONLY | constants.O_NONBLOCK);
      handles.push(handle);
      const stats = await handle.stat();
      if (!stats.isFile()) failFor(name)('it is a pipe or a device; save it as a file first');
      noteRead(name);
      files.push(new InputFile(name, handle, stats.size));
    }
    return { files, sharded: shards !== undefined };
  }
  try {
    return await use(await openInputs().catch((error) => rejectSystemError(`read ${error.path ?? path}`, error)));
  } finally {
    await Promise.all(handles.map((handle) => handle.close()));
  }
}
