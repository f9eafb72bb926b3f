// Calls between a page and its worker, in both directions.
import { type ErrorCode, type ErrorFields, TensorcastError } from '../runtime/errors.js';

/** One end of a worker's connection, in a browser or in Node. */
export interface Port {
  post(message: unknown, transfer: ArrayBuffer[]): void;
  listen(receive: (message: unknown) => void): void;
}

export type Handlers = Record<string, (...args: never[]) => unknown>;

/** Cloning an error would keep only its message. */
type Failure = { refusal: [ErrorCode, string, string | undefined, ErrorFields] } | { error: unknown };

type Message =
  { id: number; method: string; args: never[] } | { id: number; result: unknown } | ({ id: number } & Failure);

function failureOf(error: unknown): Failure {
  // The worker's first script has a copy of the class, so it is told by its name.
  if ((error as Error | undefined)?.name !== 'TensorcastError') return { error };
  const { code, reason, caller, context } = error as TensorcastError;
  return { refusal: [code, reason, caller, context] };
}

/** Marks a value whose buffers are moved to the other side, and not copied. */
export interface Moved<T> {
  readonly value: T;
  readonly transfer: ArrayBuffer[];
}

const transfersIn = (values: readonly unknown[]): ArrayBuffer[] =>
  values.flatMap((value) => (value as Partial<Moved<unknown>>)?.transfer ?? []);

/** `Remote` is the handlers of the other side. */
export class Channel<Remote extends Handlers> {
  readonly #waiting = new Map<number, { resolve(result: never): void; reject(error: unknown): void }>();
  #calls = 0;
  #closed: { reason: unknown } | undefined;

  constructor(
    private readonly port: Port,
    private readonly handlers: Handlers,
  ) {
    port.listen((message) => this.#receive(message as Message));
  }

  call<Method extends keyof Remote>(
    method: Method,
    ...args: Parameters<Remote[Method]>
  ): Promise<Awaited<ReturnType<Remote[Method]>>> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw this.#closed.reason;
      this.port.post({ id: ++this.#calls, method, args }, transfersIn(args));
      this.#waiting.set(this.#calls, { resolve, reject });
    });
  }

  /** Rejects every call that is waiting, and every later one. */
  close(reason: unknown): void {
    this.#closed ??= { reason };
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
  }

  async #receive(message: Message): Promise<void> {
    const { id } = message;
    if ('method' in message) {
      try {
        const result = await this.handlers[message.method](...message.args);
        this.port.post({ id, result }, transfersIn([result]));
      } catch (error) {
        this.port.post({ id, ...failureOf(error) }, []);
      }
      return;
    }
    const call = this.#waiting.get(id);
    this.#waiting.delete(id);
    if ('result' in message) call?.resolve(message.result as never);
    else call?.reject('error' in message ? message.error : new TensorcastError(...message.refusal));
  }
}
