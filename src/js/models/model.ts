import type { Feeds } from '../graph/feeds.js';
import type { AnyNode, GraphNode } from '../graph/node.js';
import type { TensorLike } from '../graph/operand-types.js';
import type { ProfileEntry } from '../graph/profile.js';
import { Session } from '../graph/session.js';
import { checkOptions } from '../runtime/arguments.js';
import { installRelaxedKernels } from '../runtime/core/relaxed.js';
import { describe, type ErrorCode, refuse, rethrow, TensorcastError, tagOf } from '../runtime/errors.js';
import { Owned } from '../runtime/owned.js';
import { dispose } from '../runtime/scope.js';
import type { Tensor } from '../runtime/tensor.js';
import { Typed } from '../runtime/values/literal.js';
import type { BoundSignature, ModelMetadata, ModelPort, ModelSignature, ProgramGraph } from './program.js';
import { describeUnsupported } from './program.js';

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

type Named = readonly [name: string, node: AnyNode];

interface Loaded {
  readonly program: ProgramGraph;
  readonly session: Session;
}

const MOST_LISTED = 30;

function listNames(names: Iterable<string>): string {
  const all = [...names];
  const shown = all.slice(0, MOST_LISTED).map((name) => describe(name));
  return shown.join(', ') + (all.length > MOST_LISTED ? ', …' : '') || 'none';
}

/** A loaded model, with the state of its variables. Get one from {@link loadModel}. */
export class Model extends Owned {
  /** Those of the default signature. Without signatures, the placeholders. */
  readonly inputs: readonly ModelPort[];
  /** Those of the default signature. Without signatures, the nodes that nothing reads. */
  readonly outputs: readonly ModelPort[];
  /** Each signature, by its name. */
  readonly signatures: Readonly<Record<string, ModelSignature>>;
  /** What the file says of itself, such as `labels`. */
  readonly metadata: ModelMetadata;
  #loaded: Loaded | undefined;
  /** How many of the program's initializers have been run. */
  #initialized = 0;

  /** It takes the graph over. @internal */
  constructor(program: ProgramGraph, metadata: ModelMetadata = {}, reproducible = true) {
    super();
    if (!program?.graph) refuse('INVALID_ARGUMENT', 'Model', 'get a model from await loadModel(source), not new');
    const { graph, signatures, main } = program;
    ({ inputs: this.inputs, outputs: this.outputs } = main.description);
    this.signatures = Object.freeze(
      Object.fromEntries([...signatures].map(([name, { description }]) => [name, description])),
    );
    this.metadata = Object.freeze(metadata);
    for (const { inputs, outputs } of [main, ...signatures.values()]) {
      for (const [name, node] of [...inputs, ...outputs]) graph.builder.label(node, name);
    }
    // Even a reproducible model uses their integer product, which is exact.
    const rounding = installRelaxedKernels() && !reproducible ? 'relaxed' : 'reassociated';
    this.#loaded = { program, session: new Session(graph, rounding) };
    program.finishLoading?.();
  }

