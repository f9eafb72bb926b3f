import type { Feeds } from '../graph/feeds.js';
import type { AnyNode, GraphNode } from '../graph/node.js';
import type { TensorLike } from '../graph/operand-types.js';
import type { ProfileEntry } from '../graph/profile.js';
import { Session } from '../graph/session.js';
import { checkOptions } from '../runtime/arguments.js';
import { describe, type ErrorCode, refuse, TensorcastError, tagOf } from '../runtime/errors.js';
import { Owned } from '../runtime/owned.js';
import type { Tensor } from '../runtime/tensor.js';
import { Typed } from '../runtime/values/literal.js';
import { parseReference } from './frontends/tensorflow/files/references.js';
import { unsupportedBehind } from './frontends/tensorflow/import/edge.js';
import type { Endpoint } from './frontends/tensorflow/import/importer.js';
import type { BoundSignature, ImportedModel, ModelPort, ModelSignature } from './frontends/tensorflow/signatures.js';

/** Values by input name, or the bare value for a model with one input. */
export type ModelInputs = Readonly<Record<string, TensorLike>> | ReadonlyMap<string, TensorLike> | TensorLike;

/** Options of {@link Model.run}. */
export interface ModelRunOptions {
  /** The signature's name. The default is `'serving_default'`, or else the first. */
  signature?: string;
  /** What to compute: keys of the signature, or any nodes' names. The default is the signature's outputs. */
  outputs?: string | readonly string[];
  /** The most passes that all loops may make together, 10 million by default. */
  maxIterations?: number;
}

type Named = readonly [name: string, endpoint: Endpoint];

const MOST_LISTED = 30;

function listNames(names: Iterable<string>): string {
  const all = [...names];
  const shown = all.slice(0, MOST_LISTED).map((name) => describe(name));
  return shown.join(', ') + (all.length > MOST_LISTED ? ', …' : '') || 'none';
}

export function describeUnsupported(ops: readonly string[]): string {
  return `needs ${ops.length === 1 ? 'an op that is' : `${ops.length} ops that are`} not supported: ${ops.join(', ')}`;
}

/** A loaded model, with the state of its variables. Get one from {@link loadModel}. */
export class Model extends Owned {
  /** Those of the default signature. Without signatures, the placeholders. */
  readonly inputs: readonly ModelPort[];
  /** Those of the default signature. Without signatures, the nodes that nothing reads. */
  readonly outputs: readonly ModelPort[];
  /** Each signature, by its name. */
  readonly signatures: Readonly<Record<string, ModelSignature>>;
  #loaded: (ImportedModel & { session: Session }) | undefined;

  /** @internal */
  constructor(imported: ImportedModel) {
    super();
    if (!imported?.importer) refuse('INVALID_ARGUMENT', 'Model', 'get a model from await loadModel(source), not new');
    const { importer, signatures, main } = imported;
    ({ inputs: this.inputs, outputs: this.outputs } = main.description);
    this.signatures = Object.freeze(
      Object.fromEntries([...signatures].map(([name, { description }]) => [name, description])),
    );
    this.#loaded = { ...imported, session: new Session(importer.graph, true) };
    importer.finishLoading();
  }

