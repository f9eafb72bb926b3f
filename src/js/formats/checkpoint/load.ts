import type { Folder } from '../sources/folder.js';
import type { Loader } from '../sources/loader.js';
import { Bundle, type Shard } from './bundle.js';

export interface Checkpoint {
  readonly bundle: Bundle;
  readonly shards: readonly Shard[];
}

/** Reads `PREFIX.index`, and then its data files side by side. */
export async function loadCheckpoint(loader: Loader, folder: Folder, prefix: string): Promise<Checkpoint> {
  const index = await loader.read(folder, `${prefix}.index`);
  const bundle = new Bundle(index.bytes, index.fail);
  const paths = bundle.shardSuffixes.map((suffix) => prefix + suffix);
  const shards = await loader.readAll(folder, paths, bundle.byteLength);
  bundle.checkShards(shards);
  return { bundle, shards };
}
