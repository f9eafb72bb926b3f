// The traced steps of a model: predicting, evaluating and training on one batch.

import type { Value } from '../../graph/dispatch/bind.js';
import type { Rounding } from '../../graph/session.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import { type TracedFunction, traceRounding } from '../../training/tracing/function.js';
import type { Layer } from '../base/layer.js';
import { flatten } from '../base/symbolic.js';
import { type Weight, withConstants } from '../base/weight.js';
import type { Compiled } from './compile.js';
import type { Batch, Ends } from './data.js';

/** What a step needs of its model. */
export interface Steppable extends Layer, Ends {}

/** A traced function of a model, which has some of its weights built in, so that batch norms fold into them. */
class TracedStep<Result> {
  readonly #traced: TracedFunction<[Batch, string], Result>;
  /** What each built-in weight was when it was traced. A session packs those once, as it does a loaded model's. */
  readonly #constants = new Map<Weight, Tensor>();
  #key = '';
  #rounding: Rounding = 'eager';

  /** @param onChange - Is told of each built-in weight that has changed, before it is traced again. */
  constructor(
    private readonly step: (batch: Batch) => Result,
    private readonly mayBuildIn: (weight: Weight) => boolean,
    private readonly onChange?: (weight: Weight) => void,
  ) {
    const traced = (batch: Batch, _key: string): Result =>
      withConstants(
        (weight) => this.#buildsIn(weight),
        () => step(batch),
      );
    this.#traced = traceRounding(traced, () => this.#rounding);
  }

  /** Notes all else that a trace depends on. */
  prepare(model: Layer): this {
    const layers = model.allLayers();
    const stateOf = (layer: Layer): string =>
      layer.revision + layer.ownWeights.map(({ trainable }) => Number(trainable)).join('') + Number(layer.trainable);
    const hasConstants = layers.some((layer) => layer.ownWeights.some(this.mayBuildIn));
    this.#key = layers.map(stateOf).join();
    this.#rounding = hasConstants ? 'reassociated' : 'eager';
    return this;
  }

  run(batch: Batch, isEager = false): Result {
    if (isEager) return tidy(() => this.step(batch));
    const changed = [...this.#constants].filter(([weight, value]) => weight.current() !== value);
    for (const [weight] of changed) this.onChange?.(weight);
    if (changed.length > 0) this.dispose();
    return this.#traced(batch, this.#key);
  }

  dispose(): void {
    this.#traced.dispose();
    this.#constants.clear();
  }

  #buildsIn(weight: Weight): boolean {
    const isConstant = this.mayBuildIn(weight);
    if (isConstant) this.#constants.set(weight, weight.current());
    return isConstant;
  }
}

export type Step<Result> = Pick<TracedStep<Result>, 'prepare' | 'run' | 'dispose'>;

export function predictingStep(model: Steppable): Step<unknown> {
  // A loop that trains and predicts in turns must not trace at every turn.
  const changing = new WeakSet<Weight>();
  return new TracedStep(
    ({ x }) => model.apply(x, { training: false }),
    (weight) => weight.isOwned && !changing.has(weight),
    (weight) => changing.add(weight),
  );
}

function lossOn(model: Steppable, compiled: Compiled, batch: Batch, training: boolean): Value {
  const predictions = flatten(model.apply(batch.x, { training })) as Value[];
  return compiled.score(model.outputNames(batch.x), batch, predictions, model.losses);
}

const isFrozen = (weight: Weight): boolean => weight.isFrozen;

export const testingStep = (model: Steppable, compiled: Compiled): Step<void> =>
  new TracedStep((batch) => void lossOn(model, compiled, batch, false), isFrozen);

export function trainingStep(model: Steppable, compiled: Compiled): Step<void> {
  return new TracedStep((batch) => {
    const weights = model.trainableWeights;
    if (weights.length === 0) return void lossOn(model, compiled, batch, true);
    compiled.optimizer.minimize(() => lossOn(model, compiled, batch, true), weights);
    for (const weight of weights as unknown as Weight[]) {
      if (weight.spec.constrain) weight.assign(weight.spec.constrain(weight.read()));
    }
  }, isFrozen);
}
