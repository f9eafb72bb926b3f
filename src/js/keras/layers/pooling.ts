import type { Value } from '../../graph/dispatch/bind.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import * as field from '../base/fields.js';
import type { CallOptions, LayerOptions } from '../base/layer-options.js';
import { axesBelow, channelAxis, requireRank, withChannelsLast } from '../base/shapes.js';
import { StandardLayer } from '../base/standard-layer.js';
import { pool, type WindowSize } from './windows.js';

const poolingFields = (rank: number) => ({
  poolSize: field.list(field.count(2), rank),
  /** The size of the window by default. */
  strides: field.optional(field.list(field.count(), rank)),
  /** `'same'` also takes the windows that hang over the edge. */
  padding: field.choice('valid', 'same'),
  /** `'channels_last'` by default. */
  dataFormat: field.dataFormat(),
});

/** Options of a pooling layer. */
export type PoolingOptions = LayerOptions<ReturnType<typeof poolingFields>>;

abstract class Pooling extends StandardLayer<ReturnType<typeof poolingFields>> {
  readonly #kind: 'max' | 'avg';

  /** @internal */
  constructor(kind: 'Max' | 'Average', rank: number, poolSize: unknown, options: unknown) {
    super(`${kind}Pooling${rank}D`, poolingFields(rank), options, { poolSize });
    this.#kind = kind === 'Max' ? 'max' : 'avg';
  }

  override call(x: Value): Value {
    const { poolSize, strides, padding, dataFormat } = this.config;
    requireRank(x.shape, poolSize.length + 2);
    return withChannelsLast(x, dataFormat, (input) =>
      pool(this.#kind, input, poolSize, { strides: strides ?? poolSize, padding }),
    );
  }
}

const GLOBAL = {
  /** `'channels_last'` by default. */
  dataFormat: field.dataFormat(),
  /** Leaves an axis of size 1 for each that is pooled. */
  keepdims: field.flag(),
};

abstract class GlobalPooling extends StandardLayer<typeof GLOBAL> {
  readonly #reduce: typeof ops.reduceMax;
  readonly #rank: number;

  /** @internal */
  constructor(kind: 'Max' | 'Average', rank: number, options: unknown) {
    super(`Global${kind}Pooling${rank}D`, GLOBAL, options);
    this.#reduce = kind === 'Max' ? ops.reduceMax : ops.reduceMean;
    this.#rank = rank;
  }

  override call(x: Value, _options?: CallOptions): Value {
    const { dataFormat, keepdims } = this.config;
    requireRank(x.shape, this.#rank + 2);
    const axes = axesBelow(this.#rank).map((axis) => axis + (dataFormat === 'channels_first' ? 2 : 1));
    return this.#reduce(x, axes, { keepDims: keepdims });
  }
}

/** The greatest value of each window of a sequence. `poolSize` is 2 by default. */
export class MaxPooling1D extends Pooling {
  constructor(poolSize?: WindowSize | PoolingOptions, options?: PoolingOptions) {
    super('Max', 1, poolSize, options);
  }
}

/** The greatest value of each window of an image. `poolSize` is 2 by default. */
export class MaxPooling2D extends Pooling {
  constructor(poolSize?: WindowSize | PoolingOptions, options?: PoolingOptions) {
    super('Max', 2, poolSize, options);
  }
}

/** The greatest value of each window of a volume. `poolSize` is 2 by default. */
export class MaxPooling3D extends Pooling {
  constructor(poolSize?: WindowSize | PoolingOptions, options?: PoolingOptions) {
    super('Max', 3, poolSize, options);
  }
}

/** The mean of each window of a sequence. `poolSize` is 2 by default. */
export class AveragePooling1D extends Pooling {
  constructor(poolSize?: WindowSize | PoolingOptions, options?: PoolingOptions) {
    super('Average', 1, poolSize, options);
  }
}

/** The mean of each window of an image. `poolSize` is 2 by default. */
export class AveragePooling2D extends Pooling {
  constructor(poolSize?: WindowSize | PoolingOptions, options?: PoolingOptions) {
    super('Average', 2, poolSize, options);
  }
}

/** The mean of each window of a volume. `poolSize` is 2 by default. */
export class AveragePooling3D extends Pooling {
  constructor(poolSize?: WindowSize | PoolingOptions, options?: PoolingOptions) {
    super('Average', 3, poolSize, options);
  }
}

/** The greatest value of each channel of a sequence. */
export class GlobalMaxPooling1D extends GlobalPooling {
  constructor(options?: LayerOptions<typeof GLOBAL>) {
    super('Max', 1, options);
  }
}

/** The greatest value of each channel of an image. */
export class GlobalMaxPooling2D extends GlobalPooling {
  constructor(options?: LayerOptions<typeof GLOBAL>) {
    super('Max', 2, options);
  }
}

/** The greatest value of each channel of a volume. */
export class GlobalMaxPooling3D extends GlobalPooling {
  constructor(options?: LayerOptions<typeof GLOBAL>) {
    super('Max', 3, options);
  }
}

/** The mean of each channel of a sequence, over the steps that its mask keeps. */
export class GlobalAveragePooling1D extends GlobalPooling {
  constructor(options?: LayerOptions<typeof GLOBAL>) {
    super('Average', 1, options);
  }

  override call(x: Value, { mask }: CallOptions = {}): Value {
    if (!mask) return super.call(x);
    const kept = ops.expandDims(inDType(mask as Value, 'bool'), channelAxis(this.config.dataFormat));
    return ops.divide(super.call(ops.where(kept, x, 0)), super.call(inDType(kept, x.dtype)));
  }
}

/** The mean of each channel of an image. */
export class GlobalAveragePooling2D extends GlobalPooling {
  constructor(options?: LayerOptions<typeof GLOBAL>) {
    super('Average', 2, options);
  }
}

/** The mean of each channel of a volume. */
export class GlobalAveragePooling3D extends GlobalPooling {
  constructor(options?: LayerOptions<typeof GLOBAL>) {
    super('Average', 3, options);
  }
}