  /** Computes the outputs, and only what they need. Inputs follow the rules of feeds. A run that fails changes nothing. */
  run(inputs?: ModelInputs, options?: ModelRunOptions): Record<string, Tensor> {
    return this.#call('model.run', inputs, options, (session, fetches, feeds, maxIterations) => {
      const results = session.run(
        fetches.map(([, { node }]) => node),
        feeds,
        { maxIterations },
      );
      return Object.fromEntries(fetches.flatMap(([name], i) => (results[i] ? [[name, results[i] as Tensor]] : [])));
    });
  }

  /** Runs as {@link Model.run} does, and gives the time of each step in place of the outputs. */
  profile(inputs?: ModelInputs, options?: ModelRunOptions): ProfileEntry[] {
    return this.#call('model.profile', inputs, options, (session, fetches, feeds, maxIterations) =>
      session.profile(
        fetches.map(([, { node }]) => node),
        feeds,
        { maxIterations },
      ),
    );
  }

  /** Frees the weights and the state now. Tensors that it gave stay usable. */
  dispose(): void {
    this.#loaded?.session.dispose();
    this.#loaded?.importer.graph.dispose();
    this.#loaded = undefined;
  }

  /** The same as {@link Model.dispose}, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Gives the variables that have been imported since the last call their first values. @internal */
  start(caller: string): void {
    const { importer, session } = this.#open(caller);
    const ready = importer.cells.startup.splice(0).filter((edge) => unsupportedBehind([edge]).length === 0);
    if (ready.length === 0) return;
    for (const value of session.run(ready.map(({ value }) => value as GraphNode))) value.dispose();
  }

  #open(caller: string): ImportedModel & { session: Session } {
    return this.#loaded ?? refuse('DISPOSED', caller, 'the model was disposed; load it again');
  }

  #signature(caller: string, name: unknown): BoundSignature {
    const { signatures, main } = this.#open(caller);
    if (name === undefined) return main;
    const problem = (): string =>
      `there is no signature ${describe(name)}; the model has ${listNames(signatures.keys())}`;
    return signatures.get(name as string) ?? refuse('INVALID_ARGUMENT', caller, problem());
  }

  #find(caller: string, signature: BoundSignature, side: 'inputs' | 'outputs', name: unknown): Named {
    const { importer } = this.#open(caller);
    const port = signature[side].get(name as string);
    if (port) return [name as string, port];
    if (typeof name === 'string' && importer.has(name)) return [name, importer.importTensor(name)];
    const roots = [...signature.outputs.values()].map(({ node }) => parseReference(node.name).node);
    const inner = typeof name === 'string' ? importer.findInCalls(name, roots) : undefined;
    if (inner) return [name as string, inner];
    const code: ErrorCode = side === 'inputs' ? 'INVALID_FEED' : 'INVALID_GRAPH';
    return refuse(
      code,
      caller,
      `no ${side.slice(0, -1)} or node is named ${describe(name)}; the ${side} are ${listNames(signature[side].keys())}`,
    );
  }

  #call<T>(
    caller: string,
    inputs: ModelInputs | undefined,
    options: ModelRunOptions | undefined,
    use: (session: Session, fetches: readonly Named[], feeds: Feeds, maxIterations?: number) => T,
  ): T {
    const {
      signature: key,
      outputs,
      maxIterations,
    } = checkOptions(caller, options, ['signature', 'outputs', 'maxIterations']);
    const signature = this.#signature(caller, key);
    const values = namedValues(caller, signature, inputs);
    const fed = values.map(([name]) => this.#find(caller, signature, 'inputs', name));
    const fetches =
      outputs === undefined
        ? [...signature.outputs]
        : [outputs].flat().map((name) => this.#find(caller, signature, 'outputs', name));
    try {
      this.start(caller);
      const feeds = fed.map(([, { node }], i) => [node as GraphNode, values[i][1]] as const);
      return use(this.#open(caller).session, fetches, feeds, maxIterations);
    } catch (error) {
      if (!(error instanceof TensorcastError)) throw error;
      const given = new Set<AnyNode>(fed.map(([, { node }]) => node));
      const lacking =
        error.code === 'UNSUPPORTED_OP'
          ? unsupportedBehind(
              fetches.map(([, { edge }]) => edge),
              given,
            )
          : [];
      if (lacking.length > 0) refuse(error.code, caller, `this call ${describeUnsupported(lacking)}`);
      // The session knows the nodes only by the names that the exporter gave them.
      const rename = (text: string, [name, { node }]: Named): string =>
        text.replaceAll(`'${node.name}'`, () => `'${name}'`);
      return refuse(error.code, caller, [...signature.inputs, ...fetches].reduce(rename, error.detail));
    }
  }
}

function namedValues(caller: string, { inputs: ports }: BoundSignature, inputs: unknown): [unknown, TensorLike][] {
  if (inputs === undefined) return [];
  if (tagOf(inputs) === 'Map') return [...(inputs as Map<unknown, TensorLike>)];
  if (tagOf(inputs) === 'Object' && !(inputs instanceof Typed)) return Object.entries(inputs as object);
  const all = [...ports];
  const required =
    all.length === 1
      ? all
      : all.filter(([, { node }]) => node.record.kind !== 'placeholder' || node.inputs.length === 0);
  if (required.length === 1) return [[required[0][0], inputs as TensorLike]];
  return refuse(
    'INVALID_FEED',
    caller,
    `pass the inputs by name, as { name: value }; they are ${listNames(ports.keys())}`,
  );
}
