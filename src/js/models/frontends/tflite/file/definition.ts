// What a .tflite file says, with every index checked. The reader makes these structures, and the importer consumes them.
import type { Table } from '../../../../formats/flatbuffer.js';
import type { ShapeDef, TensorDef } from '../../../../formats/tensor-def.js';
import type { DType } from '../../../../runtime/data-type.js';

/** A code stands for `scale * (code - zeroPoint)`. */
export interface LiteQuantization {
  /** One, or one for each slice along `axis`. Each is finite, and not negative. */
  readonly scales: readonly number[];
  readonly zeroPoints: readonly number[];
  readonly axis: number;
}

export interface LiteConstant {
  /** The same for all tensors with these values. */
  readonly key: string;
  /** A view of the file. */
  readonly stored: Uint8Array;
  read(): TensorDef;
}

export interface LiteTensor {
  readonly name: string;
  readonly dtype: DType;
  /** With `null` for what the file lets vary. */
  readonly shape: ShapeDef;
  /** The shape that the interpreter starts with, which has 1 for such sizes. */
  readonly sizes: readonly number[];
  readonly quantization: LiteQuantization | undefined;
  /** The state of a fused recurrent layer. */
  readonly isVariable: boolean;
  readonly constant: LiteConstant | undefined;
}

export interface LiteOperator {
  /** A builtin's name, or a custom op's. */
  readonly name: string;
  readonly isCustom: boolean;
  /** An optional input that was left out is undefined. */
  readonly inputs: readonly (LiteTensor | undefined)[];
  readonly outputs: readonly LiteTensor[];
  readonly options: Table | undefined;
  readonly customOptions: Uint8Array;
}

export interface LiteSubgraph {
  readonly tensors: readonly LiteTensor[];
  readonly inputs: readonly LiteTensor[];
  readonly outputs: readonly LiteTensor[];
  /** In the order that they run. */
  readonly operators: readonly LiteOperator[];
}

export interface LiteSignature {
  readonly subgraph: LiteSubgraph;
  readonly inputs: ReadonlyMap<string, LiteTensor>;
  readonly outputs: ReadonlyMap<string, LiteTensor>;
}

export interface LiteModel {
  readonly description: string;
  /** There is at least one. */
  readonly subgraphs: readonly LiteSubgraph[];
  readonly signatures: ReadonlyMap<string, LiteSignature>;
  /** Buffers by name, such as `TFLITE_METADATA`. */
  readonly metadata: ReadonlyMap<string, Uint8Array>;
}
