// The index of a sharded checkpoint, as Hugging Face's libraries write it.

import { isRecord } from '../../formats/tensors.js';
import { decodeText, encodeText } from '../../runtime/text.js';
import { baseName, type Input } from './input/source.js';

const MAX_INDEX_BYTES = 100_000_000;

export interface ShardIndex {
  input: Input;
  fields: Record<string, unknown>;
  /** The name of each tensor's file. */
  weightMap: Record<string, string>;
}

export const isIndexName = (name: string): boolean => /\.safetensors\.index(\.[\w-]+)?\.json$/i.test(name);

/** As in `model-00001-of-00004.safetensors`. */
export const isShardName = (name: string): boolean => /-\d+-of-\d+(\.[\w-]+)?\.safetensors$/i.test(name);

export async function readIndex(input: Input): Promise<ShardIndex> {
  const { size, fail } = input;
  if (size > MAX_INDEX_BYTES) fail(`the index has ${size} bytes; the limit is ${MAX_INDEX_BYTES}`, 'LIMIT_EXCEEDED');
  const bytes = await input.read(0, size);
  let fields: unknown;
  try {
    fields = JSON.parse(decodeText(bytes, true).trimStart());
  } catch (error) {
    fail(`the index is damaged: it is not JSON in UTF-8 (${(error as Error).message})`);
  }
  const weightMap = isRecord(fields) && fields.weight_map;
  if (!isRecord(weightMap) || Object.values(weightMap).some((file) => typeof file !== 'string')) {
    fail('the index is damaged: its weight_map must give the name of a file for each tensor');
  }
  return { input, fields: fields as Record<string, unknown>, weightMap: weightMap as Record<string, string> };
}

/** The same index for new shards, given each tensor's file and the bytes of all their values. */
export function rewriteIndex({ input, fields }: ShardIndex, files: Map<string, string>, totalSize: number) {
  const metadata = { ...(isRecord(fields.metadata) && fields.metadata), total_size: totalSize };
  const weightMap = Object.fromEntries([...files].sort(([a], [b]) => (a < b ? -1 : 1)));
  const json = JSON.stringify({ ...fields, metadata, weight_map: weightMap }, null, 2);
  return { name: baseName(input.name), bytes: encodeText(`${json}\n`) };
}
