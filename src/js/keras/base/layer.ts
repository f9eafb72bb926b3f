import { elementCount } from '../../formats/tensor-def.js';
import { isRecord } from '../../formats/tensors.js';
import type { Arg, Value } from '../../graph/dispatch/bind.js';
import { defaultGraph, eagerly, withObserver } from '../../graph/dispatch/context.js';
import { couldMatch } from '../../graph/dispatch/known.js';
import { EagerVariable } from '../../graph/eager-variable.js';
import { GraphNode } from '../../graph/node.js';
import type { TensorLike } from '../../graph/operand-types.js';
import type { Variable } from '../../graph/variable.js';
import * as ops from '../../lib/ops.js';
import { inDType, widened } from '../../lib/scalars.js';
import { checkFlag, checkOptions } from '../../runtime/arguments.js';
import type { DType } from '../../runtime/data-type.js';
import { describe, formatShape, refuse, rethrow } from '../../runtime/errors.js';
import { Owned } from '../../runtime/owned.js';
import { tidy } from '../../runtime/scope.js';
import { Tensor } from '../../runtime/tensor.js';
import { Typed } from '../../runtime/values/literal.js';
import { mapLeaves } from '../../training/nesting.js';
import type { Regularizer } from '../regularizers.js';
import { companionsOf, maskOf, setMask } from './annotations.js';
import { readConfig, snakeCase } from './config.js';
import type { ConfigOf, OptionsOf } from './fields.js';
import { type Applied, type CallOptions, freshName, LAYER, type LayerOptions, WEIGHT } from './layer-options.js';
import { countLayerUse } from './loading.js';
import type { SeedStream } from './seeds.js';
import { rankOf, type Shape, sizeOf } from './shapes.js';
import { callSymbolically, flatten, isInferringShapes, type KerasTensor, symbolsIn } from './symbolic.js';
import { Weight } from './weight.js';

/** What the layers inside one outermost call share. */
let context: { training: boolean; readonly losses: Value[] } | undefined;

/** A mask as a tensor, or a list of them with gaps; or undefined if there is none at all. */
function givenMask(mask: unknown): unknown {
  const leaves = flatten(mask).filter((leaf) => leaf !== null && leaf !== undefined);
  if (leaves.length === 0) return undefined;
  return leaves.every((leaf) => leaf instanceof Typed)
    ? mapLeaves('mask', mask, (leaf) => leaf ?? undefined)
    : ops.identity(mask as Arg);
}

const shapesOf = (inputs: unknown): unknown =>
  mapLeaves('keras', inputs, (x) => (x instanceof Typed ? (x as Value).shape : x));

/**
 * A step of a model, with its weights. Extend it with `build`, which makes the weights for an input's shape, and
 * `call`, which computes with ops. Layers in its properties, alone or in arrays, count as its own.
 *
 * @example
 * ```js
 * class Scale extends tf.keras.layers.Layer {
 *   build(shape) { this.gain = this.addWeight({ shape: [shape.at(-1)], initializer: 'ones' }); }
 *   call(x) { return tf.multiply(x, this.gain); }
 * }
 * ```
 */
export class Layer extends Owned {
  /** Unique in its model. */
  readonly name: string;
  /** The name under which it is saved, and given in `customObjects`. */
  className: string;
  /** Whether its weights have been made. */
  built = false;
  /** Whether the input's mask goes on to the output, as {@link Layer.computeMask} has it. */
  supportsMasking = false;
  /** The shape that it was built for. @internal */
  builtFor: unknown;
  /** Whether masks act as they did in Keras 2, which wrote it. @internal */
  isFromKeras2 = false;
  /** Counts the changes to what it computes, after which a trace of it is stale. @internal */
  revision = 0;
  /** Where it draws from, if it is random. @internal */
  seeds: SeedStream | undefined;
  /** Whether float inputs are cast to {@link Layer.computeDType}. @internal */
  protected castsInputs = true;
  readonly #options: ConfigOf<typeof LAYER>;
  readonly #own: Weight[] = [];
  #trainable: boolean;
  #callLosses: readonly Value[] = [];
  #firstCall: { inputs: unknown; outputs: unknown } | undefined;

