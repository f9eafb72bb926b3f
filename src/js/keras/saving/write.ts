// Writes `.keras` and `.weights.h5` files as Keras 3 does.

import { type Fail, failFor } from '../../formats/failure.js';
import { type Hdf5Array, type Hdf5Group, writeHdf5 } from '../../formats/hdf5/writer.js';
import { hasDisk } from '../../formats/sources/disk.js';
import { writeZip } from '../../formats/zip/writer.js';
import * as ops from '../../lib/ops.js';
import { describe, refuse } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import { encodeText } from '../../runtime/text.js';
import type { Optimizer } from '../../training/optimizers/optimizer.js';
import type { Layer } from '../base/layer.js';
import type { Network } from '../base/network.js';
import { Lookup } from '../layers/preprocessing/lookup.js';
import type { Compiled } from '../training/compile.js';
import { writeCompileOptions } from './objective.js';
import { pathsOf } from './paths.js';
import { notesOn, Serializer } from './serialize.js';
import { notesOnStates, optimizerVariables } from './state.js';

/** The release whose format this is. */
const KERAS_VERSION = '3.15.1';

/** Python wants these as floats, which JSON from JavaScript does not tell from integers. */
const WHOLE_RATES = /"(momentum|\w*learning_rate|warmup_target)":\d+(?=[,}])/g;

const arrayOf = (tensor: Tensor): Hdf5Array => ({ dtype: tensor.dtype, shape: tensor.shape, data: tensor.bytes() });

function weightsFile(model: Layer, optimizer: Optimizer | undefined, fail: Fail): Uint8Array<ArrayBuffer> {
  if (!model.built) fail('the model has no weights yet; start it with keras.Input, or call it once');
  const root: Hdf5Group = new Map();
  const put = (path: string, tensors: Iterable<[number | string, Tensor]>): void => {
    const descend = (group: Hdf5Group, name: string): Hdf5Group =>
      group.set(name, group.get(name) ?? new Map()).get(name) as Hdf5Group;
    const group = `${path}vars`.split('/').reduce(descend, root);
    for (const [name, tensor] of tensors) group.set(String(name), arrayOf(tensor));
  };
  tidy(() => {
    for (const [layer, path] of pathsOf(model)) {
      put(path, layer.ownWeights.map((weight) => weight.current()).entries());
      const idfWeights = layer instanceof Lookup && (layer.getConfig().idfWeights as number[] | null);
      const paths = layer.className === 'TextVectorization' ? [path, `${path}_lookup_layer/`] : [path];
      if (idfWeights)
        for (const at of paths) put(at, [['idf_weights', ops.identity(Float32Array.from(idfWeights)) as Tensor]]);
    }
    if (optimizer) put('optimizer/', optimizerVariables(optimizer, model.trainableWeights).entries());
  });
  return writeHdf5(root, fail);
}

export const writeWeights = (model: Layer): Uint8Array<ArrayBuffer> =>
  weightsFile(model, undefined, failFor('saveWeights', 'INVALID_ARGUMENT'));

export function writeKeras(model: Network, compiled: Compiled | undefined): Uint8Array<ArrayBuffer> {
  const fail = failFor('save', 'INVALID_ARGUMENT');
  // A sequential model without an input of its own takes that of its first call.
  if (model.isSequential) model.ends;
  const serializer = new Serializer();
  const config = { ...serializer.layer(model), compile_config: compiled && writeCompileOptions(compiled, serializer) };
  const notes = tidy(() => ({ ...notesOn(model), ...notesOnStates(model, compiled?.optimizer) }));
  const members = {
    'metadata.json': encodeText(JSON.stringify({ keras_version: KERAS_VERSION, tensorcast: notes })),
    'config.json': encodeText(JSON.stringify(config).replace(WHOLE_RATES, '$&.0')),
    'model.weights.h5': weightsFile(model, compiled?.optimizer, fail),
  };
  return writeZip(Object.entries(members), fail);
}

/** Makes a file's bytes, and writes them whole or not at all if there is a path. */
export async function deliver(
  caller: string,
  target: unknown,
  ending: string,
  make: () => Uint8Array<ArrayBuffer>,
): Promise<Uint8Array<ArrayBuffer>> {
  if (target === undefined) return make();
  if (!hasDisk())
    refuse('INVALID_ARGUMENT', caller, 'a path needs Node; call it without one, and download or store the bytes');
  const path = target instanceof URL ? process.getBuiltinModule('url').fileURLToPath(target) : target;
  if (typeof path !== 'string' || !path.endsWith(ending)) {
    refuse(
      'INVALID_ARGUMENT',
      caller,
      `the path must end in ${ending}, by which Keras knows the format, not be ${describe(target)}`,
    );
  }
  const [bytes, files] = [make(), process.getBuiltinModule('fs/promises')];
  const partial = `${path}.${crypto.randomUUID()}.partial`;
  try {
    await files.writeFile(partial, bytes, { flag: 'wx', flush: true });
    await files.rename(partial, path);
    return bytes;
  } catch (cause) {
    await files.rm(partial, { force: true }).catch(() => {});
    return refuse('INVALID_FILE', caller, `it could not be written (${(cause as NodeJS.ErrnoException).code})`, {
      file: path,
      cause,
    });
  }
}
