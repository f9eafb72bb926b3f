import { isRecord } from '../../formats/tensors.js';
import type { Value } from '../../graph/dispatch/bind.js';
import { couldMatch } from '../../graph/dispatch/known.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { describe, formatShape, refuse } from '../../runtime/errors.js';
import { Typed } from '../../runtime/values/literal.js';
import { maskOf, setMask } from './annotations.js';
import { InputLayer, type InputOptions } from './input.js';
import { Layer, type Sublayer } from './layer.js';
import type { CallOptions } from './layer-options.js';
import { orderOf } from './layer-order.js';
import { rankOf } from './shapes.js';
import { type Call, flatten, KerasTensor, mapSymbols, symbolsIn } from './symbolic.js';

/** Symbolic tensors: one, a list, or an object of them. */
export type KerasTensors = KerasTensor | readonly KerasTensor[] | Readonly<Record<string, KerasTensor>>;

/** Is told of each call that a model makes, and runs it. @internal */
export type CallWatcher = (layer: Layer, run: () => unknown) => unknown;

/** The input as the model declares it: a last axis of size 1 may be added or dropped, as in Keras. */
function conform(x: Value, { shape, dtype, source }: KerasTensor): Value {
  const extra = rankOf(x) - shape.length;
  let fitted = x;
  if (extra === 1 && x.shape?.at(-1) === 1) fitted = ops.squeeze(x, { axes: [-1] });
  if (extra === -1 && shape.at(-1) === 1) fitted = ops.expandDims(x, -1);
  if (!couldMatch(fitted.shape, [null, ...shape.slice(1)].slice(0, shape.length))) {
    const problem = `the input '${source.layer.name}' must have shape ${formatShape(shape)}, not ${formatShape(x.shape)}`;
    refuse('INVALID_SHAPE', 'model', extra === -1 ? `${problem}; its first axis is the batch` : problem);
  }
  fitted = inDType(fitted, dtype);
  const mask = maskOf(x);
  if (mask) setMask(fitted, mask);
  return fitted;
}

/** Layers that are joined into a graph. It is all of a model that running needs. */
export class Network extends Layer {
  /** @internal */
  protected override castsInputs = false;
  /** @internal */
  watcher: CallWatcher | undefined;
  #ends: { inputs: KerasTensors; outputs: KerasTensors } | undefined;
  #calls: readonly Call[] = [];
  #layers: readonly Layer[] = [];
  /** For a sequential model with no input of its own: what it was first called on. */
  #firstInput: InputOptions | undefined;

  /** Its layers, from the inputs to the outputs. */
  get layers(): Layer[] {
    return this.sublayers()
      .map(([, layer]) => layer)
      .filter((layer) => !layer.isOperation && !(layer instanceof InputLayer && this.isSequential));
  }

  /** Its symbolic inputs, in a flat list. */
  get inputs(): KerasTensor[] {
    return symbolsIn(this.ends.inputs);
  }

  /** Its symbolic outputs, in a flat list. */
  get outputs(): KerasTensor[] {
    return symbolsIn(this.ends.outputs);
  }

  override get input(): KerasTensor {
    return this.ends.inputs as KerasTensor;
  }

  override get output(): KerasTensor {
    return this.ends.outputs as KerasTensor;
  }

  /** The layer with a name, or at a position in `layers`, which may count from the end. */
  getLayer(nameOrIndex: string | number): Layer {
    const { layers } = this;
    const found =
      typeof nameOrIndex === 'number' ? layers.at(nameOrIndex) : layers.find(({ name }) => name === nameOrIndex);
    const names = describe(layers.map(({ name }) => name));
    return (
      found ??
      refuse('INVALID_ARGUMENT', 'getLayer', `there is no layer ${describe(nameOrIndex)}; the model has ${names}`)
    );
  }

