import type { Arg } from '../../graph/dispatch/bind.js';
import { bind, type Value, withInputs } from '../../graph/dispatch/bind.js';
import { builderFor, readInput, Stack } from '../../graph/dispatch/inputs.js';
import { seedInput, shapeInput } from '../../graph/dispatch/integers.js';
import type { GraphNode } from '../../graph/node.js';
import type {
  Asked,
  DTypeArgument,
  DTypeOptions,
  Given,
  Integers,
  NameOption,
  Operand,
  Result,
} from '../../graph/operand-types.js';
import type { OpName } from '../../runtime/core/op-table.js';
import { accepts, type Op, opNamed } from '../../runtime/core/op-table.js';
import { type DTypeLike, numericDTypes, resolveType, typeNamed } from '../../runtime/dtypes.js';
import { refuse } from '../../runtime/errors.js';
import { invoke } from '../calling/invoke.js';
import { choice } from '../calling/operands.js';
import { checkSeed, eagerState, graphAttributes } from './seeds.js';

/** The option of a function that draws from the global seed's stream. */
export interface SeedOptions extends NameOption {
  /** The op's own seed, which is combined with the global one. */
  seed?: number | bigint | null;
}

/** The parameters of a distribution: `minval` and `maxval` of a uniform one, or `mean` and `stddev` of a normal one. */
export interface DistributionOptions<D extends DTypeLike = DTypeLike> extends DTypeOptions<D> {
  /** 0 by default. */
  minval?: Operand;
  /** 1 by default, which integers do not have. It is never drawn. */
  maxval?: Operand | null;
  /** 0 by default. */
  mean?: Operand;
  /** 1 by default. */
  stddev?: Operand;
}

/** The generator of a stateless function. Both names mean Philox, the only one that TensorFlow runs on a CPU. */
export type StatelessAlgorithm = 'auto_select' | 'philox' | 1 | 3;

/** Options of a {@link RandomOp}. */
export type RandomOptions<D extends DTypeLike = DTypeLike> = DistributionOptions<D> & SeedOptions;

/** Options of a {@link StatelessRandomOp}. */
export type StatelessOptions<D extends DTypeLike = DTypeLike> = DistributionOptions<D> & { alg?: StatelessAlgorithm };

/** Draws from the global seed's stream. `a` and `b` are the distribution's parameters, 0 and 1 by default. */
export type RandomOp = <
  S extends Integers,
  A extends Operand = number,
  B extends Operand = number,
  D extends DTypeLike = never,
>(
  shape: S,
  a?: A | RandomOptions<D>,
  b?: B | null | RandomOptions<D>,
  dtype?: DTypeArgument<D> | RandomOptions<D>,
  seed?: number | bigint | null | SeedOptions,
) => Result<S | Given<A> | Given<B>, Asked<D, 'float32'>>;

/** Draws numbers that depend on the arguments alone. The seed is a pair of integers, or one integer. */
export type StatelessRandomOp = <
  S extends Integers,
  K extends Integers,
  A extends Operand = number,
  B extends Operand = number,
  D extends DTypeLike = never,
>(
  shape: S,
  seed: K,
  a?: A | StatelessOptions<D>,
  b?: B | null | StatelessOptions<D>,
  dtype?: DTypeArgument<D> | StatelessOptions<D>,
) => Result<S | K | Given<A> | Given<B>, Asked<D, 'float32'>>;

/** The two parameters in the result's dtype, and the shape. */
function inputsFor(op: Op, shape: unknown, options: DistributionOptions): Arg[] {
  const { caller } = op;
  const { mean = 0, stddev, minval: a = mean, maxval: b = stddev } = options;
  const type = resolveType(caller, options.dtype ?? 'float32');
  if (!accepts(op, type)) {
    const drawn = numericDTypes.filter((name) => accepts(op, typeNamed(name)));
    refuse('INVALID_DTYPE', caller, `cannot draw ${type.name}; use one of ${drawn.join(', ')}`);
  }
  if (b === undefined && type.info.kind === 'int') {
    refuse('INVALID_ARGUMENT', caller, `${type.name} needs a maxval, which is never drawn itself`);
  }
  return [readInput(caller, a, type), readInput(caller, b ?? 1, type), shapeInput(caller, shape)];
}

/** Applies a stateful op, whose first input has a dtype, from the stream that the seeds choose. @internal */
export function drawSeeded(op: Op, values: readonly Arg[], seed: unknown): Value {
  const opSeed = checkSeed(op.caller, seed);
  const draw = (inputs: readonly Arg[]): Value => {
    const builder = builderFor(inputs);
    const { type } = inputs[0] as Value;
    if (!builder) return bind(op, inputs, { state: eagerState(op, type, opSeed) });
    const seeds = graphAttributes(builder, opSeed);
    const node = bind(op, inputs, seeds) as GraphNode;
    if (seeds.key !== undefined) builder.seeded.all.set(builder.seeded.unique(`${seeds.key} ${seeds.stream}`), node);
    return node;
  };
  return values.some((value) => value instanceof Stack) ? withInputs(op.caller, values, draw) : draw(values);
}

function stateful<Results>(caller: OpName, parameters: string, args: readonly unknown[]): Results {
  return invoke(caller, parameters, args, (shape: unknown, options: RandomOptions) =>
    drawSeeded(opNamed(caller), inputsFor(opNamed(caller), shape, options), options.seed),
  );
}

function stateless<Results>(caller: OpName, parameters: string, args: readonly unknown[]): Results {
  return invoke(caller, parameters, args, (shape: unknown, seed: unknown, options: StatelessOptions) => {
    if (options.alg !== undefined) choice('alg', options.alg, ['auto_select', 'philox', 1, 3]);
    return bind(caller, [...inputsFor(opNamed(caller), shape, options), seedInput(caller, seed)]);
  });
}

const NORMAL = 'shape; mean stddev dtype seed';
const STATELESS_NORMAL = 'shape seed; mean stddev dtype; alg';

/** `uniform(shape, minval, maxval, dtype, seed)`: numbers in [minval, maxval), with TensorFlow's bits. */
export const uniform: RandomOp = (...args) => stateful('random.uniform', 'shape; minval maxval dtype seed', args);
/** `normal(shape, mean, stddev, dtype, seed)`: normally distributed floats. */
export const normal: RandomOp = (...args) => stateful('random.normal', NORMAL, args);
/** `truncatedNormal(shape, mean, stddev, dtype, seed)`: as `normal`, but within two deviations of the mean. */
export const truncatedNormal: RandomOp = (...args) => stateful('random.truncatedNormal', NORMAL, args);
/** `statelessUniform(shape, seed, minval, maxval, dtype)`: as `uniform`, and the same on every call. */
export const statelessUniform: StatelessRandomOp = (...args) =>
  stateless('random.statelessUniform', 'shape seed; minval maxval dtype; alg', args);
/** `statelessNormal(shape, seed, mean, stddev, dtype)`: as `normal`, and the same on every call. */
export const statelessNormal: StatelessRandomOp = (...args) =>
  stateless('random.statelessNormal', STATELESS_NORMAL, args);
/** `statelessTruncatedNormal(shape, seed, mean, stddev, dtype)`: as `truncatedNormal`, and the same on every call. */
export const statelessTruncatedNormal: StatelessRandomOp = (...args) =>
  stateless('random.statelessTruncatedNormal', STATELESS_NORMAL, args);
