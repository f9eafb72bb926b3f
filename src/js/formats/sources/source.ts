import { describe, tagOf } from '../../runtime/errors.js';
import { pageAddress, parseUrl, withoutSecrets } from './address.js';
import { chooseMainFile } from './choose.js';
import { diskEntry, hasDisk } from './disk.js';
import type { Entry } from './folder.js';
import type { Loader } from './loader.js';
import { type FileData, filesEntry } from './memory.js';
import { serverAt, webEntries } from './web.js';

/**
 * Where a model is: a URL, a path in Node, the bytes of a model's one file or of an archive, the files of a picker or a drop, or a
 * `Map` from path to contents.
 */
export type ModelSource =
  | string
  | URL
  | ArrayBufferLike
  | ArrayBufferView
  | Blob
  | Iterable<File>
  | ArrayLike<File>
  | ReadonlyMap<string, ArrayBufferLike | ArrayBufferView | Blob>;

export function namedFiles(source: unknown): (readonly [string, FileData])[] | undefined {
  if (typeof source !== 'object' || source === null) return undefined;
  if (ArrayBuffer.isView(source) || tagOf(source).endsWith('ArrayBuffer')) return [['', source as FileData]];
  if (tagOf(source) === 'Map') {
    const entries = [...(source as Map<string, FileData>)];
    return entries.every(([path]) => typeof path === 'string') ? entries : undefined;
  }
  if (!(source instanceof Blob || Symbol.iterator in source || 'length' in source)) return undefined;
  const files = source instanceof Blob ? [source as File] : Array.from(source as Iterable<File>);
  if (!files.every((file) => file instanceof Blob)) return undefined;
  return files.map((file) => [file.webkitRelativePath || file.name || '', file]);
}

/** Stands for the server of a source that is only a name, all of whose files `resolveUrl` finds. */
const NO_SERVER = 'resolved:/';

async function entriesAt(text: string, loader: Loader): Promise<Entry[]> {
  const { cache, resolveUrl } = loader.options;
  const reject = (problem: string): never =>
    loader.fail(`${describe(withoutSecrets(text))} ${problem}`, 'INVALID_ARGUMENT');
  if (/^(indexeddb|localstorage):/i.test(text)) {
    reject(
      "is in TensorFlow.js's own store; load the model's URL with { cache: true }, which keeps it for later and offline visits",
    );
  }
  if (hasDisk() && !resolveUrl && !/^([a-z][a-z\d+.-]+:\/\/|blob:|data:)/i.test(text))
    return [await diskEntry(text, loader)];
  const url =
    parseUrl(text, pageAddress() ?? (resolveUrl && NO_SERVER)) ??
    reject('is not a full URL; a path needs Node 20.16 or later');
  if (url.protocol === 'file:' && hasDisk() && !resolveUrl) return [await diskEntry(url, loader)];
  const server = serverAt(url, loader.options);
  const isKept = cache && !/^(blob|data):/.test(url.protocol);
  return webEntries(url, isKept ? await (await import('./cache.js')).withCache(url, server, loader) : server);
}

/** The files that may be the main one of a source, in the order to try. */
export async function entriesOf(source: unknown, loader: Loader, choose = chooseMainFile): Promise<Entry[]> {
  if (source instanceof URL || (typeof source === 'string' && source !== '')) return entriesAt(String(source), loader);
  const kinds = 'a URL, a path, bytes, Files, or a Map from path to bytes';
  const given = Array.isArray(source)
    ? source.map((item) => (typeof item === 'string' ? withoutSecrets(item) : item))
    : source;
  const files =
    namedFiles(source) ?? loader.fail(`the source must be ${kinds}, not ${describe(given)}`, 'INVALID_ARGUMENT');
  if (loader.options.resolveUrl) loader.fail('resolveUrl needs a source that is a URL or a name', 'INVALID_ARGUMENT');
  return [filesEntry(loader.caller, files, loader.fail, choose)];
}
