import type {
  Alike,
  Asked,
  DTypeOf,
  Integer,
  Integers,
  NameOption,
  Naming,
  Operand,
  QuotientOf,
  RealOf,
  Result,
} from '../graph/operand-types.js';
import type { DTypeLike } from '../runtime/data-type.js';
import type { GatherOptions } from './arrays/indexing.js';
import type { IndexPart } from './arrays/slicing.js';
import type { MatmulOptions } from './matmul.js';
import type { ArgExtremeOptions, AxisOptions, CumsumOptions, ReduceOptions } from './reductions.js';
import type { TransposeOptions } from './shapes.js';

/** A {@link UnaryFunction} as a method. */
export type UnaryMethod = <X>(this: X, options?: Naming) => Alike<X>;
/** A {@link BinaryFunction} as a method. */
export type BinaryMethod = <X, Y extends Operand>(this: X, y: Y, options?: Naming) => Alike<X, Y>;
/** A {@link ComparisonOp} as a method. */
export type ComparisonMethod = <X, Y extends Operand>(this: X, y: Y, options?: Naming) => Result<X | Y, 'bool'>;
/** A {@link ReduceOp} as a method. */
export type ReduceMethod = <X>(
  this: X,
  axis?: Integers | null | ReduceOptions,
  keepdims?: boolean | ReduceOptions,
) => Alike<X>;
/** An {@link ArgExtremeOp} as a method. */
export type ArgExtremeMethod = <X, D extends DTypeLike = never>(
  this: X,
  axis?: Integer | null | ArgExtremeOptions<D>,
  outputType?: D,
) => Result<X, Asked<D, 'int64'>>;

/** The functions that can be chained: `x.subtract(mean).divide(std)` is `divide(subtract(x, mean), std)`. */
export interface Methods {
  /** See {@link negative}. */
  readonly negative: UnaryMethod;
  /** See {@link sign}. */
  readonly sign: UnaryMethod;
  /** See {@link square}. */
  readonly square: UnaryMethod;
  /** See {@link sqrt}. */
  readonly sqrt: UnaryMethod;
  /** See {@link rsqrt}. */
  readonly rsqrt: UnaryMethod;
  /** See {@link reciprocal}. */
  readonly reciprocal: UnaryMethod;
  /** See {@link floor}. */
  readonly floor: UnaryMethod;
  /** See {@link ceil}. */
  readonly ceil: UnaryMethod;
  /** See {@link round}. */
  readonly round: UnaryMethod;
  /** See {@link exp}. */
  readonly exp: UnaryMethod;
  /** See {@link log}. */
  readonly log: UnaryMethod;
  /** See {@link tanh}. */
  readonly tanh: UnaryMethod;
  /** See {@link sigmoid}. */
  readonly sigmoid: UnaryMethod;
  /** See {@link relu}. */
  readonly relu: UnaryMethod;
  /** See {@link add}. */
  readonly add: BinaryMethod;
  /** See {@link subtract}. */
  readonly subtract: BinaryMethod;
  /** See {@link multiply}. */
  readonly multiply: BinaryMethod;
  /** See {@link floorDiv}. */
  readonly floorDiv: BinaryMethod;
  /** See {@link floorMod}. */
  readonly floorMod: BinaryMethod;
  /** See {@link pow}. */
  readonly pow: BinaryMethod;
  /** See {@link maximum}. */
  readonly maximum: BinaryMethod;
  /** See {@link minimum}. */
  readonly minimum: BinaryMethod;
  /** See {@link equal}. */
  readonly equal: ComparisonMethod;
  /** See {@link notEqual}. */
  readonly notEqual: ComparisonMethod;
  /** See {@link less}. */
  readonly less: ComparisonMethod;
  /** See {@link lessEqual}. */
  readonly lessEqual: ComparisonMethod;
  /** See {@link greater}. */
  readonly greater: ComparisonMethod;
  /** See {@link greaterEqual}. */
  readonly greaterEqual: ComparisonMethod;
  /** See {@link logicalAnd}. */
  readonly logicalAnd: ComparisonMethod;
  /** See {@link logicalOr}. */
  readonly logicalOr: ComparisonMethod;
  /** See {@link reduceSum}. */
  readonly reduceSum: ReduceMethod;
  /** See {@link reduceMean}. */
  readonly reduceMean: ReduceMethod;
  /** See {@link reduceMax}. */
  readonly reduceMax: ReduceMethod;
  /** See {@link reduceMin}. */
  readonly reduceMin: ReduceMethod;
  /** See {@link reduceProd}. */
  readonly reduceProd: ReduceMethod;
  /** See {@link reduceAny}. */
  readonly reduceAny: ReduceMethod;
  /** See {@link reduceAll}. */
  readonly reduceAll: ReduceMethod;
  /** See {@link argMax}. */
  readonly argMax: ArgExtremeMethod;
  /** See {@link argMin}. */
  readonly argMin: ArgExtremeMethod;
  /** See {@link abs}. */
  readonly abs: <X>(this: X, options?: Naming) => Result<X, RealOf<DTypeOf<X>>>;
  /** See {@link logicalNot}. */
  readonly logicalNot: UnaryMethod;
  /** See {@link divide}. */
  readonly divide: <X, Y extends Operand>(this: X, y: Y, options?: Naming) => Result<X | Y, QuotientOf<DTypeOf<X>>>;
  /** See {@link clipByValue}. */
  readonly clipByValue: <X>(this: X, low: Operand, high: Operand, options?: Naming) => Alike<X>;
  /** See {@link cast}. */
  readonly cast: <X, D extends DTypeLike>(this: X, dtype: D, options?: Naming) => Result<X, Asked<D>>;
  /** See {@link matmul}. */
  readonly matmul: <X, Y extends Operand>(this: X, b: Y, options?: MatmulOptions<never>) => Alike<X, Y>;
  /** See {@link softmax}. */
  readonly softmax: <X>(this: X, axis?: Integer | AxisOptions) => Alike<X>;
  /** See {@link cumsum}. */
  readonly cumsum: <X>(this: X, axis?: Integer | CumsumOptions, options?: CumsumOptions) => Alike<X>;
  /** See {@link reshape}. */
  readonly reshape: <X, S extends Integers>(this: X, shape: S, options?: Naming) => Alike<X, S>;
  /** See {@link broadcastTo}. */
  readonly broadcastTo: <X, S extends Integers>(this: X, shape: S, options?: Naming) => Alike<X, S>;
  /** See {@link transpose}. */
  readonly transpose: <X>(this: X, perm?: Integers | TransposeOptions) => Alike<X>;
  /** See {@link expandDims}. */
  readonly expandDims: <X>(this: X, axis: Integer, options?: Naming) => Alike<X>;
  /** See {@link squeeze}. */
  readonly squeeze: <X>(this: X, axis?: number | readonly number[] | Omit<ReduceOptions, 'keepdims'>) => Alike<X>;
  /** See {@link slice}. */
  readonly slice: <X>(this: X, begin: Integers, size: Integers, options?: Naming) => Alike<X>;
  /** See {@link gather}. */
  readonly gather: <X, I extends Operand>(this: X, indices: I, axis?: Integer | GatherOptions) => Alike<X, I>;
  /** See {@link index}. */
  readonly index: <X, Parts extends (IndexPart | NameOption)[]>(this: X, ...parts: Parts) => Alike<X, Parts[number]>;
}

// scripts/lib/declarations.mjs repeats this in the published types, since API Extractor leaves it out.
declare module '../runtime/values/literal.js' {
  interface Typed extends Methods {}
}
