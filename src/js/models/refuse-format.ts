import { memorySource } from '../formats/bytes.js';
import { diagnose, identify } from '../formats/identify.js';
import { isKerasFile, recognizeForeignModel, recognizeForeignName, recognizeModel } from '../formats/recognize.js';
import type { LoadedFile } from '../formats/sources/loader.js';

/** Says what a file that is no model is instead. `damage` is why it did not parse, if it began as one. */
export function refuseFormat({ bytes, fail }: LoadedFile, name: string, damage?: unknown): never {
  const source = memorySource(bytes);
  if (isKerasFile(source)) fail('it is a Keras model; open it with loadModel');
  const foreign = recognizeForeignModel(source);
  const weights = identify(source);
  if (weights && !foreign) fail(`not a model: it is a .${weights} file, which holds weights and no graph`);
  // A file that starts as a model does and then fails to parse is a damaged one.
  const diagnosis = recognizeModel(source) ? 'damaged' : diagnose(source);
  const other = foreign ?? (diagnosis.startsWith('damaged') ? recognizeForeignName(name) : diagnosis);
  if (damage && !other) throw damage;
  return fail(`not a model that can be loaded: it is ${other ?? diagnosis}`);
}