  /** Computes the outputs, and only what they need. Inputs follow the rules of feeds. A run that fails changes nothing. */
  run(inputs?: ModelInputs, options?: ModelRunOptions): Record<string, Tensor> {
    return this.#call('model.run', inputs, options, (session, fetches, feeds, maxIterations) => {
      const results = session.run(
        fetches.map(([, node]) => node),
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
        fetches.map(([, node]) => node),
        feeds,
        { maxIterations },
      ),
    );
  }

  /** Puts its variables and recurrent states back as they were when it loaded. */
  resetState(): void {
    this.#initialized = 0;
    this.start('model.resetState');
  }

  /** Frees the weights and the state now. Tensors that it gave stay usable. */
  dispose(): void {
    this.#loaded?.session.dispose();
    this.#loaded?.program.graph.dispose();
    this.#loaded = undefined;
  }

  /** The same as {@link Model.dispose}, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Whether a run can change what later runs give, through variables or random draws. */
  get hasState(): boolean {
    const { records } = this.#open('model').program.graph.builder;
    return records.some((record) => record?.kind === 'variable' || record?.application?.op.stateful);
  }

  /** Gives the variables that have been imported since the last call their first values. @internal */
  start(caller: string): void {
    const { program, session } = this.#open(caller);
    const fresh = program.initializers().slice(this.#initialized);
    if (fresh.length > 0) dispose(session.run(fresh));
    this.#initialized += fresh.length;
  }

  #open(caller: string): Loaded {
    return this.#loaded ?? refuse('DISPOSED', caller, 'the model was disposed; load it again');
  }

  #signature(caller: string, name: unknown): BoundSignature {
    const { signatures, main } = this.#open(caller).program;
    if (name === undefined) return main;
    const problem = (): string =>
      `there is no signature ${describe(name)}; the model has ${listNames(signatures.keys())}`;
    return signatures.get(name as string) ?? refuse('INVALID_ARGUMENT', caller, problem());
  }

  #find(caller: string, signature: BoundSignature, side: 'inputs' | 'outputs', name: unknown): Named {
    const { program } = this.#open(caller);
    const node = typeof name === 'string' && (signature[side].get(name) ?? program.find(name, signature, side));
    if (node) return [name, node];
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
    checkCodes(caller, signature, values);
    const fed = values.map(([name]) => this.#find(caller, signature, 'inputs', name));
    const fetches =
      outputs === undefined
        ? [...signature.outputs]
        : [outputs].flat().map((name) => this.#find(caller, signature, 'outputs', name));
    const { program, session } = this.#open(caller);
    try {
      this.start(caller);
      const feeds = fed.map(([, node], i) => [node as GraphNode, values[i][1]] as const);
      return use(session, fetches, feeds, maxIterations);
    } catch (error) {
      const nodesOf = (named: readonly Named[]): AnyNode[] => named.map(([, node]) => node);
      const isUnsupported = error instanceof TensorcastError && error.code === 'UNSUPPORTED_OP';
      const lacking = isUnsupported ? program.lacking(nodesOf(fetches), new Set(nodesOf(fed))) : [];
      if (lacking.length > 0) refuse('UNSUPPORTED_OP', caller, `this call ${describeUnsupported(lacking)}`);
      return rethrow(error, { caller });
    }
  }
}

/** The usual advice for a wrong dtype, to cast, would give a quantized input the wrong numbers. */
function checkCodes(caller: string, { description }: BoundSignature, values: readonly [unknown, TensorLike][]): void {
  for (const { name, dtype, quantization } of description.inputs) {
    const value = quantization && values.find(([key]) => key === name)?.[1];
    if (!value || !/float/i.test(value instanceof Typed ? value.dtype : tagOf(value))) continue;
    const cure = `quantize(x, '${dtype}', ${JSON.stringify(quantization)}).values`;
    refuse('INVALID_FEED', caller, `'${name}' takes quantized ${dtype} codes, and not floats; pass ${cure}`);
  }
}

export function namedValues(
  caller: string,
  { inputs: ports }: BoundSignature,
  inputs: unknown,
): [unknown, TensorLike][] {
  if (inputs === undefined) return [];
  if (tagOf(inputs) === 'Map') return [...(inputs as Map<unknown, TensorLike>)];
  if (tagOf(inputs) === 'Object' && !(inputs instanceof Typed)) return Object.entries(inputs as object);
  const all = [...ports];
  const required =
    all.length === 1 ? all : all.filter(([, node]) => node.record.kind !== 'placeholder' || node.inputs.length === 0);
  if (required.length === 1) return [[required[0][0], inputs as TensorLike]];
  return refuse(
    'INVALID_FEED',
    caller,
    `pass the inputs by name, as { name: value }; they are ${listNames(ports.keys())}`,
  );
}
