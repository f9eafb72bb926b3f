// Gathers a model's files from a dialog or a drop.
import type { ModelFiles } from './protocol.js';

type PathAndFile = [path: string, file: File];

/** A model is called by its folder, or by its main file. */
function asModel(entries: PathAndFile[]): ModelFiles {
  const paths = entries.map(([path]) => path);
  const main =
    paths.find((path) => /\.(pb|keras|h5|hdf5|tflite|zip|t?gz)$/i.test(path)) ??
    paths.find((path) => /(?<!metadata)\.json$/i.test(path)) ??
    paths[0] ??
    'The folder';
  return { name: main.split('/')[0], files: new Map(entries) };
}

export function chosenModel(files: File[]): ModelFiles {
  return asModel(files.map((file) => [file.webkitRelativePath || file.name, file]));
}

async function filesUnder(entry: FileSystemEntry): Promise<PathAndFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: PathAndFile[][] = [];
  // A folder is listed in batches, of which the last is empty.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(filesUnder))));
  }
}

/** Call it during the drop event, after which the browser empties `transfer`. */
export async function droppedModel({ items, files }: DataTransfer): Promise<ModelFiles> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some(({ isDirectory }) => isDirectory)) return chosenModel([...files]);
  return asModel((await Promise.all(entries.map(filesUnder))).flat());
}
