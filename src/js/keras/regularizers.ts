// Penalties that training adds to the loss.

import { isRecord } from '../formats/tensors.js';
import type { Value } from '../graph/dispatch/bind.js';
import * as ops from '../lib/ops.js';
import type { Tensor } from '../runtime/tensor.js';
import { Configured } from './base/config.js';
import type { Fields, OptionsOf } from './base/fields.js';
import * as field from './base/fields.js';

/** Gives a tensor from another: the penalty of a regularizer, or the new weights of a constraint. */
export type TensorFunction = (x: Tensor) => Tensor;

/** A penalty on a weight or an output. */
export abstract class Regularizer<F extends Fields = Fields> extends Configured<F> {
  /** The penalty, as a scalar. */
  abstract apply(x: Value): Value;
}

const FACTORS = { l1: field.number(0), l2: field.number(0) };

/** `l1` times the sum of the magnitudes, plus `l2` times that of the squares. */
export class L1L2 extends Regularizer<typeof FACTORS> {
  constructor(options?: OptionsOf<typeof FACTORS>) {
    super('L1L2', FACTORS, options);
  }

  apply(x: Value): Value {
    const { l1, l2 } = this.config;
    const squares = (): Value => ops.multiply(ops.reduceSum(ops.square(x)), l2);
    if (l1 === 0) return squares();
    const magnitudes = ops.multiply(ops.reduceSum(ops.abs(x)), l1);
    return l2 === 0 ? magnitudes : ops.add(magnitudes, squares());
  }
}

/** The sum of the magnitudes, times 0.01 by default. */
export class L1 extends L1L2 {
  constructor(l1: number | { l1?: number } = {}) {
    super(isRecord(l1) ? { l1: 0.01, ...l1 } : { l1: l1 as number });
  }
}

/** The sum of the squares, times 0.01 by default. */
export class L2 extends L1L2 {
  constructor(l2: number | { l2?: number } = {}) {
    super(isRecord(l2) ? { l2: 0.01, ...l2 } : { l2: l2 as number });
  }
}
