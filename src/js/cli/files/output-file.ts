import type { FileHandle } from 'node:fs/promises';
import { inBackground } from '../../shrink/weights/background.js';
import type { WritableFile } from '../../shrink/weights/index.js';
import { readFully } from './input-file.js';

/** Enough to keep the disk busy while the next piece is computed. */
const WRITES_IN_FLIGHT = 3;
/** Flushing as the file grows leaves little for the last flush, which nothing can overlap. */
const BYTES_BETWEEN_FLUSHES = 2 ** 27;

/** A file that is written by position, in the background. */
export class OutputFile implements WritableFile {
  private readonly writes: Promise<void>[] = [];
  private flush: Promise<void> | undefined;
  private unflushedBytes = 0;

  constructor(
    private readonly path: string,
    private readonly handle: FileHandle,
  ) {}

  /** Starts a write, and waits only if the disk is behind. */
  async write(bytes: Uint8Array, position: number): Promise<void> {
    this.writes.push(inBackground(this.writeFully(bytes, position)));
    if (this.writes.length > WRITES_IN_FLIGHT) await this.writes.shift();
    this.unflushedBytes += bytes.length;
    if (this.unflushedBytes < BYTES_BETWEEN_FLUSHES) return;
    this.unflushedBytes = 0;
    await this.flush;
    this.flush = inBackground(this.handle.datasync());
  }

  async read(start: number, length: number): Promise<Uint8Array> {
    await Promise.all(this.writes);
    return readFully(this.path, this.handle, start, length);
  }

  /** Waits until everything is on the disk. */
  async close(): Promise<void> {
    await Promise.all([...this.writes, this.flush]);
    await this.handle.datasync();
    await this.handle.close();
  }

  private async writeFully(bytes: Uint8Array, position: number): Promise<void> {
    for (let done = 0; done < bytes.length; ) {
      done += (await this.handle.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
    }
  }
}
