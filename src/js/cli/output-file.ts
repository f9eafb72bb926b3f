import { randomBytes } from 'node:crypto';
import { closeSync, lstatSync, openSync, rmSync, type Stats, statSync } from 'node:fs';
import { type FileHandle, open, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { inBackground } from './background.js';
import { InputFile } from './input-file.js';
import { reject, rejectSystemError } from './refusal.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Enough to keep the disk busy while the next piece is computed. */
const WRITES_IN_FLIGHT = 3;
/** Flushing as the file grows leaves little for the last flush, which nothing can overlap. */
const BYTES_BETWEEN_FLUSHES = 2 ** 27;

/** Refuses a destination that must not be replaced. Gives the file that is there, if any. */
function checkDestination(path: string, input: InputFile, force: boolean): Stats | undefined {
  if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing?.dev === input.stats.dev && existing.ino === input.stats.ino) {
    reject(`${path} is the input file, which is never overwritten; choose another name`);
  }
  if (existing && !existing.isFile()) reject(`${path} exists and is not a regular file; choose another name`);
  if (!force) reject(`${path} already exists; pass --force to replace it`);
  return existing;
}

/** A file that is written by position, in the background, and appears under its name only when whole. */
export class OutputFile {
  private readonly writes: Promise<void>[] = [];
  private flush: Promise<void> | undefined;
  private unflushedBytes = 0;

  private constructor(
    private readonly path: string,
    private readonly handle: FileHandle,
  ) {}

  /** Lets `fill` write a temporary file, then renames it. A failure or a signal removes it instead. */
  static async create(
    path: string,
    input: InputFile,
    force: boolean,
    fill: (file: OutputFile) => Promise<void>,
  ): Promise<void> {
    const temporary = join(dirname(path), `.tensorcast-${randomBytes(6).toString('hex')}.tmp`);
    const stopListening = () => {
      for (const signal of SIGNALS) process.off(signal, interrupt);
    };
    const interrupt = (signal: NodeJS.Signals) => {
      rmSync(temporary, { force: true });
      // Dying of the signal itself is what tells a shell to stop its loop.
      stopListening();
      process.kill(process.pid, signal);
    };
    let created = false;
    for (const signal of SIGNALS) process.on(signal, interrupt);
    try {
      const existing = checkDestination(path, input, force);
      // Created synchronously, so that no signal handler can run before the file exists and miss it.
      closeSync(openSync(temporary, 'wx', existing && existing.mode | 0o600));
      created = true;
      const file = new OutputFile(path, await open(temporary, 'r+'));
      try {
        await fill(file);
        await file.settle();
        await file.flush;
        await file.handle.datasync();
      } finally {
        await file.handle.close();
      }
      // A long conversion leaves time for another program to take the name.
      checkDestination(path, input, force);
      await rename(temporary, path);
    } catch (error) {
      if (created) rmSync(temporary, { force: true });
      rejectSystemError(`write ${path}`, error);
    } finally {
      stopListening();
    }
  }

  /** Starts a write, and waits only if the disk is behind. `bytes` must not change afterwards. */
  async write(bytes: Uint8Array, position: number): Promise<void> {
    this.writes.push(inBackground(this.writeFully(bytes, position)));
    if (this.writes.length > WRITES_IN_FLIGHT) await this.writes.shift();
    this.unflushedBytes += bytes.length;
    if (this.unflushedBytes < BYTES_BETWEEN_FLUSHES) return;
    this.unflushedBytes = 0;
    await this.flush;
    this.flush = inBackground(this.handle.datasync());
  }

  /** What has been written so far. */
  async reread(): Promise<InputFile> {
    await this.settle();
    return new InputFile(this.path, this.handle, await this.handle.stat());
  }

  private async settle(): Promise<void> {
    await Promise.all(this.writes.splice(0));
  }

  private async writeFully(bytes: Uint8Array, position: number): Promise<void> {
    for (let done = 0; done < bytes.length; ) {
      done += (await this.handle.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
    }
  }
}
