// The first values of weights.

import { statelessNormal, statelessTruncatedNormal, statelessUniform } from '../api/random/distributions.js';
import { elementCount } from '../formats/tensor-def.js';
import * as ops from '../lib/ops.js';
import { inDType, numbersAs } from '../lib/scalars.js';
import type { DType } from '../runtime/data-type.js';
import { formatShape, refuse } from '../runtime/errors.js';
import { tidy } from '../runtime/scope.js';
import type { Tensor } from '../runtime/tensor.js';
import { Configured } from './base/config.js';
import type { Fields, OptionsOf } from './base/fields.js';
import * as field from './base/fields.js';
import { drawSeed } from './base/seeds.js';
import { asInput } from './base/shapes.js';

/** Gives a tensor of a shape and a float dtype. */
export type InitializerFunction = (shape: readonly number[], dtype: DType) => Tensor;

/** Draws the first values of a weight. With a `seed` it gives the same ones each time. */
export abstract class Initializer<F extends Fields = Fields> extends Configured<F> {
  /** The values for a weight. */
  abstract apply(shape: readonly number[], dtype?: DType): Tensor;
}

type Draw = typeof statelessUniform;

function draw(from: Draw, shape: readonly number[], seed: number | null, a: number, b: number, dtype?: DType): Tensor {
  return from(asInput(shape) as number[], [seed ?? drawSeed(), 0], a, b, dtype ?? 'float32');
}

const filled = (value: number, shape: readonly number[], dtype: DType = 'float32'): Tensor =>
  ops.fill(numbersAs(value, dtype), asInput(shape)) as Tensor;

/** All zeros. */
export class Zeros extends Initializer {
  constructor(options?: Record<never, never>) {
    super('Zeros', {}, options);
  }

  apply(shape: readonly number[], dtype?: DType): Tensor {
    return filled(0, shape, dtype);
  }
}

/** All ones. */
export class Ones extends Initializer {
  constructor(options?: Record<never, never>) {
    super('Ones', {}, options);
  }

  apply(shape: readonly number[], dtype?: DType): Tensor {
    return filled(1, shape, dtype);
  }
}

const CONSTANT = { value: field.numbers(0) };

/** One `value`, or an array that broadcasts to the weight. */
export class Constant extends Initializer<typeof CONSTANT> {
  constructor(value?: number | OptionsOf<typeof CONSTANT>) {
    super('Constant', CONSTANT, undefined, { value });
  }

  apply(shape: readonly number[], dtype: DType = 'float32'): Tensor {
    return ops.broadcastTo(numbersAs(this.config.value as number, dtype), asInput(shape)) as Tensor;
  }
}

const SEEDED = { seed: field.seed() };
const UNIFORM = { minval: field.number(-0.05), maxval: field.number(0.05), ...SEEDED };
const NORMAL = { mean: field.number(0), stddev: field.number(0.05), ...SEEDED };

/** Uniform from `minval` to `maxval`, which are -0.05 and 0.05 by default. */
export class RandomUniform extends Initializer<typeof UNIFORM> {
  constructor(options?: OptionsOf<typeof UNIFORM>) {
    super('RandomUniform', UNIFORM, options);
  }

  apply(shape: readonly number[], dtype?: DType): Tensor {
    return draw(statelessUniform, shape, this.config.seed, this.config.minval, this.config.maxval, dtype);
  }
}

/** Normal, with a `mean` of 0 and a `stddev` of 0.05 by default. */
export class RandomNormal extends Initializer<typeof NORMAL> {
  constructor(options?: OptionsOf<typeof NORMAL>) {
    super('RandomNormal', NORMAL, options);
  }

  apply(shape: readonly number[], dtype?: DType): Tensor {
    return draw(statelessNormal, shape, this.config.seed, this.config.mean, this.config.stddev, dtype);
  }
}

/** As `RandomNormal`, within two deviations of the mean. */
export class TruncatedNormal extends Initializer<typeof NORMAL> {
  constructor(options?: OptionsOf<typeof NORMAL>) {
    super('TruncatedNormal', NORMAL, options);
  }

  apply(shape: readonly number[], dtype?: DType): Tensor {
    return draw(statelessTruncatedNormal, shape, this.config.seed, this.config.mean, this.config.stddev, dtype);
  }
}

const SCALING = {
  scale: field.number(1),
  mode: field.choice('fan_in', 'fan_out', 'fan_avg'),
  distribution: field.choice('truncated_normal', 'untruncated_normal', 'uniform', 'normal'),
  ...SEEDED,
};

/** The deviation of a standard normal distribution that is cut off at two deviations. */
const TRUNCATED_DEVIATION = 0.8796256610342398;

