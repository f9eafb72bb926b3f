import { type DTypeLike, numericDTypes, resolveType, typeNamed } from '../dtypes.js';
import { refuse } from '../errors.js';
import { apply, builderFor, readInput, toNodes, withInputs, withStored } from '../ops/apply.js';
import { seedInput, shapeInput } from '../ops/integers.js';
import { quickInputs } from '../ops/quick-inputs.js';
import type { Integers, Operand, Result } from '../ops/types.js';
import { runRandomOp } from '../runtime/eager.js';
import { accepts, type Op, opNamed } from '../runtime/op-table.js';
import type { Stored } from '../runtime/stored.js';
import { publish } from '../scope.js';
import type { Tensor } from '../tensor.js';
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
    const draw = (stored: Stored[]): Tensor => publish(runRandomOp(op, stored, eagerState(op, stored[0].type, opSeed)));
    const quick = quickInputs(op, values);
    if (quick !== undefined) return draw(quick) as never;
    return withInputs(caller, values, (inputs) => {
      const builder = builderFor(inputs);
      if (builder) {
        const attributes = graphAttributes(builder, opSeed);
        return builder.add({ kind: 'randomOp', caller, op, attributes, inputs: toNodes(caller, builder, inputs) });
      }
      return withStored(caller, inputs, draw);
    }) as never;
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
