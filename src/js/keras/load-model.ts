import { checkSourceOptions, type SourceOptions } from '../formats/sources/options.js';
import type { ModelSource } from '../formats/sources/source.js';
import { checkFlag } from '../runtime/arguments.js';
import { TensorcastError } from '../runtime/errors.js';
import type { LayerOptions } from './base/layer-options.js';
import { Model } from './model.js';
import type { KerasFiles } from './saving/files.js';
import { readCompileOptions } from './saving/objective.js';
import { takeWeights, withKerasFiles } from './saving/open.js';
import { checkCustomObjects, restoreModel } from './saving/restore.js';
import type { CustomObjects } from './saving/revive.js';
import { restoreOptimizer, restoreStates } from './saving/state.js';
import { Sequential } from './sequential.js';

/** Options of `keras.models.loadModel`. */
export interface LoadModelOptions extends SourceOptions {
  /** Your own layers, losses, metrics and functions, by the names in the file. A `Lambda` goes by its layer's name. */
  customObjects?: CustomObjects;
  /** With `false`, it is not compiled, and has no optimizer. */
  compile?: boolean;
}

function newModel(className: string, options: LayerOptions): Model {
  return className === 'Sequential' ? new Sequential([], options) : Object.assign(new Model(options), { className });
}

/**
 * Loads a model that can be trained, compiled as it was saved. To only run one, `tf.loadModel` is faster and smaller.
 *
 * @param source - A `.keras` or `.h5` file, an architecture's JSON with its weights, or a TensorFlow.js layers model: as a
 * URL, a path, bytes or files.
 */
export async function loadModel(source: ModelSource, options?: LoadModelOptions): Promise<Model> {
  const caller = 'keras.models.loadModel';
  const checked = checkSourceOptions(caller, options, ['customObjects', 'compile']);
  const [customObjects, compiles] = [
    checkCustomObjects(caller, checked.customObjects),
    checkFlag(caller, 'compile', checked.compile ?? true),
  ];
  let model: Model | undefined;
  try {
    return await withKerasFiles(caller, source, checked, async (files) => {
      const [network, weights] = await restoreModel(files, customObjects, newModel);
      model = network as Model;
      takeWeights(weights, files.fail);
      restoreStates(model, files.metadata.get('tensorcast'));
      if (compiles && files.training.entries().length > 0) compileAsSaved(model, files, customObjects);
      return model;
    });
  } catch (error) {
    model?.dispose();
    throw error;
  }
}

/** A model whose loss or optimizer is not known still predicts, so the refusal waits for `fit`. */
function compileAsSaved(model: Model, files: KerasFiles, customObjects: CustomObjects): void {
  try {
    model.compileOwning(readCompileOptions(files, customObjects));
  } catch (error) {
    if (!(error instanceof TensorcastError)) throw error;
    const reason = `the model could not be compiled as it was saved, so call compile first: ${error.reason}`;
    model.compileFailure = new TensorcastError(error.code, reason, undefined, { cause: error });
    return;
  }
  restoreOptimizer(model.optimizer, model.trainableWeights, files);
}