  override call(given: unknown, _options?: CallOptions): unknown {
    if (this.#ends === undefined) return this.isSequential ? this.#callInOrder(given) : super.call(given, {});
    const { inputs } = this;
    const values = new Map(this.inInputOrder(given).map((x, i) => [inputs[i], conform(x as Value, inputs[i])]));
    const known = (nested: unknown): unknown => mapSymbols(nested, (symbol) => values.get(symbol));
    for (const call of this.#calls) {
      if (call.inputs === undefined) continue;
      const results = flatten(this.#run(call.layer as Layer, known(call.inputs), known(call.options) as CallOptions));
      for (const [i, symbol] of call.outputs.entries()) values.set(symbol, results[i] as Value);
    }
    return known(this.#ends.outputs);
  }

  /** @internal */
  override get isContainer(): boolean {
    return true;
  }

  /** @internal */
  get isSequential(): boolean {
    return this.className === 'Sequential';
  }

  /** Whether it has a graph, and not a `call` of its own. @internal */
  get isConnected(): boolean {
    return this.#ends !== undefined;
  }

  /** @internal */
  get ends(): { inputs: KerasTensors; outputs: KerasTensors } {
    if (!this.#ends && this.#firstInput) this.stack([new InputLayer(this.#firstInput), ...this.#layers]);
    if (!this.#ends && !this.isSequential) return { inputs: super.input, outputs: super.output };
    return (
      this.#ends ?? refuse('INVALID_ARGUMENT', this.name, 'the model has no symbolic input; start it with keras.Input')
    );
  }

  /** @internal */
  get calls(): readonly Call[] {
    return this.#calls;
  }

  /** @internal */
  override sublayers(): Sublayer[] {
    return this.isConnected || this.isSequential
      ? this.#layers.map((layer) => ['layers', layer, true])
      : super.sublayers();
  }

  /** Takes the graph between two ends. `order` is that of the layers, where a file has settled it. @internal */
  connect(inputs: KerasTensors, outputs: KerasTensors, order?: readonly Layer[]): void {
    for (const [role, ends] of Object.entries({ inputs, outputs })) {
      const leaves = flatten(ends);
      if (leaves.length > 0 && leaves.every((leaf) => leaf instanceof KerasTensor)) continue;
      refuse('INVALID_ARGUMENT', 'Model', `${role} must come from keras.Input and layers, not be ${describe(ends)}`);
    }
    const [calls, layers] = orderOf(symbolsIn(inputs), symbolsIn(outputs));
    const names = new Set<string>();
    for (const { name } of layers) {
      if (names.has(name)) refuse('INVALID_ARGUMENT', 'Model', `two layers are named ${describe(name)}; rename one`);
      names.add(name);
    }
    const unwrap = (ends: KerasTensors): KerasTensors => (Array.isArray(ends) && ends.length === 1 ? ends[0] : ends);
    this.#ends = { inputs: unwrap(inputs), outputs: unwrap(outputs) };
    this.revision++;
    this.#calls = calls;
    this.#layers = order ?? (layers as Layer[]);
    this.built = true;
  }

  /** Takes layers that each read the one before. They are joined at once if the first is an input. @internal */
  stack(layers: readonly Layer[]): void {
    const [first, ...rest] = layers;
    if (!(first instanceof InputLayer)) {
      this.#layers = layers;
      return;
    }
    // The calls that it has already stay, so that each layer's `output` belongs to the model.
    const known = this.#calls.filter(({ layer }, i) => layer === layers[i]).map(({ outputs }) => outputs[0]);
    const step = (x: KerasTensor, layer: Layer, i: number): KerasTensor => {
      const output: unknown = known[i + 1] ?? layer.apply(x);
      if (output instanceof KerasTensor) return output;
      return refuse('INVALID_ARGUMENT', 'Sequential', `'${layer.name}' gives several outputs; use a functional model`);
    };
    this.connect(first.output, rest.reduce(step, first.output), layers);
  }

  /** @internal */
  override ensureBuilt(inputShape: unknown, options?: CallOptions): void {
    if (!this.isSequential) super.ensureBuilt(inputShape, options);
  }

  /** A value for each input, from one, a list, or an object by the inputs' keys or names. @internal */
  inInputOrder(given: unknown): unknown[] {
    const { inputs, ends } = this;
    const names = isRecord(ends.inputs)
      ? Object.keys(ends.inputs).sort()
      : inputs.map(({ source }) => source.layer.name);
    const values = isRecord(given) ? names.flatMap((name) => flatten(given[name])) : flatten(given);
    if (values.length === inputs.length && !values.includes(undefined)) return values;
    return refuse(
      'INVALID_ARGUMENT',
      this.name,
      `the model takes the inputs ${describe(names)}, not ${describe(given)}`,
    );
  }

  /** @internal */
  protected override asTensors(inputs: unknown): unknown {
    const isList = this.isConnected && this.inputs.length > 1 && Array.isArray(inputs);
    return isList ? inputs.map((x) => super.asTensors(x)) : super.asTensors(inputs);
  }

  #run(layer: Layer, inputs: unknown, options: CallOptions): unknown {
    const run = (): unknown => layer.invoke(inputs, options);
    return this.watcher ? this.watcher(layer, run) : run();
  }

  #callInOrder(given: unknown): unknown {
    const output = this.#layers.reduce((x, layer) => this.#run(layer, x, {}), given);
    if (given instanceof Typed) {
      const { shape, dtype } = given as Value;
      // Whole numbers may have been meant as floats.
      this.#firstInput ??= { shape: shape?.slice(1), dtype: dtype === 'int32' ? 'float32' : dtype };
    }
    this.built = true;
    return output;
  }
}