  /** Options that it does not know are left to the class that extends it. */
  constructor(options: LayerOptions = {}, className?: string) {
    super();
    countLayerUse();
    this.className = className ?? new.target.name;
    const common = Object.entries(options).filter(([name]) => name in LAYER);
    this.#options = readConfig(this.className, LAYER, Object.fromEntries(common));
    this.name = this.#options.name ?? freshName(this.className);
    this.#trainable = this.#options.trainable;
  }

  /** The dtype of its weights. */
  get dtype(): DType {
    return this.#options.dtype.startsWith('mixed_') ? 'float32' : this.computeDType;
  }

  /** The dtype that it computes in. */
  get computeDType(): DType {
    return this.#options.dtype.replace('mixed_', '') as DType;
  }

  /** Setting it freezes or thaws the layers inside too. A frozen batch norm also keeps to its moving statistics. */
  get trainable(): boolean {
    return this.#trainable;
  }

  set trainable(trainable: boolean) {
    checkFlag(this.name, 'trainable', trainable);
    for (const layer of this.allLayers()) {
      layer.#trainable = trainable;
      for (const weight of layer.#own) layer.#freezeOrThaw(weight);
    }
  }

  /** Its variables, and then those of the layers inside it. */
  get weights(): Variable[] {
    return this.allLayers().flatMap((layer) => layer.#own) as unknown as Variable[];
  }

  /** Those of its weights that training changes. */
  get trainableWeights(): Variable[] {
    return this.weights.filter((weight) => weight.trainable);
  }

  /** The rest of its weights. */
  get nonTrainableWeights(): Variable[] {
    return this.weights.filter((weight) => !weight.trainable);
  }

  /** The penalties on its trainable weights, after those that its last call added. */
  get losses(): Tensor[] {
    const penalties = (this.trainableWeights as unknown as Weight[]).flatMap((weight) =>
      weight.spec.penalty ? [weight.spec.penalty(widened(weight.read()))] : [],
    );
    return [...this.#callLosses, ...penalties] as Tensor[];
  }

  /** The symbolic input of its first call. */
  get input(): KerasTensor {
    return this.#symbolic().inputs as KerasTensor;
  }

  /** The symbolic output of its first call, at which another model may end. */
  get output(): KerasTensor {
    return this.#symbolic().outputs as KerasTensor;
  }

  /** Makes the weights, before the first call. A list of inputs has a list of shapes. */
  build(_inputShape: Shape | Shape[], _options?: CallOptions): void {}

  /** Computes the output from the input. Do not call it yourself: use {@link Layer.apply}. */
  call(_inputs: unknown, _options: CallOptions): unknown {
    return refuse('INVALID_ARGUMENT', 'Layer', `${this.className} needs a method call(inputs)`);
  }

  /** The output's mask, or a list with one for each output. It is asked only if `supportsMasking` is set. */
  computeMask(_inputs: unknown, mask: unknown): unknown {
    return mask;
  }

  /**
   * Python's `layer(x)`. On tensors it computes the output; on symbolic tensors it draws a step of a functional model.
   *
   * @param inputs - One input, or several in an array.
   */
  apply<X, Output = Applied<X>>(inputs: X, options?: CallOptions): Output {
    if (options !== undefined && !isRecord(options)) checkOptions(this.name, options, ['training', 'mask']);
    const [given, named] = this.arrange(inputs, options ?? {});
    if (symbolsIn([given, named]).length > 0) {
      const outputs = callSymbolically(this, given, named, (...standIns) => this.#startCall(...standIns));
      this.#firstCall ??= { inputs: given, outputs };
      return outputs as Output;
    }
    return tidy(() => {
      const tensors = this.asTensors(given);
      const outputs = context ? this.invoke(tensors, named) : this.#startCall(tensors, named);
      return { outputs, kept: [this.#callLosses, flatten(outputs).map((output) => companionsOf(output as Value))] };
    }).outputs as Output;
  }

  /** Makes a weight, usually in `build`. */
  addWeight(options?: OptionsOf<typeof WEIGHT>): Variable {
    const config = readConfig('addWeight', WEIGHT, options);
    const { name, initializer, regularizer, constraint, trainable } = config;
    const [shape, dtype] = [Object.freeze(config.shape ?? []), config.dtype ?? this.dtype];
    const weight = new Weight({
      name: `${this.name}/${name}`,
      shape,
      dtype,
      trainable,
      initial: () => initializer.apply(shape, dtype === 'float64' ? dtype : 'float32'),
      penalty: regularizer?.apply.bind(regularizer),
      constrain: constraint?.apply.bind(constraint),
    });
    weight.isOwned = true;
    this.#own.push(weight);
    this.#freezeOrThaw(weight);
    return weight as unknown as Variable;
  }

  /** Inside `call`: adds a term to the loss that training lowers. */
  addLoss(loss: Tensor): void {
    if (!context) refuse('INVALID_ARGUMENT', 'addLoss', "call it inside a layer's call");
    context.losses.push(ops.identity(loss));
  }

  /** A tensor for each of its weights, which later training does not change. */
  getWeights(): Tensor[] {
    return this.weights.map((weight) => weight.read());
  }

  /** Sets all its weights, or none if one does not fit. */
  setWeights(values: readonly TensorLike[]): void {
    const { weights } = this;
    if (!Array.isArray(values) || values.length !== weights.length) {
      refuse(
        'INVALID_ARGUMENT',
        'setWeights',
        `'${this.name}' needs a list of ${weights.length} tensors, not ${describe(values)}`,
      );
    }
    tidy(() => {
      const tensors = weights.map(({ name, dtype, shape }, i) => {
        const tensor = inDType(ops.identity(values[i]), dtype);
        if (couldMatch(tensor.shape, shape)) return tensor;
        return refuse(
          'INVALID_SHAPE',
          'setWeights',
          `'${name}' is ${formatShape(shape)}, not ${formatShape(tensor.shape)}`,
        );
      });
      for (const [i, weight] of weights.entries()) weight.assign(tensors[i]);
    });
  }

  /** How many numbers its weights hold. */
  countParams(): number {
    return this.weights.reduce((sum, { shape }) => sum + elementCount(shape as number[]), 0);
  }

  /** Sets the states of the stateful recurrent layers in it to zeros. */
  resetState(): void {
    for (const layer of this.sublayers()) layer[1].resetState();
  }

  /** The options that would make it again. A class with options of its own adds them, so that it can be saved. */
  getConfig(): Record<string, unknown> {
    return { ...this.#options, name: this.name, trainable: this.#trainable };
  }

  /** Frees its weights and those of the layers inside it, also where another model shares them. */
  dispose(): void {
    for (const layer of this.allLayers()) for (const variable of layer.ownVariables()) variable.dispose();
  }

  /** The same as {@link Layer.dispose}, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  get ownWeights(): readonly Weight[] {
    return this.#own;
  }

  /** Its weights, and the state that is not saved with them. @internal */
  ownVariables(): Weight[] {
    return this.seeds?.isStarted ? [...this.#own, this.seeds.state] : [...this.#own];
  }

  /** The layers directly inside it, each with the attribute that holds it in Python, and whether that is a list. @internal */
  sublayers(): Sublayer[] {
    return sublayersAmong(this);
  }

  /** Itself, and every layer inside it, once. @internal */
  allLayers(found = new Set<Layer>()): Layer[] {
    const isOutermost = found.size === 0;
    found.add(this);
    for (const [, layer] of this.sublayers()) if (!found.has(layer)) layer.allLayers(found);
    return isOutermost ? [...found] : [];
  }

  /** @internal */
  ensureBuilt(inputShape: unknown, options: CallOptions = {}): void {
    if (this.built) return;
    const made = this.#own.length;
    try {
      eagerly(() => withObserver(undefined, () => this.build(inputShape as Shape, shapesOf(options) as CallOptions)));
    } catch (error) {
      for (const weight of this.#own.splice(made)) weight.dispose();
      throw error;
    }
    if (!this.#trainable && !this.isContainer) this.trainable = false;
    [this.built, this.builtFor] = [true, inputShape];
  }

  /** Whether it is a model, whose layers each have settings of their own. @internal */
  get isContainer(): boolean {
    return false;
  }

  /** Whether it is a function of keras.ops, which Python does not count among a model's layers. @internal */
  get isOperation(): boolean {
    return false;
  }

  /** Refuses inputs that are nested in a way that it does not take. @internal */
  protected checkInputs(_inputs: unknown): void {}

  /** Brings the forms in which it may be called to one. @internal */
  protected arrange(inputs: unknown, options: CallOptions): [unknown, CallOptions] {
    return [inputs, options];
  }

  /** Plain arrays of numbers or strings become one tensor; an array that holds tensors stays a list. @internal */
  protected asTensors(inputs: unknown): unknown {
    if (isRecord(inputs)) return Object.fromEntries(Object.entries(inputs).map(([key, x]) => [key, this.asTensors(x)]));
    if (Array.isArray(inputs) && inputs.some((x) => x instanceof Typed)) return inputs.map((x) => this.asTensors(x));
    const isReady = inputs instanceof GraphNode || (inputs instanceof Tensor && defaultGraph() === undefined);
    return isReady ? inputs : ops.identity(inputs as Arg);
  }

  /** Runs a call on tensors or nodes. @internal */
  invoke(given: unknown, options: CallOptions): unknown {
    const own = context as NonNullable<typeof context>;
    countLayerUse();
    const outerTraining = own.training;
    own.training = checkFlag(this.name, 'training', options.training ?? outerTraining);
    try {
      this.checkInputs(given);
      const mask = givenMask(options.mask) ?? givenMask(mapLeaves('keras', given, maskOf));
      const inputs = this.castsInputs ? mapLeaves('keras', given, (x) => this.#autocast(x)) : given;
      this.ensureBuilt(shapesOf(inputs), options);
      const outputs = this.call(inputs, { ...options, training: own.training, mask });
      return this.#finish(given, outputs, this.supportsMasking ? this.computeMask(inputs, mask) : undefined);
    } catch (error) {
      return rethrow(error, this.isContainer ? {} : { node: this.name, op: this.className });
    } finally {
      own.training = outerTraining;
    }
  }

  /** Adds the mean over the batch of a penalty on an output. @internal */
  protected addActivityPenalty(regularizer: Regularizer, output: Value): void {
    const penalty = regularizer.apply(widened(output));
    const batch = inDType(ops.identity(rankOf(output) > 0 ? sizeOf(output, 0) : 1), penalty.dtype);
    this.addLoss(ops.divideNoNan(penalty, batch) as Tensor);
  }

  #startCall(inputs: unknown, options: CallOptions): unknown {
    const outer = context;
    context = { training: false, losses: [] };
    try {
      const outputs = this.invoke(inputs, options);
      this.#callLosses = isInferringShapes() ? [] : context.losses;
      return outputs;
    } finally {
      context = outer;
    }
  }

  #autocast(x: unknown): unknown {
    return x instanceof Typed && x.type.info.kind === 'float' ? inDType(x as Value, this.computeDType) : x;
  }

  /** Gives the outputs their masks and penalties. */
  #finish(inputs: unknown, results: unknown, masks: unknown): unknown {
    const taken = new Set(flatten(inputs));
    // A result must be a value of its own, to have a mask of its own and to be disposed of.
    const outputs = mapLeaves('keras', results, (result) => {
      const isShared = taken.has(result) || result instanceof EagerVariable;
      taken.add(result);
      return isShared ? ops.identity(result as Value) : result;
    });
    const [flat, flatMasks] = [flatten(outputs), flatten(masks)] as Value[][];
    const { activityRegularizer } = this.#options;
    flat.forEach((output, i) => {
      if (flatMasks[i] && !maskOf(output)) setMask(output, flatMasks[i]);
      if (activityRegularizer) this.addActivityPenalty(activityRegularizer, output);
    });
    return outputs;
  }

  #freezeOrThaw(weight: Weight): void {
    weight.isFrozen = !this.#trainable;
    weight.trainable = this.#trainable && weight.spec.trainable;
  }

  #symbolic(): { inputs: unknown; outputs: unknown } {
    return this.#firstCall ?? refuse('INVALID_ARGUMENT', this.name, 'it has not been applied to a symbolic input');
  }
}

/** @internal */
export type Sublayer = readonly [attribute: string, layer: Layer, isListed?: boolean];

/** The layers in an object's properties. @internal */
export function sublayersAmong(holder: object): Sublayer[] {
  return Object.entries(holder).flatMap(([name, value]): Sublayer[] => {
    if (value instanceof Layer) return [[snakeCase(name), value]];
    const isLayers = Array.isArray(value) && value[0] instanceof Layer;
    return isLayers ? value.map((layer) => [snakeCase(name), layer, true]) : [];
  });
}
