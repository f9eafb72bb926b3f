import { quote, refuse } from '../../../runtime/errors.js';
import type { Context } from '../context.js';
import { isIndexName, isShardName, readIndex, type ShardIndex } from '../shard-index.js';
import { markForeign } from './foreign-layouts.js';
import { openFile, type WeightsFile } from './formats.js';
import { baseName, type Input, inputsOf, type WeightsSource } from './source.js';
import { partsOf, type StoredTensor } from './stored-tensor.js';

/** One file, or the shards of one model. Only headers have been read. */
export interface Checkpoint {
  /** The file, or the index or first shard: what messages call the whole. */
  input: Input;
  files: WeightsFile[];
  index?: ShardIndex;
  tensors: StoredTensor[];
  /** The size of all the files. */
  bytes: number;
  /** Whether it is a shard that came without the others. */
  partial?: boolean;
}

function shardsOf({ input, weightMap }: ShardIndex, inputs: Input[]): Input[] {
  const byName = new Map(inputs.map((shard) => [baseName(shard.name), shard]));
  const missing = (name: string) => input.fail(`its shard ${quote(name)} is missing; it must lie beside the index`);
  return [...new Set(Object.values(weightMap))].sort().map((name) => byName.get(name) ?? missing(name));
}

function checkShards(files: WeightsFile[], index: ShardIndex | undefined): void {
  const homes = new Map<string, Input>();
  for (const { input, format, tensors } of files) {
    if (format !== 'safetensors') input.fail(`a shard must be a .safetensors file, and this is an .${format} file`);
    for (const { name } of tensors.flatMap(partsOf<StoredTensor>)) {
      const other = homes.get(name);
      if (other)
        input.fail(`${quote(name)} is also in ${other.name}, so they are not shards of one model; name one file`);
      homes.set(name, input);
    }
  }
  for (const [name, file] of Object.entries(index?.weightMap ?? {})) {
    if (!homes.has(name)) index?.input.fail(`it lists ${quote(name)} in ${quote(file)}, but no shard has that tensor`);
  }
}

/** The shards that a folder's index names, or without one all of its .safetensors files. */
async function openFolder(inputs: Input[], context: Context): Promise<Pick<Checkpoint, 'input' | 'files' | 'index'>> {
  const indexes = inputs.filter(({ name }) => isIndexName(name));
  if (indexes.length > 1) {
    context.reject(`there are several indexes, so name one: ${indexes.map(({ name }) => name).join(', ')}`);
  }
  const index = indexes[0] && (await readIndex(indexes[0]));
  const shards = index
    ? shardsOf(index, inputs)
    : inputs.filter(({ name }) => /\.safetensors$/i.test(name)).sort((a, b) => (a.name < b.name ? -1 : 1));
  if (shards.length === 0) context.reject('the folder has no .safetensors file, and no index that names one');
  const files: WeightsFile[] = [];
  for (const shard of shards) files.push(await openFile(shard, context));
  checkShards(files, index);
  return { input: index?.input ?? shards[0], files, index };
}

export async function openCheckpoint(source: WeightsSource, context: Context): Promise<Checkpoint> {
  const inputs = [inputsOf(source, context.reject)].flat();
  const { input, files, index } =
    inputs.length === 1 && !isIndexName(inputs[0].name)
      ? { input: inputs[0], files: [await openFile(inputs[0], context)], index: undefined }
      : await openFolder(inputs, context);
  const tensors = files.flatMap((file) => file.tensors);
  await markForeign(tensors);
  const bytes = files.reduce((sum, file) => sum + file.input.size, index?.input.size ?? 0);
  const shardCount = isShardName(input.name) ? Number(baseName(input.name).match(/.*-of-(\d+)/)?.[1]) : 0;
  return { input, files, index, tensors, bytes, partial: files.length < shardCount };
}

/** Refuses a selected .npz member that is not an array that can be read. */
export function requireReadable({ name, unreadable }: StoredTensor, { spell }: Context): void {
  if (!unreadable) return;
  const { code, caller = '', reason, context } = unreadable;
  refuse(code, caller, `${reason}; ${spell('exclude', name)} leaves it alone`, { ...context, cause: unreadable });
}
