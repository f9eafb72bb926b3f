// Packs tensors end to end into shards, and lists them as TensorFlow.js's `weightsManifest` does.

import { dtypeInfo } from '../runtime/dtypes.js';
import { packNibbles, unsignedFields } from './bytes.js';
import type { TensorDef } from './tensor-def.js';
import { elementCount, storedCount } from './tensor-def.js';

export interface OutputFile {
  readonly name: string;
  readonly parts: Uint8Array[];
}

/** Browsers cache files up to about this size. */
export const SHARD_BYTES = 4 * 2 ** 20;

export class Manifest {
  private readonly entries: object[] = [];
  private readonly taken = new Set<string>();
  private readonly names = new Map<TensorDef, string>();
  private readonly parts: Uint8Array[] = [];

  /** Adds a tensor unless it is there already, and gives its name, which is `wanted` if that is free. */
  share(wanted: string, tensor: TensorDef): string {
    if (!this.names.has(tensor)) this.names.set(tensor, this.add(wanted, tensor));
    return this.names.get(tensor) as string;
  }

  add(wanted: string, tensor: TensorDef): string {
    const { dtype, shape, data, narrowing } = tensor;
    const { groups, ...codes } = narrowing ?? {};
    // A reader meets the scales before the values that need them.
    const grouping = groups && {
      ...groups,
      scale: this.add(`${wanted}:scale`, groups.scale),
      zeroPoint: groups.zeroPoint && this.add(`${wanted}:zeroPoint`, groups.zeroPoint),
    };
    let name = wanted;
    while (this.taken.has(name)) name += '_';
    this.taken.add(name);
    const count = storedCount(tensor) < elementCount(shape) ? storedCount(tensor) : undefined;
    this.entries.push({ name, shape, dtype, count, quantization: narrowing && { ...codes, groups: grouping } });
    if (data instanceof Uint8Array) {
      const { bits, bytes } = dtypeInfo(narrowing?.dtype ?? dtype);
      const values = data.subarray(0, elementCount(shape) * bytes);
      this.parts.push(bits === 4 ? packNibbles(values) : values);
    } else {
      for (const item of data.slice(0, elementCount(shape))) this.parts.push(unsignedFields([4, item.length]), item);
    }
    return name;
  }

  finish(shardBytes: number): { weightsManifest: object[]; shards: OutputFile[] } {
    const pieces: Uint8Array[][] = [[]];
    let room = shardBytes;
    for (let part of this.parts) {
      for (; part.length > room; room = shardBytes) {
        pieces[pieces.length - 1].push(part.subarray(0, room));
        pieces.push([]);
        part = part.subarray(room);
      }
      pieces[pieces.length - 1].push(part);
      room -= part.length;
    }
    const shards = pieces.map((parts, i) => ({ name: `group1-shard${i + 1}of${pieces.length}.bin`, parts }));
    return { weightsManifest: [{ paths: shards.map(({ name }) => name), weights: this.entries }], shards };
  }
}