/** A variance of `scale` over the number of a unit's inputs, of its outputs, or their mean. */
export class VarianceScaling extends Initializer<typeof SCALING> {
  constructor(options?: OptionsOf<typeof SCALING>) {
    super('VarianceScaling', SCALING, options);
  }

  apply(shape: readonly number[], dtype?: DType): Tensor {
    const { scale, mode, distribution, seed } = this.config;
    const window = elementCount(shape.slice(0, -2));
    const [inputs, outputs] = [shape.at(-2) ?? shape[0] ?? 1, shape.at(-1) ?? 1].map((size) => size * window);
    const variance = scale / Math.max(1, { fan_in: inputs, fan_out: outputs, fan_avg: (inputs + outputs) / 2 }[mode]);
    const [limit, deviation] = [Math.sqrt(3 * variance), Math.sqrt(variance)];
    if (distribution === 'uniform') return draw(statelessUniform, shape, seed, -limit, limit, dtype);
    if (distribution === 'untruncated_normal') return draw(statelessNormal, shape, seed, 0, deviation, dtype);
    return draw(statelessTruncatedNormal, shape, seed, 0, deviation / TRUNCATED_DEVIATION, dtype);
  }
}

type Seeded = OptionsOf<typeof SEEDED>;

/** Uniform, scaled by the mean of the inputs and outputs. Most kernels start so. */
export class GlorotUniform extends VarianceScaling {
  constructor(options?: Seeded) {
    super({ ...options, mode: 'fan_avg', distribution: 'uniform' });
  }
}

/** Normal, scaled by the mean of the inputs and outputs. */
export class GlorotNormal extends VarianceScaling {
  constructor(options?: Seeded) {
    super({ ...options, mode: 'fan_avg' });
  }
}

/** Uniform, scaled for ReLU. */
export class HeUniform extends VarianceScaling {
  constructor(options?: Seeded) {
    super({ ...options, scale: 2, distribution: 'uniform' });
  }
}

/** Normal, scaled for ReLU. */
export class HeNormal extends VarianceScaling {
  constructor(options?: Seeded) {
    super({ ...options, scale: 2 });
  }
}

/** Uniform, scaled by the inputs. */
export class LecunUniform extends VarianceScaling {
  constructor(options?: Seeded) {
    super({ ...options, distribution: 'uniform' });
  }
}

/** Normal, scaled by the inputs. */
export class LecunNormal extends VarianceScaling {}

/** Makes the rows of a matrix orthonormal in place, by the modified process of Gram and Schmidt. */
function orthonormalize(values: Float64Array, length: number): void {
  for (let row = 0; row < values.length; row += length) {
    for (let other = 0; other <= row; other += length) {
      let dot = 0;
      for (let i = 0; i < length; i++) dot += values[row + i] * values[other + i];
      const share = other < row ? dot : 1 - 1 / Math.sqrt(dot);
      for (let i = 0; i < length; i++) values[row + i] -= share * values[other + i];
    }
  }
}

const GAIN = { gain: field.number(1) };
const ORTHOGONAL = { ...GAIN, ...SEEDED };

/** A random orthogonal matrix, times `gain`. Recurrent kernels start so. */
export class Orthogonal extends Initializer<typeof ORTHOGONAL> {
  constructor(options?: OptionsOf<typeof ORTHOGONAL>) {
    super('Orthogonal', ORTHOGONAL, options);
  }

  apply(shape: readonly number[], dtype: DType = 'float32'): Tensor {
    if (shape.length < 2) refuse('INVALID_SHAPE', 'Orthogonal', `it needs two axes or more, not ${formatShape(shape)}`);
    const [rows, columns] = [elementCount(shape.slice(0, -1)), shape.at(-1) as number];
    const wide = [Math.min(rows, columns), Math.max(rows, columns)];
    return tidy(() => {
      const values = draw(statelessNormal, wide, this.config.seed, 0, 1, 'float64').data() as Float64Array;
      orthonormalize(values, wide[1]);
      const matrix = ops.multiply(ops.reshape(values, wide), this.config.gain);
      return inDType(ops.reshape(rows > columns ? ops.transpose(matrix) : matrix, shape), dtype) as Tensor;
    });
  }
}

/** The identity matrix, times `gain`. */
export class Identity extends Initializer<typeof GAIN> {
  constructor(options?: OptionsOf<typeof GAIN>) {
    super('Identity', GAIN, options);
  }

  apply(shape: readonly number[], dtype?: DType): Tensor {
    return tidy(() => ops.bandPart(filled(this.config.gain, shape, dtype), 0, 0)) as Tensor;
  }
}
