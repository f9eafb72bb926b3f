// What a model file says, whatever its format. Readers make these structures and the importer consumes them.
import type { ShapeDef, TensorDef } from '../../../formats/tensor-def.js';
import type { DType } from '../../../runtime/data-type.js';

/** The kinds of attribute, under the names of TensorFlow's `AttrValue` fields. */
export interface AttrKinds {
  s: Uint8Array;
  /** A BigInt only beyond 2^53. */
  i: number | bigint;
  f: number;
  b: boolean;
  /** A number of TensorFlow's enum. */
  type: number;
  shape: ShapeDef;
  tensor: TensorDef;
  /** The name of a function of the graph's library. */
  func: string;
}

export type AttrList = { [Kind in keyof AttrKinds]?: AttrKinds[Kind][] };

/** One of the fields is set. */
export type AttrValue = Partial<AttrKinds> & { list?: AttrList };

export interface NodeDef {
  readonly name: string;
  readonly op: string;
  /** `node`, `node:1` or `^node`; in a function, `argument`, `node:output:0` or `^node`. */
  readonly inputs: readonly string[];
  /** Those that have their default may be missing. */
  readonly attrs: ReadonlyMap<string, AttrValue>;
}

export interface ArgumentDef {
  readonly name: string;
  /** A number of TensorFlow's enum. */
  readonly type: number;
}

export interface FunctionDef {
  readonly name: string;
  readonly inputs: readonly ArgumentDef[];
  readonly outputs: readonly ArgumentDef[];
  readonly nodes: readonly NodeDef[];
  /** The tensor that each output returns, by the output's name. */
  readonly returns: ReadonlyMap<string, string>;
  /** The nodes that every call runs, for their effects. */
  readonly controlReturns: readonly string[];
}

export interface GraphDef {
  readonly nodes: readonly NodeDef[];
  /** Each function is parsed when it is asked for: most of a SavedModel's are never called. */
  readonly functions: ReadonlyMap<string, () => FunctionDef>;
  /** The version of TensorFlow's graph format that wrote it. */
  readonly producer: number;
}

/** An input or output of a signature. */
export interface PortDef {
  /** The tensor in the graph, as `node:0`. */
  readonly tensor: string;
  readonly dtype: DType | undefined;
  readonly shape: ShapeDef;
}

export interface SignatureDef {
  readonly inputs: ReadonlyMap<string, PortDef>;
  readonly outputs: ReadonlyMap<string, PortDef>;
}

/** Nodes that run once as the model loads, to fill its tables. */
export interface InitializerDef {
  /** The model's own graph in a SavedModel, and a second one in a TensorFlow.js model. */
  readonly graph: GraphDef;
  readonly targets: readonly string[];
  /** The placeholders of the model's graph that stand for a table, and that table's tensor in `graph`. */
  readonly captures: ReadonlyMap<string, string>;
}

export interface ModelDef {
  readonly format: 'SavedModel' | 'frozen graph' | 'TensorFlow.js graph model' | 'tensorcast model';
  /** The weights of a TensorFlow.js model are in its `Const` nodes, as in a frozen graph. */
  readonly graph: GraphDef;
  readonly signatures: ReadonlyMap<string, SignatureDef>;
  /**
   * What the checkpoint holds for a node of the graph: a variable's value, or a table's keys and values. Each is
   * verified when it is asked for.
   */
  readonly restored: ReadonlyMap<string, () => TensorDef[]>;
  readonly initializer: InitializerDef | undefined;
  /** The nodes that stand for an asset, and its file name. */
  readonly assetNodes: ReadonlyMap<string, string>;
  /** The contents of the assets, by file name. One that is missing is refused only when it is asked for. */
  readonly assets: ReadonlyMap<string, () => Uint8Array>;
}
