import type { Folder } from '../sources/folder.js';
import type { LoadedFile, Loader } from '../sources/loader.js';
import { Bundle, type Shard } from './bundle.js';
import { readTable } from './table.js';

export interface Checkpoint {
  readonly bundle: Bundle;
  readonly shards: readonly Shard[];
}

/** Reads the data files of the checkpoint whose `PREFIX.index` has been read, side by side. */
export async function loadShards(
  loader: Loader,
  folder: Folder,
  prefix: string,
  index: LoadedFile,
): Promise<Checkpoint> {
  const bundle = new Bundle(await readTable(index.bytes, index.fail), index.fail);
  const paths = bundle.shardSuffixes.map((suffix) => prefix + suffix);
  const shards = await loader.readAll(folder, paths, bundle.byteLength);
  bundle.checkShards(shards);
  return { bundle, shards };
}
