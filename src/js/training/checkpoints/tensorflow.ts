// TensorFlow's own checkpoints, read by key.

import { type Checkpoint, loadCheckpoint } from '../../formats/checkpoint/load.js';
import { type Fail, failIn } from '../../formats/failure.js';
import { baseName, type Entry } from '../../formats/sources/folder.js';
import { Loader } from '../../formats/sources/loader.js';
import { filesEntry } from '../../formats/sources/memory.js';
import { entriesOf, type ModelSource, namedFiles } from '../../formats/sources/source.js';
import { tensorOf } from '../../formats/tensor-def.js';
import { loadAll } from '../../formats/tensors.js';
import { checkLoadOptions, type LoadOptions } from '../../models/read-model.js';
import { checkOptions } from '../../runtime/arguments.js';
import { describe, refuse, TensorcastError } from '../../runtime/errors.js';
import type { Tensor } from '../../runtime/tensor.js';

/** Options of {@link readTensorFlowCheckpoint}. */
export interface ReadCheckpointOptions extends Omit<LoadOptions, 'tags'> {
  /** The keys to read. By default it reads every tensor of numbers or strings, but not TensorFlow's object graph. */
  keys?: readonly string[];
}

const caller = 'readTensorFlowCheckpoint';
const INDEX = '.index';
const OBJECT_GRAPH = '_CHECKPOINTABLE_OBJECT_GRAPH';

function chooseIndex(paths: readonly string[], fail: Fail): string {
  const indices = paths.filter((path) => path.endsWith(INDEX) && !baseName(path).startsWith('._'));
  if (indices.length > 1) fail(`it holds several checkpoints, so choose one: ${describe(indices)}`);
  return indices[0] ?? fail(`it holds no .index file, only ${describe(paths)}; pass that and its .data files`);
}

/** Where the index may be, given a prefix, the index itself or a SavedModel's folder. */
function indexLocations(location: string): string[] {
  const [, path, query] = /^(.*?)((?<=^[a-z][a-z\d+.-]+:\/\/.*)[?#].*)?$/is.exec(location) as RegExpExecArray;
  const endings = path.endsWith(INDEX) ? [''] : [INDEX, `${path.endsWith('/') ? '' : '/'}variables/variables${INDEX}`];
  return endings.map((ending) => path + ending + (query ?? ''));
}

async function open(loader: Loader, source: unknown, fetchOptions: RequestInit | undefined): Promise<Checkpoint> {
  const load = ({ folder, path }: Entry): Promise<Checkpoint> =>
    loadCheckpoint(loader, folder, path.slice(0, -INDEX.length));
  if (!(source instanceof URL || (typeof source === 'string' && source !== ''))) {
    const kinds = 'a URL, a path, Files, or a Map from path to bytes';
    const files =
      namedFiles(source) ?? loader.fail(`the source must be ${kinds}, not ${describe(source)}`, 'INVALID_ARGUMENT');
    return load(filesEntry(caller, files, loader.fail, chooseIndex));
  }
  const problems: string[] = [];
  for (const location of indexLocations(String(source))) {
    try {
      const { folder, path } = (await entriesOf(caller, location, loader, fetchOptions)).at(-1) as Entry;
      return await load({ folder, path: path || decodeURIComponent(baseName(location.replace(/[?#].*/s, ''))) });
    } catch (error) {
      if (!(error instanceof TensorcastError) || error.code !== 'INVALID_FILE') throw error;
      problems.push(error.detail);
    }
  }
  return loader.fail(`found no checkpoint; give its prefix, as in 'training/ckpt-3':\n  ${problems.join('\n  ')}`);
}

/**
 * Reads the tensors of a TensorFlow checkpoint by their keys. `source` is its prefix or a SavedModel's folder, as a URL
 * or a path; or its `.index` and `.data` files.
 */
export async function readTensorFlowCheckpoint(
  source: ModelSource,
  options?: ReadCheckpointOptions,
): Promise<Map<string, Tensor>> {
  const { keys, ...rest } = checkOptions(caller, options, ['keys', 'onProgress', 'signal', 'fetchOptions']);
  if (keys !== undefined && !(Array.isArray(keys) && keys.every((key) => typeof key === 'string'))) {
    refuse('INVALID_ARGUMENT', caller, `keys must be a list of strings, not ${describe(keys)}`);
  }
  const { onProgress, signal, fetchOptions } = checkLoadOptions(caller, rest);
  const loader = new Loader(caller, signal, onProgress);
  const { bundle, shards } = await loader.finish(() => open(loader, source, fetchOptions));
  const isReadable = (key: string): boolean => key !== OBJECT_GRAPH && bundle.describe(key).dtype !== 'variant';
  const entries = [...new Set(keys ?? bundle.keys.filter(isReadable))].map((name) => ({ name }));
  return loadAll(entries, ({ name }) => tensorOf(bundle.read(name, shards), failIn(loader.fail, name)));
}
