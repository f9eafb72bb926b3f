import { checkBytes } from '../../runtime/arguments.js';
import { memorySource } from '../bytes.js';
import type { Fail } from '../failure.js';
import { checkLimit, MOST_FILE_BYTES } from '../limits.js';
import { readZipDirectory, readZipMember } from '../zip/reader.js';
import { chooseMainFile } from './choose.js';
import { baseName, type Entry, type Folder, type Transfer } from './folder.js';

/** The contents of one file. */
export type FileData = ArrayBufferLike | ArrayBufferView | Blob;

type Read = (transfer: Transfer) => Uint8Array | Promise<Uint8Array>;

const normalize = (path: string): string => path.replaceAll('\\', '/').replace(/(?<=^|\/)\.?\//g, '');

/** The main file among files that are at hand. `prefix` comes before their paths in messages. */
function entryAmong(
  given: Iterable<readonly [string, Read]>,
  prefix: string,
  fail: Fail,
  choose = chooseMainFile,
): Entry {
  const files = new Map<string, Read>();
  for (const [name, read] of given) {
    const path = normalize(name);
    files.set(path, files.has(path) ? (transfer) => transfer.fail('there are several files of that name') : read);
  }
  const main = choose([...files.keys()], fail);
  const root = main.slice(0, main.lastIndexOf('/') + 1);
  const folder: Folder = {
    locate: (path) => prefix + root + path,
    paths: [...files.keys()].filter((path) => path.startsWith(root)).map((path) => path.slice(root.length)),
    async read(path, transfer) {
      // A picker of single files loses the folders that they were in.
      const read = files.get(root + normalize(path)) ?? files.get(root + baseName(path));
      return read
        ? read(transfer)
        : transfer.missing("it is missing; pass all the model's files, its folder or a zip of it");
    },
  };
  return { folder, path: baseName(main) };
}

function reader(caller: string, data: FileData): Read {
  const bytes = data instanceof Blob ? undefined : checkBytes(caller, data);
  return async ({ fail, reach }) => {
    const refuse = ({ message }: Error): never => fail(`it could not be read, and may be a folder (${message})`);
    const whole = bytes ?? new Uint8Array(await (data as Blob).arrayBuffer().catch(refuse));
    reach(whole.length, whole.length);
    return whole;
  };
}

export function filesEntry(
  caller: string,
  files: Iterable<readonly [string, FileData]>,
  fail: Fail,
  choose = chooseMainFile,
): Entry {
  return entryAmong(
    Array.from(files, ([path, data]) => [path, reader(caller, data)] as const),
    '',
    fail,
    choose,
  );
}

/** The main file in a zip. Members are expanded only when they are read. */
function zipEntry(bytes: Uint8Array, location: string, fail: Fail): Entry {
  const source = memorySource(bytes);
  const members = readZipDirectory(source, fail, 'replace').filter(({ name }) => !name.endsWith('/'));
  const size = members.reduce((sum, member) => sum + member.size, 0);
  checkLimit(size, MOST_FILE_BYTES, 'bytes', fail);
  const files = members.map((member): [string, Read] => [
    member.name,
    (transfer) => readZipMember(source, member, transfer.fail),
  ]);
  return entryAmong(files, location && `${location}/`, fail);
}

/** The main file in a zip, a .tar or a .tar.gz, if `bytes` are one of those. */
export async function archiveEntry(bytes: Uint8Array, location: string, fail: Fail): Promise<Entry | undefined> {
  const hasMagic = (at: number, magic: string): boolean =>
    String.fromCharCode(...bytes.subarray(at, at + magic.length)) === magic;
  if (hasMagic(0, 'PK')) return zipEntry(bytes, location, fail);
  const isGzip = hasMagic(0, '\x1f\x8b');
  if (!isGzip && !hasMagic(257, 'ustar')) return undefined;
  const { gunzip, readTar } = await import('./tar.js');
  const members = isGzip
    ? [[baseName(location).replace(/\.gz$/i, ''), await gunzip(bytes, fail)] as const]
    : readTar(bytes, fail);
  // What a .gz holds is one file, which may be an archive in its turn.
  const choose: typeof chooseMainFile = isGzip ? ([only]) => only : chooseMainFile;
  const prefix = isGzip ? location.slice(0, -baseName(location).length) : location && `${location}/`;
  return entryAmong(
    members.map(([path, data]) => [path, () => data]),
    prefix,
    fail,
    choose,
  );
}
