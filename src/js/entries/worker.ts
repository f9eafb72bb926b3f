// tensorcast/worker. Its declarations import their types from the main entry's, so the types here name no other file.
import '../api/methods.js';
import { checkSourceOptions } from '../formats/sources/options.js';
import type { LoadOptions, Model, ModelInputs, ModelRunOptions, ModelSource, ProfileEntry, Tensor } from '../index.js';
import { LOAD_OPTIONS } from '../models/frontend.js';
import { refuse } from '../runtime/errors.js';
import { unlessAborted } from '../worker/queue.js';
import { RemoteModel } from '../worker/remote-model.js';
import { ModelThread } from '../worker/thread.js';

/** Options of {@link WorkerModel.run}. */
export interface WorkerRunOptions extends ModelRunOptions {
  /** Cancels the call, which rejects at once with the signal's reason. */
  signal?: AbortSignal;
}

/** A model in a worker of its own. Its calls are done in the order that they were made. */
export interface WorkerModel
  extends Pick<Model, 'inputs' | 'outputs' | 'signatures' | 'metadata' | 'dispose'>,
    Disposable {
  /** As `Model.run`. The inputs are copied before it returns, so they may be disposed of at once. */
  run(inputs?: ModelInputs, options?: WorkerRunOptions): Promise<Record<string, Tensor>>;
  /** As `Model.profile`. */
  profile(inputs?: ModelInputs, options?: WorkerRunOptions): Promise<ProfileEntry[]>;
  /** As `Model.resetState`. */
  resetState(): Promise<void>;
}

/**
 * Loads a model in a worker, so that neither loading nor running it holds up the page. It takes what the main entry's
 * `loadModel` takes, but for `customObjects`.
 * @example
 * const model = await loadModel('models/detector', { cache: true });
 * const { boxes } = await model.run({ image });
 */
export async function loadModel(
  source: ModelSource,
  options?: Omit<LoadOptions, 'customObjects'>,
): Promise<WorkerModel> {
  const checked: LoadOptions = checkSourceOptions<LoadOptions>('loadModel', options, LOAD_OPTIONS);
  if (checked.customObjects) {
    refuse(
      'INVALID_ARGUMENT',
      'loadModel',
      "customObjects cannot be sent to a worker; import 'tensorcast' in a worker of your own",
    );
  }
  checked.signal?.throwIfAborted();
  const thread = new ModelThread(source, checked);
  try {
    const description = await unlessAborted(thread.load(), checked.signal, () => {});
    return new RemoteModel(description, thread, () => new ModelThread(source, { ...checked, onProgress: undefined }));
  } catch (error) {
    thread.stop(error);
    throw error;
  }
}
