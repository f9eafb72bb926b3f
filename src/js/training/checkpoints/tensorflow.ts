// TensorFlow's own checkpoints, read by key.

import { type Checkpoint, loadShards } from '../../formats/checkpoint/load.js';
import { type Fail, failIn } from '../../formats/failure.js';
import { baseName } from '../../formats/sources/folder.js';
import { Loader } from '../../formats/sources/loader.js';
import type { SourceOptions } from '../../formats/sources/options.js';
import { checkSourceOptions } from '../../formats/sources/options.js';
import { entriesOf, type ModelSource } from '../../formats/sources/source.js';
import { fileNameOf } from '../../formats/sources/web.js';
import { tensorOf } from '../../formats/tensor-def.js';
import { loadAll } from '../../formats/tensors.js';
import { checkOptions } from '../../runtime/arguments.js';
import { describe, refuse } from '../../runtime/errors.js';
import type { Tensor } from '../../runtime/tensor.js';

/** Options of {@link readTensorFlowCheckpoint}. */
export interface ReadCheckpointOptions extends Omit<SourceOptions, 'cache' | 'resolveUrl'> {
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

async function open(loader: Loader, source: unknown): Promise<Checkpoint> {
  const isLocation = source instanceof URL || (typeof source === 'string' && source !== '');
  const findIndex = async (place: unknown) => {
    const [{ folder, path }] = await entriesOf(place, loader, chooseIndex);
    const name = path || fileNameOf(String(place).replace(/[?#].*/s, ''));
    return { folder, prefix: name.slice(0, -INDEX.length), index: await loader.read(folder, path) };
  };
  const places = isLocation ? indexLocations(String(source)) : [source];
  const nothing = "found no checkpoint; give its prefix, as in 'training/ckpt-3'";
  const { folder, prefix, index } = await loader.firstPresent(places, findIndex, nothing);
  return loadShards(loader, folder, prefix, index);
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
  const loader = new Loader(caller, checkSourceOptions(caller, rest, []));
  const { bundle, shards } = await loader.finish(() => open(loader, source));
  const isReadable = (key: string): boolean => key !== OBJECT_GRAPH && bundle.describe(key).dtype !== 'variant';
  const entries = [...new Set(keys ?? bundle.keys.filter(isReadable))].map((name) => ({ name }));
  return loadAll(entries, ({ name }) => tensorOf(bundle.read(name, shards), failIn(loader.fail, name)));
}
