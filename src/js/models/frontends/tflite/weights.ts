// The float weights of a file, which shrinking replaces. A shrunk model holds the rest of the file around them.
import { allocate, concatenate } from '../../../formats/bytes.js';
import type { Fail } from '../../../formats/failure.js';
import type { Json } from '../../../formats/json.js';
import { checkLimit, MOST_FILE_BYTES } from '../../../formats/limits.js';
import type { Manifest } from '../../../formats/manifest-writer.js';
import type { TensorDef } from '../../../formats/tensor-def.js';
import type { StoredProgram } from '../../program.js';
import type { LiteModel } from './file/definition.js';
import { placeOf } from './file/read.js';
import { withRealValues } from './quantization.js';

/** A file's bytes, and the tensors that stand in for some of its constants, by their places. */
export interface LiteFile {
  readonly bytes: Uint8Array;
  readonly replaced: ReadonlyMap<string, TensorDef>;
}

/** Each float32 constant, and each float16 one that is only widened, by its place. */
export function mapFloatConstants(
  model: LiteModel,
  change: (tensor: TensorDef, name: string) => TensorDef,
  fail: Fail,
): Map<string, TensorDef> {
  const replaced = new Map<string, TensorDef>();
  const byKey = new Map<string, TensorDef>();
  const names = new Set<string>();
  for (const [subgraph, { tensors, operators, outputs }] of model.subgraphs.entries()) {
    const computing = operators.filter(({ name }) => name !== 'DEQUANTIZE' && name !== 'DENSIFY');
    const readAsItIs = new Set([...outputs, ...computing.flatMap(({ inputs }) => inputs)]);
    for (const [index, tensor] of tensors.entries()) {
      const isFloat = tensor.dtype === 'float32' || (tensor.dtype === 'float16' && !readAsItIs.has(tensor));
      const constant = isFloat && !tensor.sizes.includes(0) && withRealValues(tensor, fail);
      if (!constant) continue;
      const place = placeOf(subgraph, index);
      const name = names.has(tensor.name) ? `${tensor.name}#${place}` : tensor.name;
      const def = byKey.get(constant.key) ?? change(constant.read(), name);
      names.add(name);
      byKey.set(constant.key, def);
      replaced.set(place, def);
    }
  }
  return replaced;
}

export function storeFile(
  { bytes, replaced }: LiteFile,
  model: LiteModel,
  manifest: Manifest,
  fail: Fail,
): StoredProgram {
  if (replaced.size === 0) {
    fail('it has no float weights to change: its layers are quantized already, or it has none', 'INVALID_ARGUMENT');
  }
  const weights: Record<string, string> = {};
  const [dropped, needed] = [new Set<Uint8Array>(), new Set<Uint8Array>(model.metadata.values())];
  for (const [subgraph, { tensors }] of model.subgraphs.entries()) {
    for (const [index, { name, constant }] of tensors.entries()) {
      const def = replaced.get(placeOf(subgraph, index));
      if (def) weights[placeOf(subgraph, index)] = manifest.share(name, def);
      if (constant) (def ? dropped : needed).add(constant.stored);
    }
  }
  const gaps: [start: number, length: number][] = [];
  const kept: Uint8Array[] = [];
  let end = 0;
  for (const { byteOffset, length } of [...dropped]
    .filter((each) => !needed.has(each))
    .sort((a, b) => a.byteOffset - b.byteOffset)) {
    const start = byteOffset - bytes.byteOffset;
    if (start < end || length === 0) continue;
    kept.push(bytes.subarray(end, start));
    gaps.push([start, length]);
    end = start + length;
  }
  const data = concatenate([...kept, bytes.subarray(end)], fail);
  return {
    frontend: 'tflite',
    file: manifest.add('model.tflite', { dtype: 'uint8', shape: [data.length], data }),
    gaps,
    weights,
  };
}

export function restoreFile(stored: Json, tensors: ReadonlyMap<string, TensorDef>): LiteFile {
  const tensorOf = (name: Json): TensorDef =>
    tensors.get(name.text()) ??
    stored.fail('the weights manifest does not list it', 'INVALID_FILE', { tensor: name.text() });
  const { data } = tensorOf(stored.get('file'));
  if (!(data instanceof Uint8Array)) return stored.fail('its .tflite file is not bytes');
  const gaps = stored
    .get('gaps')
    .items()
    .map((gap) => gap.items().map((number) => number.float()));
  const isSize = (size: number): boolean => Number.isInteger(size) && size >= 0;
  if (!gaps.every((gap) => gap.length === 2 && gap.every(isSize))) stored.fail('each gap must be a start and a length');
  const length = gaps.reduce((sum, [, size]) => sum + size, data.length);
  checkLimit(length, MOST_FILE_BYTES, 'bytes', stored.fail);
  const bytes = allocate(length, stored.fail);
  let [read, written] = [0, 0];
  for (const [start, size] of [...gaps, [length, 0]]) {
    if (start < written || start + size > length) stored.fail('its gaps overlap, or are outside the file');
    bytes.set(data.subarray(read, read + start - written), written);
    read += start - written;
    written = start + size;
  }
  return {
    bytes,
    replaced: new Map(
      stored
        .get('weights')
        .entries()
        .map(([place, name]) => [place, tensorOf(name)]),
    ),
  };
}
