import type { Fail } from '../failure.js';
import { checkLimit, MOST_FILE_BYTES } from '../limits.js';
import { recognizeForeignName } from '../recognize.js';
import { chooseMainFile } from './choose.js';
import type { Entry, Folder } from './folder.js';

/** Node's modules are asked for while running, so that a bundle for browsers imports none. */
export const hasDisk = (): boolean => typeof globalThis.process?.getBuiltinModule === 'function';
const files = () => globalThis.process.getBuiltinModule('fs/promises');
const paths = () => globalThis.process.getBuiltinModule('path');

/** The diagnostics channel that hears the path of each file that a model is read from. */
export const READ_CHANNEL = 'tensorcast:read';

function explain(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  return code === 'ENOENT' || code === 'ENOTDIR' ? 'there is no such file' : `it could not be read (${message})`;
}

function diskFolder(root: string, mainFile: string): Folder {
  const { dirname, join, relative, isAbsolute, sep } = paths();
  const { realpath, stat, readFile } = files();
  const isInside = (folder: string, file: string): boolean => {
    const path = relative(folder, file);
    return !isAbsolute(path) && !path.startsWith(`..${sep}`);
  };
  return {
    locate: (path) => join(root, path),
    async read(path, { signal, fail, advance }) {
      const refuse = (error: unknown): never => {
        signal.throwIfAborted();
        return fail(explain(error));
      };
      const [file, folder, main] = await Promise.all(
        [path, '', mainFile].map((name) => realpath(join(root, name)).catch(refuse)),
      );
      // Download caches link every file of a model, the main one too, into one other folder.
      if (!isInside(folder, file) && !isInside(dirname(main), file)) fail("it is a link out of the model's folder");
      const status = await stat(file).catch(refuse);
      if (!status.isFile()) fail('it is not a regular file');
      checkLimit(status.size, MOST_FILE_BYTES, 'bytes', fail);
      globalThis.process.getBuiltinModule('diagnostics_channel').channel(READ_CHANNEL).publish(file);
      const bytes = await readFile(file, { signal }).catch(refuse);
      advance(bytes.length, bytes.length);
      return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
    },
  };
}

/** The main file at a path, or in the folder at that path. */
export async function diskEntry(location: string | URL, failAt: (location: string) => Fail): Promise<Entry> {
  const { basename, dirname, join } = paths();
  const { stat, readdir } = files();
  const path =
    typeof location === 'string' ? location : globalThis.process.getBuiltinModule('url').fileURLToPath(location);
  const fail = failAt(path);
  const exists = (file: string): Promise<boolean> => stat(file).then(Boolean, () => false);
  const status = await stat(path).catch(async (error) => {
    const isCheckpoint = await exists(`${path}.index`);
    return fail(
      isCheckpoint ? `it is ${recognizeForeignName('.index')}` : explain(error).replace('file', '$& or folder'),
    );
  });
  if (!status.isDirectory()) return { folder: diskFolder(dirname(path), basename(path)), path: basename(path) };
  const names = await readdir(path).catch((error) => fail(explain(error)));
  // TensorFlow Serving keeps each version in a folder of its own.
  const holdsModel = await Promise.all(names.slice(0, 100).map((name) => exists(join(path, name, 'saved_model.pb'))));
  const main = chooseMainFile(
    names.map((name, i) => (holdsModel[i] ? `${name}/saved_model.pb` : name)),
    fail,
  );
  return { folder: diskFolder(join(path, dirname(main)), basename(main)), path: basename(main) };
}
