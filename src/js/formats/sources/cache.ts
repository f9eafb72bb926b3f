// Keeps a model's files in Cache Storage. They are all one entry, so a new version replaces the old one whole, and
// neither a second tab nor a visit that is cut short can leave a mixture.
import { encodeText } from '../../runtime/text.js';
import { requestFor } from './address.js';
import { download, isTransient } from './download.js';
import { inBatches, type Loader, MissingFile } from './loader.js';
import type { Server } from './web.js';

/** The version is that of an entry's layout: a JSON list of its files, and then their bytes in that order. */
const STORE = 'tensorcast-models-1';
const LISTING_LENGTH = 'x-listing-length';
/** How long a server may take to say that nothing has changed, before it counts as out of reach. */
const PATIENCE_MILLISECONDS = 5000;

/** The headers by which a server tells one version of a file from another. */
interface Version {
  readonly etag: string | null;
  readonly modified: string | null;
  readonly length: string | null;
}

/** A file, or for one that the server lacked, nothing. */
type Kept = { readonly version: Version; readonly contents: Blob } | undefined;
type Listing = [path: string, file?: { version: Version; size: number }][];

const versionOf = (headers: Headers): Version => ({
  etag: headers.get('etag'),
  modified: headers.get('last-modified'),
  length: headers.get('content-length'),
});

/** A digest stands for the query, which may name a version, and may be a secret. */
async function keyOf(source: URL): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', encodeText(source.href.replace(/#.*/s, '')) as BufferSource);
  const origin = source.protocol.startsWith('http') ? source.origin : 'https://tensorcast.invalid';
  return `${origin}${source.pathname}?${new Uint32Array(digest).join('-')}`;
}

function pack(files: ReadonlyMap<string, Kept>): Response {
  const listing: Listing = Array.from(files, ([path, file]) =>
    file ? [path, { version: file.version, size: file.contents.size }] : [path],
  );
  const head = new Blob([JSON.stringify(listing)]);
  const body = new Blob([head, ...[...files.values()].flatMap((file) => file?.contents ?? [])]);
  return new Response(body, { headers: { [LISTING_LENGTH]: String(head.size) } });
}

async function unpack(entry: Response): Promise<Map<string, Kept> | undefined> {
  const body = await entry.blob();
  let end = Number(entry.headers.get(LISTING_LENGTH));
  const listing: Listing = JSON.parse(await body.slice(0, end).text());
  const files = listing.map(([path, file]): [string, Kept] => {
    if (!file) return [path, undefined];
    end += file.size;
    return [path, { version: file.version, contents: body.slice(end - file.size, end) }];
  });
  return end === body.size ? new Map(files) : undefined;
}

/** Asks for a file's headers alone. To another site, a conditional request would need a preflight that few allow. */
async function askAbout(url: URL, { etag, modified }: Version, options: RequestInit): Promise<Response> {
  const [href, request] = requestFor(url, { ...options, cache: 'no-store' });
  const headers = new Headers(request.headers);
  if (url.origin !== globalThis.origin) {
    const answer = await fetch(href, { ...request, method: 'HEAD' }).catch(() => undefined);
    // A signature may hold for GET only.
    if (answer?.ok) return answer;
  } else if (etag) headers.set('if-none-match', etag);
  else if (modified) headers.set('if-modified-since', modified);
  const answer = await fetch(href, { ...request, headers });
  await answer.body?.cancel();
  return answer;
}

function showsChange({ status, ok, headers }: Response, kept: Version): boolean {
  if (status === 304 || isTransient(status)) return false;
  const now = versionOf(headers);
  if (!ok) return true;
  if (kept.etag && now.etag) return kept.etag !== now.etag;
  // Retrained weights have the same length, and the same model.json, so with no date either they are fetched again.
  return (
    !kept.modified || kept.modified !== now.modified || (kept.length ?? now.length) !== (now.length ?? kept.length)
  );
}

/** Whether the server is known to have something else. One that cannot be reached is not. */
async function isOutdated(files: ReadonlyMap<string, Kept>, server: Server, loader: Loader): Promise<boolean> {
  const requests = new AbortController();
  const over = new Promise((resolve) => requests.signal.addEventListener('abort', resolve));
  const end = (): void => requests.abort();
  let timer = setTimeout(end, PATIENCE_MILLISECONDS);
  loader.signal.addEventListener('abort', end);
  let hasChanged = false;
  const check = async ([path, file]: [string, Kept]): Promise<void> => {
    if (!file || requests.signal.aborted) return;
    const options = { ...loader.options.fetchOptions, signal: requests.signal };
    const answer = await server
      .urlOf(path, loader.fail)
      .then((url) => askAbout(url, file.version, options))
      .catch(() => undefined);
    if (!answer || requests.signal.aborted) return;
    clearTimeout(timer);
    timer = setTimeout(end, PATIENCE_MILLISECONDS);
    hasChanged = showsChange(answer, file.version);
    if (hasChanged) end();
  };
  await Promise.race([inBatches([...files], check), over]);
  clearTimeout(timer);
  end();
  return hasChanged;
}

/** Serves what was kept. All of it is read first, so that a store that fails midway costs only the cache. */
async function serverOfCached(files: ReadonlyMap<string, Kept>, server: Server): Promise<Server> {
  const contents = new Map(
    await inBatches([...files], async ([path, file]) => [path, await file?.contents.arrayBuffer()] as const),
  );
  return {
    ...server,
    async get(path, transfer) {
      if (!contents.has(path)) return server.get(path, transfer);
      const bytes = new Uint8Array(contents.get(path) ?? transfer.missing('the server did not have it'));
      transfer.reach(bytes.length, bytes.length);
      return bytes;
    },
  };
}

/** Notes each file in `files` as it is fetched. The HTTP cache is made to check, or it could mix two versions. */
function recording(files: Map<string, Kept>, server: Server, options: RequestInit | undefined): Server {
  return {
    ...server,
    async get(path, transfer) {
      try {
        const url = await server.urlOf(path, transfer.fail);
        const { bytes, headers } = await download(url, { cache: 'no-cache', ...options }, transfer);
        files.set(path, { version: versionOf(headers), contents: new Blob([bytes]) });
        return bytes;
      } catch (error) {
        if (error instanceof MissingFile) files.set(path, undefined);
        throw error;
      }
    },
  };
}

/** The server behind its cache. Whatever goes wrong with the store, the files are simply fetched. */
export async function withCache(source: URL, server: Server, loader: Loader): Promise<Server> {
  const open = async (): Promise<[Cache, string]> => [await caches.open(STORE), await keyOf(source)];
  const [store, key = ''] = await open().catch(() => []);
  if (!store) return server;
  const reuse = async (): Promise<Server | undefined> => {
    const entry = await store.match(key);
    const kept = entry && (await unpack(entry));
    return kept && !(await isOutdated(kept, server, loader)) ? serverOfCached(kept, server) : undefined;
  };
  const reused = await reuse().catch(() => undefined);
  if (reused) return reused;
  const files = new Map<string, Kept>();
  const keep = (): Promise<void> => store.put(key, pack(files));
  // With no room for both, the old version makes way; it must not outlive the new one in any case.
  loader.afterLoading = () =>
    keep()
      .catch(() => store.delete(key).then(keep))
      .catch(() => {});
  return recording(files, server, loader.options.fetchOptions);
}
