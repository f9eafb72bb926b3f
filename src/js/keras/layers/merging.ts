// Layers that make one tensor of a list.

import type { Value } from '../../graph/dispatch/bind.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { refuse } from '../../runtime/errors.js';
import * as field from '../base/fields.js';
import type { CallOptions, LayerOptions } from '../base/layer-options.js';
import { alignedMask, toUnitLength } from '../base/math.js';
import { axesBelow, axisIn, rankOf } from '../base/shapes.js';
import { StandardLayer } from '../base/standard-layer.js';
import { MaskKeeping } from './basic.js';

type Masks = readonly (Value | undefined)[];

/** An input of lower rank gains axes after its batch. */
function alike(inputs: readonly Value[]): Value[] {
  const rank = Math.max(...inputs.map(rankOf));
  const floats = inputs.find(({ type }) => type.info.kind === 'float');
  return inputs.map((input) => {
    let x = inDType(input, (floats ?? inputs[0]).dtype);
    while (rankOf(x) > 0 && rankOf(x) < rank) x = ops.expandDims(x, 1);
    return x;
  });
}

/** Combines its inputs element by element. */
abstract class Merge extends MaskKeeping {
  /** @internal */
  protected override readonly inputCounts: readonly [number, number?] = [1];

  override call(inputs: Value[], { mask }: CallOptions): Value {
    return this.merge(alike(inputs), this.isFromKeras2 ? [] : ((mask ?? []) as Masks));
  }

  override computeMask(_inputs: unknown, masks?: Masks): Value | undefined {
    const present = [masks].flat().filter((mask) => mask !== undefined);
    if (present.length === 0) return undefined;
    if (this.isFromKeras2) return present.reduce((a, b) => ops.logicalAnd(a, b));
    return present.length === masks?.length ? present.reduce((a, b) => ops.logicalOr(a, b)) : undefined;
  }

  /** @internal */
  protected abstract merge(inputs: Value[], masks: Masks): Value;
}

const sum = (inputs: Value[]): Value => inputs.reduce((a, b) => ops.add(a, b));

/** The sum of its inputs. */
export class Add extends Merge {
  constructor(options?: LayerOptions) {
    super('Add', {}, options);
  }

  /** @internal */
  protected merge(inputs: Value[]): Value {
    return sum(inputs);
  }
}

/** Its first input less its second. */
export class Subtract extends Merge {
  /** @internal */
  protected override readonly inputCounts: readonly [number, number?] = [2, 2];

  constructor(options?: LayerOptions) {
    super('Subtract', {}, options);
  }

  /** @internal */
  protected merge(inputs: Value[]): Value {
    return inputs.reduce((a, b) => ops.subtract(a, b));
  }
}

/** The mean of its inputs. */
export class Average extends Merge {
  constructor(options?: LayerOptions) {
    super('Average', {}, options);
  }

  /** @internal */
  protected merge(inputs: Value[]): Value {
    return ops.divide(sum(inputs), inputs.length);
  }
}

/** The product of its inputs, leaving out those that are masked. */
export class Multiply extends Merge {
  constructor(options?: LayerOptions) {
    super('Multiply', {}, options);
  }

  /** @internal */
  protected merge(inputs: Value[], masks: Masks): Value {
    const factors = inputs.map((x, i) => (masks[i] ? ops.where(alignedMask(masks[i], x), x, 1) : x));
    const [product, anyKept] = [factors.reduce((a, b) => ops.multiply(a, b)), this.computeMask(inputs, masks)];
    return anyKept ? ops.where(alignedMask(anyKept, product), product, 0) : product;
  }
}

/** An input that is masked gives way to the others. */
function extreme(pick: typeof ops.maximum, inputs: Value[], masks: Masks): Value {
  let kept = masks[0];
  return inputs.reduce((best, input, i) => {
    const mask = masks[i];
    const x = mask ? ops.where(alignedMask(mask, input), input, best) : input;
    const rival = kept ? ops.where(alignedMask(kept, best), best, x) : best;
    kept = kept && mask && ops.logicalOr(kept, mask);
    return pick(rival, x);
  });
}

/** The greatest of its inputs. */
export class Maximum extends Merge {
  constructor(options?: LayerOptions) {
    super('Maximum', {}, options);
  }

  /** @internal */
  protected merge(inputs: Value[], masks: Masks): Value {
    return extreme(ops.maximum, inputs, masks);
  }
}

/** The least of its inputs. */
export class Minimum extends Merge {
  constructor(options?: LayerOptions) {
    super('Minimum', {}, options);
  }

  /** @internal */
  protected merge(inputs: Value[], masks: Masks): Value {
    return extreme(ops.minimum, inputs, masks);
  }
}

const CONCATENATE = { axis: field.integer(-1) };

/** Joins its inputs along `axis`, which is the last by default. */
export class Concatenate extends MaskKeeping<typeof CONCATENATE> {
  /** @internal */
  protected override readonly inputCounts: readonly [number, number?] = [1];

  constructor(options?: LayerOptions<typeof CONCATENATE>) {
    super('Concatenate', CONCATENATE, options);
  }

  override call(inputs: Value[]): Value {
    return ops.concat(alike(inputs), this.config.axis);
  }

  override computeMask(inputs: Value[], masks?: Masks): Value | undefined {
    if (!masks?.some(Boolean)) return undefined;
    const whole = inputs.map((x, i) => ops.broadcastTo(masks[i] ? alignedMask(masks[i], x) : true, ops.shape(x)));
    return (this.isFromKeras2 ? ops.reduceAll : ops.reduceAny)(ops.concat(whole, this.config.axis), -1);
  }
}

const DOT = {
  axes: field.list(field.integer(), 2),
  /** Scales the vectors to the length 1 first, which gives their cosine. */
  normalize: field.flag(),
};

/** The dot products of two inputs, sample by sample. */
export class Dot extends StandardLayer<typeof DOT> {
  /** @internal */
  protected override readonly inputCounts: readonly [number, number?] = [2, 2];

  /** @param axes - The axis that is summed over, or one for each input. */
  constructor(axes: number | readonly number[], options?: LayerOptions<typeof DOT>) {
    super('Dot', DOT, options, { axes });
  }

  override call(given: Value[]): Value {
    const inputs = given.map((x) => this.cast(x));
    const axes = inputs.map((x, i) => axisIn(this.config.axes[i], rankOf(x)));
    if (axes.includes(0)) refuse('INVALID_ARGUMENT', 'keras', 'the batch cannot be summed over', { argument: 'axes' });
    const terms = ['cdefgh', 'ijklmn'].map((letters, i) =>
      axesBelow(rankOf(inputs[i]))
        .map((axis) => (axis === 0 ? 'a' : axis === axes[i] ? 'b' : letters[axis - 1]))
        .join(''),
    );
    const operands = this.config.normalize ? inputs.map((x, i) => toUnitLength(x, [axes[i]])) : inputs;
    const products = ops.einsum(operands, { equation: `${terms}->a${terms.join('').replace(/[ab]/g, '')}` });
    return rankOf(products) === 1 ? ops.expandDims(products, 1) : products;
  }
}
