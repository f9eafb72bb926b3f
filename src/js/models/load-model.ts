import type { ModelSource } from '../formats/sources/source.js';
import { refuse } from '../runtime/errors.js';
import type { ModelDef } from './frontends/tensorflow/definition.js';
import { importModel } from './frontends/tensorflow/signatures.js';
import { describeUnsupported, Model } from './model.js';
import { type LoadOptions, readModel } from './read-model.js';

export function modelOf(caller: string, definition: ModelDef): Model {
  const imported = importModel(caller, definition);
  const model = new Model(imported);
  try {
    const signatures = [imported.main, ...imported.signatures.values()];
    if (!signatures.some(({ isUsable }) => isUsable)) {
      const ops = new Set(signatures.flatMap(({ description }) => description.unsupportedOps));
      refuse('UNSUPPORTED_OP', caller, `the model ${describeUnsupported([...ops].sort())}`);
    }
    model.start(caller);
    return model;
  } catch (error) {
    model.dispose();
    throw error;
  }
}

/**
 * Loads a SavedModel folder or a zip of one, a frozen graph, or a TensorFlow.js graph model. It is refused if none of its
 * signatures can run, with all the ops that they lack.
 */
export async function loadModel(source: ModelSource, options?: LoadOptions): Promise<Model> {
  return modelOf('loadModel', await readModel('loadModel', source, options));
}
