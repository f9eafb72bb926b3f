// Opens a source for `tf.keras`, which unlike `tf.loadModel` takes only Keras's formats.

import { memorySource } from '../../formats/bytes.js';
import type { Fail } from '../../formats/failure.js';
import { isHdf5 } from '../../formats/hdf5/format.js';
import { diagnose } from '../../formats/identify.js';
import { isKerasFile, recognizeModel } from '../../formats/recognize.js';
import type { Entry } from '../../formats/sources/folder.js';
import { Loader } from '../../formats/sources/loader.js';
import { archiveEntry } from '../../formats/sources/memory.js';
import type { SourceOptions } from '../../formats/sources/options.js';
import { entriesOf, type ModelSource } from '../../formats/sources/source.js';
import { tensorOf } from '../../formats/tensor-def.js';
import { decodeText } from '../../runtime/text.js';
import { type FirstFile, type KerasFiles, parseKerasJson, readKerasFiles } from './files.js';
import type { Assignment } from './weights.js';

/** A `.keras` file may come in a .tar.gz. */
const DEEPEST_ARCHIVE = 3;

async function firstFile(loader: Loader, { folder, path }: Entry, depth = 0): Promise<FirstFile> {
  const name = folder.locate(path);
  const file = await loader.read(folder, path, !name.endsWith('.json'));
  if (isHdf5(file.bytes)) return { ...file, name, folder, json: undefined };
  const inner = depth < DEEPEST_ARCHIVE && (await archiveEntry(file.bytes, name, file.fail));
  if (inner) return firstFile(loader, inner, depth + 1);
  const source = memorySource(file.bytes);
  if (isKerasFile(source) || /\.json$/.test(name)) {
    const json = parseKerasJson(decodeText(file.bytes), file.fail);
    const isGraph = json.get('modelTopology').get('node').isPresent;
    if (!isGraph && (json.get('class_name').isPresent || json.get('modelTopology').isPresent))
      return { ...file, name, folder, json };
  }
  const isRunnable = recognizeModel(source) !== undefined || /\.(json|pb)$/.test(name);
  return file.fail(
    `not a Keras model: it is ${isRunnable ? 'a model without layers; tf.loadModel may run it' : diagnose(source)}`,
  );
}

/** Runs `use` while the model's files can be read. */
export function withKerasFiles<T>(
  caller: string,
  source: ModelSource,
  options: SourceOptions,
  use: (files: KerasFiles) => Promise<T>,
): Promise<T> {
  const loader = new Loader(caller, options);
  return loader.finish(async () => {
    const entries = (await entriesOf(source, loader)).filter(
      ({ path }, _, all) => all.length === 1 || path !== 'saved_model.pb',
    );
    const first = await loader.firstPresent(entries, (entry) => firstFile(loader, entry), 'found no model at that URL');
    return use(await readKerasFiles(first, loader));
  });
}

/** Copies a file's values into the weights, so that the file can be let go of. */
export function takeWeights(assignment: Assignment, fail: Fail): void {
  for (const [weight, stored] of assignment) weight.restore(() => tensorOf(stored, fail));
}
