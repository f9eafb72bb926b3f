import { describe, refuse, tagOf } from '../../runtime/errors.js';
import { diskEntry, hasDisk } from './disk.js';
import type { Entry } from './folder.js';
import type { Loader } from './loader.js';
import { type FileData, filesEntry } from './memory.js';
import { webEntries } from './web.js';

/**
 * Where a model is: a URL, a path in Node, the bytes of a zip or a frozen graph, the files of a picker or a drop, or a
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

function parseUrl(caller: string, text: string): URL {
  try {
    return new URL(text, globalThis.document?.baseURI ?? globalThis.location?.href);
  } catch {
    return refuse('INVALID_ARGUMENT', caller, `${describe(text)} is not a full URL; a path needs Node 20.16 or later`);
  }
}

/** The files that may be the main one of a source, in the order to try. */
export async function entriesOf(
  caller: string,
  source: unknown,
  loader: Loader,
  options?: RequestInit,
): Promise<Entry[]> {
  const failAt = (location: string) => loader.failAt(location);
  if (source instanceof URL || (typeof source === 'string' && source !== '')) {
    const text = String(source);
    if (hasDisk() && !/^([a-z][a-z\d+.-]+:\/\/|blob:|data:)/i.test(text)) return [await diskEntry(text, failAt)];
    const url = parseUrl(caller, text);
    return url.protocol === 'file:' && hasDisk() ? [await diskEntry(url, failAt)] : webEntries(url, options);
  }
  const files = namedFiles(source);
  if (files) return [filesEntry(caller, files, loader.fail)];
  const kinds = 'a URL, a path, bytes, Files, or a Map from path to bytes';
  return refuse('INVALID_ARGUMENT', caller, `the source must be ${kinds}, not ${describe(source)}`);
}
