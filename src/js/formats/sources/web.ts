import { concatenate } from '../bytes.js';
import { checkLimit, MOST_FILE_BYTES } from '../limits.js';
import type { Entry, Folder, Transfer } from './folder.js';

function explain(error: unknown): string {
  const { message, cause } = error as Error;
  const hint = 'location' in globalThis ? '; if it is on another site, that must allow it with CORS' : '';
  return `it could not be fetched (${(cause as Error | undefined)?.message || message})${hint}`;
}

async function download(url: URL, options: RequestInit | undefined, transfer: Transfer): Promise<Uint8Array> {
  const { signal, fail } = transfer;
  const refuse = (error: unknown): never => {
    signal.throwIfAborted();
    return fail(explain(error));
  };
  const response = await fetch(url.href, { ...options, signal }).catch(refuse);
  if (!response.ok) fail(`the server answered HTTP ${response.status} ${response.statusText}`.trim());
  const size = Number(response.headers.get('content-length'));
  const reader = response.body?.getReader();
  const chunks: Uint8Array[] = [];
  let length = 0;
  while (true) {
    const chunk = (await reader?.read().catch(refuse))?.value;
    if (!chunk) return concatenate(chunks, fail);
    chunks.push(chunk);
    length += chunk.length;
    checkLimit(Math.max(size, length), MOST_FILE_BYTES, 'bytes', fail);
    transfer.advance(chunk.length, size);
  }
}

/** The files beside `base`. Each request keeps its query, which may hold a token; the path `''` is `base` itself. */
function webFolder(base: URL, options: RequestInit | undefined): Folder {
  const isRemote = base.protocol !== 'blob:' && base.protocol !== 'data:';
  const resolve = (path: string): URL =>
    path === '' ? base : new URL(`./${path.split('/').map(encodeURIComponent).join('/')}${base.search}`, base);
  return {
    // A message may be logged or shown, so it leaves the query and any password out.
    locate: (path) => (isRemote ? `${base.protocol}//${base.host}${resolve(path).pathname}` : path || base.protocol),
    read: async (path, transfer) => {
      if (path !== '' && !isRemote)
        transfer.fail(`a ${base.protocol} URL has no other files; pass a zip or all the files`);
      return download(resolve(path), options, transfer);
    },
  };
}

/** What a URL may stand for, in the order to try: a server cannot be asked whether it is a folder. */
export function webEntries(url: URL, options: RequestInit | undefined): Entry[] {
  const itself = { folder: webFolder(url, options), path: '' };
  const isFile =
    /^(blob|data):/.test(url.protocol) || /\.(pb|json|zip|keras|h5|tflite|onnx|pbtxt)$/i.test(url.pathname);
  if (isFile) return [itself];
  const inside = new URL(url);
  inside.pathname = url.pathname.replace(/\/?$/, '/');
  const folder = webFolder(inside, options);
  return [{ folder, path: 'saved_model.pb' }, { folder, path: 'model.json' }, itself];
}
