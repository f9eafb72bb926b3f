import { describe } from '../../runtime/errors.js';
import type { Fail } from '../failure.js';
import { pageAddress, parseUrl, withoutSecrets } from './address.js';
import { download } from './download.js';
import { baseName, type Entry, type Folder, type Transfer } from './folder.js';
import type { SourceOptions } from './options.js';

/** The files of a model on a server. The path `''` is the source's own URL. */
export interface Server {
  urlOf(path: string, fail: Fail): Promise<URL>;
  get(path: string, transfer: Transfer): Promise<Uint8Array>;
}

const FILE_NAME = /\.(pb|json|zip|tar|gz|tgz|keras|h5|hdf5|tflite|onnx|pbtxt|index)$/i;

const isRemote = ({ protocol }: URL): boolean => protocol !== 'blob:' && protocol !== 'data:';
const isFile = (url: URL): boolean => !isRemote(url) || FILE_NAME.test(url.pathname);

/** Each request keeps the source's query, which may hold a token. */
function urlBeside(source: URL, path: string): URL {
  if (path === '') return source;
  const folder = isFile(source) || source.pathname.endsWith('/') ? '.' : `./${baseName(source.pathname)}`;
  return new URL(`${folder}/${path.split('/').map(encodeURIComponent).join('/')}${source.search}`, source);
}

/** The last part of a URL's path, even where a host escapes the slashes in it. */
export function fileNameOf(pathname: string): string {
  return baseName(
    new URLSearchParams(`name=${baseName(pathname).replace(/[+&]/g, encodeURIComponent)}`).get('name') ?? '',
  );
}

export function serverAt(source: URL, { fetchOptions, resolveUrl }: SourceOptions): Server {
  const urlOf: Server['urlOf'] = async (path, fail) => {
    // A source with a query is signed already, and one that may be a folder has no name to ask for.
    const name = path || (isRemote(source) && isFile(source) && !source.search ? fileNameOf(source.pathname) : '');
    const resolved = name ? await resolveUrl?.(name) : undefined;
    if (resolved === undefined) {
      if (path !== '' && !isRemote(source))
        fail(`a ${source.protocol} URL has no other files; pass a zip or all the files`);
      return urlBeside(source, path);
    }
    const isText = typeof resolved === 'string';
    const url = (isText || resolved instanceof URL) && parseUrl(resolved, pageAddress() ?? source);
    return (
      url ||
      fail(
        `resolveUrl must give a URL, not ${describe(isText ? withoutSecrets(resolved) : resolved)}`,
        'INVALID_ARGUMENT',
      )
    );
  };
  return {
    urlOf,
    get: async (path, transfer) => (await download(await urlOf(path, transfer.fail), fetchOptions, transfer)).bytes,
  };
}

/** What a URL may stand for, in the order to try: a server cannot be asked whether it is a folder. */
export function webEntries(source: URL, server: Server): Entry[] {
  const folder: Folder = {
    locate: (path) => (isRemote(source) ? withoutSecrets(urlBeside(source, path).href) : path || source.protocol),
    read: server.get,
  };
  return (isFile(source) ? [''] : ['saved_model.pb', 'model.json', '']).map((path) => ({ folder, path }));
}
