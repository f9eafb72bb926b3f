// What travels with a value from one layer to the next.
import type { Value } from '../../graph/dispatch/bind.js';
import { currentObserver } from '../../graph/dispatch/context.js';
import { Tensor } from '../../runtime/tensor.js';

const masks = new WeakMap<Value, Value>();
const logits = new WeakMap<Value, { readonly activation: string; readonly value: Value }>();

const unlessDisposed = (value: Value | undefined): Value | undefined =>
  value instanceof Tensor && value.isDisposed ? undefined : value;

/** Which steps of a sequence count. */
export const maskOf = (value: unknown): Value | undefined => unlessDisposed(masks.get(value as Value));

export function setMask(value: Value, mask: Value): void {
  masks.set(value, mask);
}

/** Notes what went into a softmax or a sigmoid. A cross-entropy works from that, so no probability rounds to 0. */
export function withLogits(probabilities: Value, activation: 'softmax' | 'sigmoid', value: Value): Value {
  logits.set(probabilities, { activation, value });
  return probabilities;
}

export function logitsOf(probabilities: Value, activation: string): Value | undefined {
  const found = logits.get(probabilities);
  return found?.activation === activation ? unlessDisposed(found.value) : undefined;
}

/** What must outlive a `tidy` along with a value. Logits matter only to a gradient. */
export const companionsOf = (value: Value): unknown[] => [masks.get(value), currentObserver() && logits.get(value)];
