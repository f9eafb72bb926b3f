import type { ByteSource } from '../../../formats/bytes.js';
import { type Fail, failFor } from '../../../formats/failure.js';
import { isRecord } from '../../../formats/tensors.js';
import { checkBytes } from '../../../runtime/arguments.js';
import { describe, tagOf } from '../../../runtime/errors.js';

/** A file that is read by position, such as one on disk or behind range requests. */
export interface ReadableFile {
  /** Its name or path, for messages and to match shards with their index. */
  readonly name: string;
  /** In bytes. */
  readonly size: number;
  /** Gives exactly these bytes, which lie within the file. */
  read(start: number, length: number): Promise<Uint8Array>;
}

/** One .safetensors, .npy or .npz file, or the files of a sharded checkpoint's folder. */
export type WeightsSource = ReadableFile | Blob | ArrayBufferLike | ArrayBufferView | Iterable<ReadableFile | File>;

const UNNAMED = 'weights';
/** Headers lie near each other, so one read often serves several. */
const SHORTEST_PARSED_READ = 4096;

/** Stops a parser at bytes that have not been loaded yet. */
class NotLoaded {
  constructor(
    readonly start: number,
    readonly length: number,
  ) {}
}

export function baseName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/** A file being read. */
export class Input {
  readonly name: string;
  readonly size: number;
  /** Refusals that name this file. */
  readonly fail: Fail;

  constructor(private readonly file: ReadableFile) {
    this.name = file.name;
    this.size = file.size;
    this.fail = failFor(file.name);
  }

  async read(start: number, length: number): Promise<Uint8Array> {
    const bytes = await this.file.read(start, length);
    return bytes.length === length ? bytes : this.fail('the file was truncated while it was being read');
  }

  /** Runs a synchronous parser, and runs it again each time that it asks for bytes that have to be loaded. */
  async parse<T>(parser: (source: ByteSource) => T): Promise<T> {
    const { size } = this;
    const loaded: { start: number; bytes: Uint8Array }[] = [];
    const read = (start: number, wanted: number) => {
      const length = Math.min(wanted, size - start);
      if (!(length > 0)) return new Uint8Array(0);
      const chunk = loaded.find((known) => known.start <= start && start + length <= known.start + known.bytes.length);
      if (!chunk) throw new NotLoaded(start, length);
      return chunk.bytes.subarray(start - chunk.start, start - chunk.start + length);
    };
    for (;;) {
      try {
        return parser({ size, read });
      } catch (error) {
        if (!(error instanceof NotLoaded)) throw error;
        const { start, length } = error;
        const bytes = await this.read(start, Math.min(Math.max(length, SHORTEST_PARSED_READ), size - start));
        loaded.push({ start, bytes });
      }
    }
  }
}

const isBytes = (value: unknown): boolean => ArrayBuffer.isView(value) || tagOf(value).endsWith('ArrayBuffer');

function readable(file: unknown, reject: Fail): ReadableFile {
  if (file instanceof Blob) {
    const read = async (start: number, length: number) =>
      new Uint8Array(await file.slice(start, start + length).arrayBuffer());
    return { name: (file as File).name ?? UNNAMED, size: file.size, read };
  }
  if (isBytes(file)) {
    const bytes = checkBytes(UNNAMED, file);
    return { name: UNNAMED, size: bytes.length, read: async (start, length) => bytes.subarray(start, start + length) };
  }
  if (
    isRecord(file) &&
    typeof file.name === 'string' &&
    Number.isSafeInteger(file.size) &&
    typeof file.read === 'function'
  ) {
    return file as unknown as ReadableFile;
  }
  const hint = typeof file === 'string' ? '; in Node, pass await fs.openAsBlob(path)' : '';
  return reject(`expected bytes, a Blob, { name, size, read } or a list of files, not ${describe(file)}${hint}`);
}

/** A source's one file, or a list of its files. */
export function inputsOf(source: WeightsSource, reject: Fail): Input | Input[] {
  const open = (file: unknown) => new Input(readable(file, reject));
  const isList = typeof source === 'object' && source !== null && Symbol.iterator in source && !isBytes(source);
  return isList ? Array.from(source as Iterable<unknown>, open) : open(source);
}
