import { constants, readSync, type Stats } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { allocate, type ByteSource } from '../io/bytes.js';
import { type Fail, failFor } from '../io/failure.js';
import { rejectSystemError } from './refusal.js';

/** One system call moves less than 2 GiB. */
const LONGEST_READ = 2 ** 30;

/** A file on disk, read by position: headers at once, and data in the background. */
export class InputFile implements ByteSource {
  readonly size: number;
  /** Refusals that name this file. */
  readonly fail: Fail;

  constructor(
    readonly path: string,
    private readonly handle: FileHandle,
    readonly stats: Stats,
  ) {
    this.size = stats.size;
    this.fail = failFor(path);
  }

  /** Opens the file for as long as `use` runs. */
  static async using<T>(path: string, use: (file: InputFile) => Promise<T>): Promise<T> {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const handle = await open(path, constants.O_RDONLY | constants.O_NONBLOCK).catch((error) =>
      rejectSystemError(`read ${path}`, error),
    );
    try {
      const file = new InputFile(path, handle, await handle.stat());
      if (file.stats.isDirectory()) file.fail('it is a folder; name one .safetensors, .npy or .npz file in it');
      if (!file.stats.isFile()) file.fail('it is a pipe or a device; save it as a file first');
      return await use(file);
    } finally {
      await handle.close();
    }
  }

  read(start: number, length: number): Uint8Array {
    const bytes = allocate(start < this.size ? Math.min(length, this.size - start) : 0, this.fail);
    for (let done = 0; done < bytes.length; ) {
      const wanted = Math.min(bytes.length - done, LONGEST_READ);
      done += readSync(this.handle.fd, bytes, done, wanted, start + done) || this.shrank();
    }
    return bytes;
  }

  /** Exactly `length` bytes, read off the main thread. */
  async load(start: number, length: number): Promise<Uint8Array> {
    const bytes = Buffer.allocUnsafeSlow(length);
    for (let done = 0; done < length; ) {
      const { bytesRead } = await this.handle
        .read(bytes, done, length - done, start + done)
        .catch((error) => rejectSystemError(`read ${this.path}`, error));
      done += bytesRead || this.shrank();
    }
    return bytes;
  }

  private shrank(): never {
    return this.fail('the file was truncated while it was being read');
  }
}
