// The worker's side: one model, and the calls on it.
import { loadModel } from '../models/load-model.js';
import type { Model, ModelInputs } from '../models/model.js';
import { tidy } from '../runtime/scope.js';
import type { Channel } from './channel.js';
import { pack, unpack } from './packing.js';
import type { PageHandlers, WorkerHandlers } from './protocol.js';

export function serve(page: Channel<PageHandlers>): Omit<WorkerHandlers, 'start'> {
  let model: Model;
  return {
    async load(source, options, callbacks) {
      model = await loadModel(source, {
        ...options,
        onProgress: callbacks.onProgress ? (...progress) => void page.call('onProgress', ...progress) : undefined,
        resolveUrl: callbacks.resolveUrl ? (path) => page.call('resolveUrl', path) : undefined,
      });
      const { inputs, outputs, signatures, metadata, hasState } = model;
      return { inputs, outputs, signatures, metadata, hasState };
    },
    run: (inputs, options) => tidy(() => pack(model.run(unpack(inputs) as ModelInputs, options))),
    profile: (inputs, options) => tidy(() => model.profile(unpack(inputs) as ModelInputs, options)),
    resetState: () => model.resetState(),
  };
}
