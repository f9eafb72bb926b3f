import type { ModelSource } from '../formats/sources/source.js';
import { refuse } from '../runtime/errors.js';
import type { LoadOptions } from './frontend.js';
import { Model } from './model.js';
import { describeUnsupported, type Program } from './program.js';
import { readModel } from './read-model.js';

/** The package's own measurements of a model are `reproducible`, so that what they decide is the same everywhere. */
export function modelOf(caller: string, program: Program, reproducible = true): Model {
  const built = program.build(caller);
  const model = new Model(built, program.metadata, reproducible);
  try {
    if (!built.isUsable()) {
      const lacking = [built.main, ...built.signatures.values()].flatMap(
        ({ description }) => description.unsupportedOps,
      );
      refuse('UNSUPPORTED_OP', caller, `the model ${describeUnsupported([...new Set(lacking)].sort())}`);
    }
    model.start(caller);
    return model;
  } catch (error) {
    model.dispose();
    throw error;
  }
}

/**
 * Loads a Keras file, a .tflite file, a SavedModel, a frozen graph or a TensorFlow.js model, which it tells by content.
 * It is refused if none of its signatures can run, with all the ops that they lack.
 * @param source - A URL, a path in Node, bytes, or the files of a picker or a drop
 * @example
 * ```js
 * const model = await tf.loadModel('samples/digits-cnn');
 * model.run({ image: tf.zeros([1, 8, 8, 1]) }).scores.shape; // => [1, 10]
 * ```
 */
export async function loadModel(source: ModelSource, options?: LoadOptions): Promise<Model> {
  const { program } = await readModel('loadModel', source, options);
  return modelOf('loadModel', program, options?.reproducible ?? false);
}
