// The weights of a TensorFlow.js model: groups of tensors, each packed end to end and cut into shards.
import type { DType } from '../runtime/data-type.js';
import { dtypeInfo, numericDTypes } from '../runtime/dtypes.js';
import { quote } from '../runtime/errors.js';
import { concatenate, memorySource, readUnsigned, unpackNibbles } from './bytes.js';
import { type Fail, failIn } from './failure.js';
import type { Json } from './json.js';
import { checkLimit, MOST_FILES } from './limits.js';
import { checkKnownShape } from './protobuf/tensor-proto.js';
import type { Folder } from './sources/folder.js';
import type { LoadedFile, Loader } from './sources/loader.js';
import { describeStandIn } from './stand-in.js';
import type { Narrowing, TensorDef } from './tensor-def.js';
import { elementCount } from './tensor-def.js';

type Weight = Omit<TensorDef, 'data'> & {
  readonly name: string;
  /** How many elements are stored; the last fills the rest. */
  readonly count: number;
  /** The names of its scales, and how they are laid out. */
  readonly groups: Json;
};

function checkDType(json: Json, allowed: readonly DType[], fail: Fail): DType {
  const name = json.text() as DType;
  return allowed.includes(name) ? name : fail(`its dtype ${quote(name)} is not one of ${allowed.join(', ')}`);
}

function readNarrowing(json: Json, isExtended: boolean, fail: Fail): Narrowing | undefined {
  if (!json.isPresent) return undefined;
  if (isExtended && !json.get('scale').isPresent) return { dtype: checkDType(json.get('dtype'), numericDTypes, fail) };
  const dtype = checkDType(json.get('dtype'), ['float16', 'uint8', 'uint16'], fail);
  if (dtype === 'float16') return { dtype };
  const [scale, min] = [json.get('scale'), json.get('min')];
  if (!scale.isPresent || !min.isPresent) fail('its quantization needs a scale and a min');
  return { dtype, scale: scale.float(), min: min.float() };
}

function readWeight(json: Json, isExtended: boolean): Weight {
  const name = json.get('name').text();
  const fail = failIn(json.fail, name);
  const sizes = json.get('shape').items();
  const shape = checkKnownShape(
    sizes.map((size) => (size.float() < 0 ? null : size.float())),
    fail,
  );
  const narrowing = readNarrowing(json.get('quantization'), isExtended, fail);
  const plain: DType[] = narrowing ? [] : ['bool', 'complex64', 'string'];
  const dtype = checkDType(
    json.get('dtype'),
    ['float32', 'int32', ...plain, ...(isExtended ? numericDTypes : [])],
    fail,
  );
  const count = json.get('count').isPresent ? Number(json.get('count').integer()) : elementCount(shape);
  if (count < 0 || count > elementCount(shape)) fail(`it stores ${count} elements, which its shape cannot hold`);
  return { name, dtype, shape, narrowing, count, groups: json.get('quantization').get('groups') };
}

/** Strings have lengths of their own besides. */
function fixedBytes({ dtype, count, narrowing }: Weight): number {
  return Math.ceil(count * (dtype === 'string' ? 4 : dtypeInfo(narrowing?.dtype ?? dtype).bits / 8));
}

/** Reads a group's shards as one stream. Only a tensor that spans two shards is copied. */
class ShardStream {
  readonly #shards: readonly LoadedFile[];
  readonly #fail: Fail;
  #shard = 0;
  #at = 0;
  #left: number;

  constructor(shards: readonly LoadedFile[], fail: Fail) {
    this.#shards = shards;
    this.#fail = fail;
    this.#left = shards.reduce((sum, { bytes }) => sum + bytes.length, 0);
  }

