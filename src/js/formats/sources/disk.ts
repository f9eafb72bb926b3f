import { checkLimit, MOST_FILE_BYTES } from '../limits.js';
import { recognizeForeignName } from '../recognize.js';
import { withoutSecrets } from './address.js';
import { chooseMainFile } from './choose.js';
import type { Entry, Folder } from './folder.js';
import type { Loader } from './loader.js';

/** Node's modules are asked for while running, so that a bundle for browsers imports none. */
export const hasDisk = (): boolean => typeof globalThis.process?.getBuiltinModule === 'function';
const files = () => globalThis.process.getBuiltinModule('fs/promises');
const paths = () => globalThis.process.getBuiltinModule('path');

/** The diagnostics channel that hears the path of each file that a model is read from. */
export const READ_CHANNEL = 'tensorcast:read';

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? 'no reason was given';
const isAbsent = (error: unknown): boolean => ['ENOENT', 'ENOTDIR'].includes(codeOf(error));
const unreadable = (error: unknown): string => `it could not be read (${codeOf(error)})`;

function diskFolder(root: string, mainFile: string): Folder {
  const { dirname, join, relative, isAbsolute, sep } = paths();
  const { realpath, stat, readFile } = files();
  const isInside = (folder: string, file: string): boolean => {
    const path = relative(folder, file);
    return !isAbsolute(path) && !path.startsWith(`..${sep}`);
  };
  return {
    locate: (path) => join(root, path),
    async read(path, { signal, fail, missing, reach }) {
      const refuse = (error: unknown): never => {
        signal.throwIfAborted();
        return isAbsent(error) ? missing('there is no such file') : fail(unreadable(error));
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
      reach(bytes.length, bytes.length);
      return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
    },
  };
}

/** The main file at a path, or in the folder at that path. */
export async function diskEntry(location: string | URL, loader: Loader): Promise<Entry> {
  const { basename, dirname, join } = paths();
  const { stat, readdir } = files();
  const path =
    typeof location === 'string' ? location : globalThis.process.getBuiltinModule('url').fileURLToPath(location);
  const fail = loader.failAt(withoutSecrets(path));
  const exists = (file: string): Promise<boolean> => stat(file).then(Boolean, () => false);
  const status = await stat(path).catch(async (error) => {
    if (await exists(`${path}.index`)) fail(`it is ${recognizeForeignName('.index')}`);
    return isAbsent(error)
      ? loader.missingAt(withoutSecrets(path))('there is no such file or folder')
      : fail(unreadable(error));
  });
  if (!status.isDirectory()) return { folder: diskFolder(dirname(path), basename(path)), path: basename(path) };
  const names = await readdir(path).catch((error) => fail(unreadable(error)));
  // TensorFlow Serving keeps each version in a folder of its own.
  const holdsModel = await Promise.all(names.slice(0, 100).map((name) => exists(join(path, name, 'saved_model.pb'))));
  const main = chooseMainFile(
    names.map((name, i) => (holdsModel[i] ? `${name}/saved_model.pb` : name)),
    fail,
  );
  return { folder: { ...diskFolder(join(path, dirname(main)), basename(main)), paths: names }, path: basename(main) };
}
