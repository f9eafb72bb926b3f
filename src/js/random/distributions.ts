import { apply, bind, type Value, withInputs } from '../dispatch/bind.js';
import { builderFor, readInput, Stack } from '../dispatch/inputs.js';
import { seedInput, shapeInput } from '../dispatch/integers.js';
import { type DTypeLike, numericDTypes, resolveType, typeNamed } from '../dtypes.js';
import { refuse } from '../errors.js';
import type { Integers, Operand, Result } from '../ops/types.js';
import { accepts, type Op, opNamed } from '../runtime/op-table.js';
import { checkSeed, eagerState, graphAttributes } from './seeds.js';

/** Draws from the global seed's stream. `a` and `b` are the distribution's parameters, 0 and 1 by default. */
export type RandomOp = <S extends Integers, A extends Operand = number, B extends Operand = number>(
  shape: S,
  a?: A,
  b?: B | null,
  dtype?: DTypeLike,
  seed?: number | bigint | null,
) => Result<S | A | B>;

/** Draws numbers that depend on the arguments alone. The seed is a pair of integers, or one integer. */
export type StatelessRandomOp = <
  S extends Integers,
  K extends Integers,
  A extends Operand = number,
  B extends Operand = number,
>(
  shape: S,
  seed: K,
  a?: A,
  b?: B | null,
  dtype?: DTypeLike,
) => Result<S | K | A | B>;

/** The two parameters in the result's dtype, and the shape. */
function inputsFor(op: Op, shape: unknown, a: unknown, b: unknown, dtype: DTypeLike | undefined): unknown[] {
  const { caller } = op;
  const type = dtype === undefined ? typeNamed('float32') : resolveType(caller, dtype);
  if (!accepts(op, type))
    refuse(
      'INVALID_DTYPE',
      caller,
      `cannot draw ${type.name}; use one of ${numericDTypes.filter((name) => accepts(op, typeNamed(name))).join(', ')}`,
    );
  if ((b === undefined || b === null) && type.info.kind === 'int') {
    refuse('INVALID_ARGUMENT', caller, `${type.name} needs a maxval, which is never drawn itself`);
  }
  return [readInput(caller, a === undefined ? 0 : a, type), readInput(caller, b ?? 1, type), shapeInput(caller, shape)];
}

function stateful(caller: string): RandomOp {
  const op = opNamed(caller);
  return (shape, a, b, dtype, seed) => {
    const opSeed = checkSeed(caller, seed);
    const values = inputsFor(op, shape, a, b, dtype);
    const draw = (inputs: readonly unknown[]): Value => {
      const builder = builderFor(inputs);
      const { type } = inputs[0] as Value;
      return bind(op, inputs, builder ? graphAttributes(builder, opSeed) : { state: eagerState(op, type, opSeed) });
    };
    return (values.some((value) => value instanceof Stack) ? withInputs(caller, values, draw) : draw(values)) as never;
  };
}

function stateless(caller: string): StatelessRandomOp {
  const op = opNamed(caller);
  return (shape, seed, a, b, dtype) => apply(op, [...inputsFor(op, shape, a, b, dtype), seedInput(caller, seed)]);
}

/** `uniform(shape, minval, maxval, dtype, seed)`: numbers in [minval, maxval), with TensorFlow's bits. */
export const uniform: RandomOp = stateful('random.uniform');
/** `normal(shape, mean, stddev, dtype, seed)`: normally distributed floats. */
export const normal: RandomOp = stateful('random.normal');
/** `truncatedNormal(shape, mean, stddev, dtype, seed)`: as `normal`, but within two deviations of the mean. */
export const truncatedNormal: RandomOp = stateful('random.truncatedNormal');
/** `statelessUniform(shape, seed, minval, maxval, dtype)`: as `uniform`, and the same on every call. */
export const statelessUniform: StatelessRandomOp = stateless('random.statelessUniform');
/** `statelessNormal(shape, seed, mean, stddev, dtype)`: as `normal`, and the same on every call. */
export const statelessNormal: StatelessRandomOp = stateless('random.statelessNormal');
