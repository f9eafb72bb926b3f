import type { Fail } from '../../formats/failure.js';
import { elementCount, type TensorDef, tensorOf } from '../../formats/tensor-def.js';
import type { Value } from '../../graph/dispatch/bind.js';
import { eagerly, withObserver } from '../../graph/dispatch/context.js';
import { EagerVariable } from '../../graph/eager-variable.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import type { DType } from '../../runtime/data-type.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import { isLoading } from './loading.js';

/** Runs `fn` on tensors, unseen by any graph or tape that is being built. */
export const aside = <T>(fn: () => T): T => eagerly(() => withObserver(undefined, () => tidy(fn)));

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
  /** What a file gave it, until that is read. */
  stored: TensorDef | undefined;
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
    const make = this.#pending;
    if (make && !this.isDisposed) {
      aside(() => this.store(inDType(make(), this.dtype) as Tensor));
      this.#pending = this.stored = undefined;
    }
    return super.current();
  }

  /** Takes the values that a file holds. The caller has checked their shape. */
  restore(stored: TensorDef, fail: Fail): void {
    this.stored = stored;
    this.#pending = () => tensorOf(stored, fail);
  }
}
