/** A file that is written by position. No byte is written twice, and none is left out. */
export interface WritableFile {
  /** Takes bytes that will not change afterwards. It may resolve before they are stored. */
  write(bytes: Uint8Array, position: number): Promise<void>;
  /** Gives back bytes that were written. */
  read(start: number, length: number): Promise<Uint8Array>;
  /** Called once the file is whole. */
  close?(): Promise<void>;
}

/** Keeps what is written as blobs, which a browser may move to disk. */
export class BlobFile implements WritableFile {
  private readonly parts: { position: number; blob: Blob }[] = [];

  constructor(private readonly name: string) {}

  async write(bytes: Uint8Array, position: number): Promise<void> {
    if (bytes.length > 0) this.parts.push({ position, blob: new Blob([bytes as Uint8Array<ArrayBuffer>]) });
  }

  async read(start: number, length: number): Promise<Uint8Array> {
    return new Uint8Array(await new Blob(this.between(start, start + length)).arrayBuffer());
  }

  toFile(): File {
    return new File(this.between(0, Infinity), this.name);
  }

  private between(start: number, end: number): Blob[] {
    return this.parts
      .filter(({ position, blob }) => position < end && position + blob.size > start)
      .sort((a, b) => a.position - b.position)
      .map(({ position, blob }) => blob.slice(Math.max(0, start - position), Math.min(blob.size, end - position)));
  }
}
