// The page's side of a model that is in a worker.
import type { ProfileEntry } from '../graph/profile.js';
import type { ModelInputs, ModelRunOptions } from '../models/model.js';
import { checkOptions } from '../runtime/arguments.js';
import { describe, refuse, TensorcastError } from '../runtime/errors.js';
import { Owned } from '../runtime/owned.js';
import type { Tensor } from '../runtime/tensor.js';
import type { Moved } from './channel.js';
import { pack, unpack } from './packing.js';
import type { Description } from './protocol.js';
import { CallQueue } from './queue.js';
import type { ModelThread } from './thread.js';

type RunOptions = ModelRunOptions & { signal?: AbortSignal };

const disposal = (): Error => new TensorcastError('DISPOSED', 'the model was disposed; load it again', 'model.run');

/** Ends the worker of a model that nobody disposed of, once its last calls are done. */
const forgotten = /* @__PURE__ */ new FinalizationRegistry<CallQueue>((queue) =>
  queue.add(async () => queue.close(disposal())),
);

export class RemoteModel extends Owned {
  readonly inputs: Description['inputs'];
  readonly outputs: Description['outputs'];
  readonly signatures: Description['signatures'];
  readonly metadata: Description['metadata'];
  readonly #queue: CallQueue;

  constructor(description: Description, thread: ModelThread, restart: () => ModelThread) {
    super();
    ({
      inputs: this.inputs,
      outputs: this.outputs,
      signatures: this.signatures,
      metadata: this.metadata,
    } = description);
    this.#queue = new CallQueue(thread, description.hasState ? undefined : restart);
    forgotten.register(this, this.#queue);
  }

  async run(inputs?: ModelInputs, options?: RunOptions): Promise<Record<string, Tensor>> {
    return unpack((await this.#call('run', inputs, options)) as Moved<unknown>) as Record<string, Tensor>;
  }

  async profile(inputs?: ModelInputs, options?: RunOptions): Promise<ProfileEntry[]> {
    return (await this.#call('profile', inputs, options)) as ProfileEntry[];
  }

  resetState(): Promise<void> {
    return this.#queue.add((channel) => channel.call('resetState'));
  }

  dispose(): void {
    this.#queue.close(disposal());
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #call(method: 'run' | 'profile', inputs: ModelInputs | undefined, options: RunOptions | undefined): Promise<unknown> {
    const caller = `model.${method}`;
    const { signal, ...rest } = checkOptions(caller, options, ['signature', 'outputs', 'maxIterations', 'signal']);
    if (signal !== undefined && typeof signal?.throwIfAborted !== 'function') {
      refuse('INVALID_ARGUMENT', caller, `signal must be an AbortSignal, not ${describe(signal)}`);
    }
    const packed = pack(inputs);
    return this.#queue.add<unknown>((channel) => channel.call(method, packed, rest), signal);
  }
}
