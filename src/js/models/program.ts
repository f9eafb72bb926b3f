// What a frontend makes of a model's files. Running, shrinking, comparing and exporting know nothing else of them.
import type { Json } from '../formats/json.js';
import type { Manifest } from '../formats/manifest-writer.js';
import type { TensorDef } from '../formats/tensor-def.js';
import type { Graph } from '../graph/graph.js';
import type { AnyNode, GraphNode, PartialShape } from '../graph/node.js';
import type { DType } from '../runtime/data-type.js';

/** An input or an output of a model. */
export interface ModelPort {
  /** Its key in the signature, or else its node's name. */
  readonly name: string;
  /** The dtype that it takes or gives. */
  readonly dtype: DType;
  /** `null` stands for any size, or for any shape. */
  readonly shape: PartialShape;
  /** For raw integers, each of which stands for `scale * (integer - zeroPoint)`. */
  readonly quantization?: { readonly scale: number; readonly zeroPoint: number };
}

/** One way to call a model. */
export interface ModelSignature {
  /** What `run` takes. */
  readonly inputs: readonly ModelPort[];
  /** What `run` gives. */
  readonly outputs: readonly ModelPort[];
  /** The ops that it needs and that are not supported. It runs only if there are none. */
  readonly unsupportedOps: readonly string[];
}

/** What a model's file says of itself. */
export interface ModelMetadata {
  /** The name of each class, in the order of the scores. */
  readonly labels?: readonly string[];
  readonly [name: string]: unknown;
}

/** A tensor that a file declares, for `inspect`. */
export interface DeclaredTensor extends Omit<ModelPort, 'quantization'> {
  readonly isConstant: boolean;
  /** One scale and zero point, or one of each for every slice along `axis`. */
  readonly quantization?: {
    readonly scales: readonly number[];
    readonly zeroPoints: readonly number[];
    readonly axis: number;
  };
}

/** A signature with its nodes. */
export interface BoundSignature {
  readonly description: ModelSignature;
  readonly inputs: ReadonlyMap<string, AnyNode>;
  readonly outputs: ReadonlyMap<string, AnyNode>;
}

/** The node of a stored tensor's transpose. */
export interface Transposed {
  readonly node: GraphNode;
  readonly order: readonly number[];
}

/** A program as a graph, which whoever asked for it disposes of. */
export interface ProgramGraph {
  readonly graph: Graph;
  readonly signatures: ReadonlyMap<string, BoundSignature>;
  /** The default signature, or without any, the graph's own inputs and outputs. */
  readonly main: BoundSignature;
  /** The assignments that give its state the first values. `find` may add to them. */
  initializers(): readonly GraphNode[];
  /** The node of a tensor or a layer, by the file's name for it. */
  find(name: string, signature: BoundSignature, side: 'inputs' | 'outputs'): AnyNode | undefined;
  /** The node that gives a stored tensor's values, if the graph reads it. */
  nodeOf(tensor: TensorDef): GraphNode | undefined;
  /** The same for a tensor that the graph holds only with its axes in another order. */
  transposedOf?(tensor: TensorDef): Transposed | undefined;
  /** The unsupported ops that `fetches` need when `fed` are given. */
  lacking(fetches: readonly AnyNode[], fed: ReadonlySet<AnyNode>): string[];
  /** Whether any of it can be run. */
  isUsable(): boolean;
  /** Lets go of what only building needed, such as the files' bytes. */
  finishLoading?(): void;
}

/** A model that has been read. Nothing of it is in the core yet. */
export interface Program {
  /** Such as `'SavedModel'`, for people to read. */
  readonly format: string;
  readonly metadata?: ModelMetadata;
  /** For a format that gives every tensor a dtype of its own. */
  tensors?(): DeclaredTensor[];
  /** Builds a new graph on each call. */
  build(caller: string): ProgramGraph;
  /**
   * The same model with each stored tensor that it needs replaced. Names are unique. The result holds the very objects
   * that `change` gave: they are what its own `mapWeights` shows, and what `nodeOf` knows.
   */
  mapWeights(change: (tensor: TensorDef, name: string) => TensorDef): Program;
  /** Adds its tensors to a shrunk model's manifest, and gives the rest, which {@link Restore} reads. */
  store(manifest: Manifest): StoredProgram;
}

/** The fields of a shrunk model's model.json, besides its format, version and manifest. */
export interface StoredProgram {
  /** The frontend that restores it. TensorFlow's graphs name none. */
  readonly frontend?: string;
  readonly [field: string]: unknown;
}

export type Restore = (
  stored: Json,
  weights: ReadonlyMap<string, TensorDef>,
  options: { customObjects?: unknown },
) => Program | Promise<Program>;

/** Each stored tensor of a program that came from `mapWeights`, with its name. */
export function weightsOf(program: Program): Map<TensorDef, string> {
  const names = new Map<TensorDef, string>();
  program.mapWeights((tensor, name) => {
    names.set(tensor, name);
    return tensor;
  });
  return names;
}

export function describeUnsupported(ops: readonly string[]): string {
  return `needs ${ops.length === 1 ? 'an op that is' : `${ops.length} ops that are`} not supported: ${ops.join(', ')}`;
}
