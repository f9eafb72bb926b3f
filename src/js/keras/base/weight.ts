import { elementCount } from '../../formats/tensor-def.js';
import type { Value } from '../../graph/dispatch/bind.js';
import { eagerly, withObserver } from '../../graph/dispatch/context.js';
import { activeTracer, EagerVariable } from '../../graph/eager-variable.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import type { DType } from '../../runtime/data-type.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import { isLoading } from './loading.js';
import { isInferringShapes } from './symbolic.js';

/** Runs `fn` on tensors, unseen by any graph or tape that is being built. */
export const aside = <T>(fn: () => T): T => eagerly(() => withObserver(undefined, () => tidy(fn)));

let isBuiltIn: ((weight: Weight) => boolean) | undefined;

/** Runs `fn`, in which a trace takes the weights that `chooses` picks as constants. */
export function withConstants<T>(chooses: (weight: Weight) => boolean, fn: () => T): T {
  const outer = isBuiltIn;
  isBuiltIn = chooses;
  try {
    return fn();
  } finally {
    isBuiltIn = outer;
  }
}

export interface WeightSpec {
  readonly name: string;
  readonly shape: readonly number[];
  readonly dtype: DType;
  readonly trainable: boolean;
  readonly initial: () => Value;
  /** A penalty that training adds to the loss. */
  readonly penalty?: (weights: Value) => Value;
  /** What training does to it after each step. */
  readonly constrain?: (weights: Value) => Value;
}

/** A layer's variable. It takes no memory until it is read, so a model that is only run never holds it twice. */
export class Weight extends EagerVariable {
  readonly spec: WeightSpec;
  /** Whether its layer is not trainable, so that not even a moving average changes. */
  isFrozen = false;
  /** Whether it is one of a layer's weights, and not state that every call changes. */
  isOwned = false;
  #pending: (() => Value) | undefined;

  constructor(spec: WeightSpec, isLazy = isLoading()) {
    const empty = aside(() => ops.zeros([0], { dtype: spec.dtype }));
    super(empty, { name: spec.name, validateShape: true, trainable: spec.trainable });
    (empty as Tensor).dispose();
    this.spec = spec;
    this.#pending = spec.initial;
    if (!isLazy) this.current();
  }

  override get shape(): readonly number[] {
    return this.spec.shape;
  }

  override get rank(): number {
    return this.shape.length;
  }

  override get size(): number {
    return elementCount(this.shape);
  }

  override current(): Tensor {
    if (this.#pending && !this.isDisposed) this.restore(this.#pending);
    return super.current();
  }

  override operand(): Value {
    const isConstant = !isInferringShapes() && activeTracer()?.assignments(this) === 0 && isBuiltIn?.(this);
    return isConstant ? ops.identity(this.current()) : super.operand();
  }

  /** Takes new values of its shape, without making any first ones. */
  restore(make: () => Value): void {
    aside(() => this.store(inDType(make(), this.dtype) as Tensor));
    this.#pending = undefined;
  }
}
