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
 * Loads a SavedModel folder or a zip of one, a frozen graph, a Keras model, or a TensorFlow.js graph model. It is refused if none of its
 * signatures can run, with all the ops that they lack.
 */
export async function loadModel(source: ModelSource, options?: LoadOptions): Promise<Model> {
  const { program } = await readModel('loadModel', source, options);
  return modelOf('loadModel', program, options?.reproducible ?? false);
}