  take(length: number): Uint8Array {
    this.need(length);
    this.#left -= length;
    const parts: Uint8Array[] = [];
    for (let wanted = length; wanted > 0; ) {
      const { bytes } = this.#shards[this.#shard];
      const part = bytes.subarray(this.#at, this.#at + wanted);
      parts.push(part);
      wanted -= part.length;
      this.#at += part.length;
      if (this.#at === bytes.length) [this.#shard, this.#at] = [this.#shard + 1, 0];
    }
    return parts.length === 1 ? parts[0] : concatenate(parts, this.#fail);
  }

  need(length: number): void {
    if (length > this.#left) this.#refuse(`it is truncated: the weights need ${length - this.#left} more bytes`);
  }

  finish(): void {
    if (this.#left > 0) this.#refuse(`it is not this model's: it has ${this.#left} more bytes than the weights need`);
  }

  #refuse(problem: string): never {
    for (const { bytes, fail } of this.#shards) {
      const standIn = describeStandIn(memorySource(bytes));
      if (standIn) fail(`it is ${standIn}`);
    }
    // All but the last are cut to one length, so the first that is shorter is the suspect.
    const longest = this.#shards.reduce((most, { bytes }) => Math.max(most, bytes.length), 0);
    const suspect = this.#shards.find(({ bytes }) => bytes.length < longest) ?? this.#shards.at(-1);
    return (suspect?.fail ?? this.#fail)(problem);
  }
}

function takeData(stream: ShardStream, weight: Weight, fail: Fail): TensorDef['data'] {
  const { dtype, narrowing, count } = weight;
  if (dtype === 'string') return Array.from({ length: count }, () => stream.take(readUnsigned(stream.take(4), 0, 4)));
  const bytes = stream.take(fixedBytes(weight));
  return dtypeInfo(narrowing?.dtype ?? dtype).bits === 4 ? unpackNibbles(bytes, fail).subarray(0, count) : bytes;
}

/** Scales come before the weight that they serve, and are whole and plain themselves. */
function withGroups({ narrowing, groups }: Weight, earlier: ReadonlyMap<string, TensorDef>): Narrowing | undefined {
  if (!narrowing || !groups.isPresent) return narrowing;
  const optional = <T>(field: string, read: (json: Json) => T): T | undefined =>
    groups.get(field).isPresent ? read(groups.get(field)) : undefined;
  const part = (name: Json): TensorDef => {
    const found = earlier.get(name.text());
    const isPlain = found && !found.narrowing && found.data.length >= elementCount(found.shape);
    return isPlain ? found : groups.fail(`it is damaged: it lacks the scales ${quote(name.text())}`);
  };
  const [axis, blockSize] = ['axis', 'blockSize'].map((field) => optional(field, (json) => Number(json.integer())));
  if (blockSize !== undefined && (blockSize < 1 || axis === undefined))
    groups.fail('it is damaged: a block size is wrong');
  return {
    ...narrowing,
    groups: { scale: part(groups.get('scale')), zeroPoint: optional('zeroPoint', part), axis, blockSize },
  };
}

const totalBytes = (weights: readonly Weight[]): number => weights.reduce((sum, weight) => sum + fixedBytes(weight), 0);

/** Fetches every shard of a `weightsManifest` side by side, and gives the weights by name. An extended one has any dtype. */
export async function loadWeights(
  manifest: Json,
  loader: Loader,
  folder: Folder,
  isExtended = false,
): Promise<Map<string, TensorDef>> {
  const groups = manifest.items().map((group) => ({
    paths: group
      .get('paths')
      .items()
      .map((path) => path.text()),
    weights: group
      .get('weights')
      .items()
      .map((weight) => readWeight(weight, isExtended)),
  }));
  const paths = groups.flatMap((group) => group.paths);
  checkLimit(paths.length, MOST_FILES, 'shards', manifest.fail);
  if (new Set(paths).size < paths.length) manifest.fail('its manifest lists a shard twice');
  const files = await loader.readAll(folder, paths, totalBytes(groups.flatMap((group) => group.weights)));
  const tensors = new Map<string, TensorDef>();
  for (const group of groups) {
    const stream = new ShardStream(files.splice(0, group.paths.length), manifest.fail);
    stream.need(totalBytes(group.weights));
    for (const weight of group.weights) {
      const { name, dtype, shape } = weight;
      tensors.set(name, {
        dtype,
        shape,
        narrowing: withGroups(weight, tensors),
        data: takeData(stream, weight, manifest.fail),
      });
    }
    stream.finish();
  }
  return tensors;
}
