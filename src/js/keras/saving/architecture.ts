// Makes a model of its config, in any of the three generations.

import { type Fail, failWith, onBehalfOf } from '../../formats/failure.js';
import { Json } from '../../formats/json.js';
import { checkLimit, DEEPEST_NESTING } from '../../formats/limits.js';
import type { DType } from '../../runtime/data-type.js';
import { describe, quote } from '../../runtime/errors.js';
import { InputLayer } from '../base/input.js';
import { Layer } from '../base/layer.js';
import type { LayerOptions } from '../base/layer-options.js';
import { whileLoading } from '../base/loading.js';
import { Network } from '../base/network.js';
import type { Shape } from '../base/shapes.js';
import { Lambda } from '../layers/basic.js';
import { Operation, operatorNamed } from '../layers/operation.js';
import { Normalization } from '../layers/preprocessing/numeric.js';
import { connectLayers } from './connect.js';
import { operatorOfFunction, policyOf, upgradeConfig } from './legacy.js';
import { type CustomObjects, layerClasses, plainValue, Reviver } from './revive.js';

export interface ArchitectureSettings {
  readonly customObjects: CustomObjects;
  readonly isKeras2: boolean;
  /** Whether a call's own `training` holds. Keras 3 writes it for every call, and overrides it in `fit` and `predict`. */
  readonly keepsTraining: boolean;
  /** Makes an empty model, which only trains if the class can. */
  newNetwork(className: 'Sequential' | 'Functional', options: LayerOptions): Network;
}

const NETWORKS = ['Sequential', 'Functional', 'Model'];
const CUSTOM_LAYER = 'class extends tf.keras.layers.Layer { build(inputShape) { … } call(inputs) { … } }';

/** Makes every layer first, so that all that is missing can be named, and then joins them. */
class Architecture {
  readonly made: Layer[] = [];
  readonly reviver: Reviver;
  /** What joins the layers of each model, the innermost first. */
  readonly #joins: (() => void)[] = [];
  readonly #shared = new Map<unknown, Layer>();
  readonly #classes = layerClasses();

  constructor(private readonly settings: ArchitectureSettings) {
    this.reviver = new Reviver(settings.customObjects, settings.isKeras2);
  }

  layer(json: Json, depth: number): Layer {
    checkLimit(depth, DEEPEST_NESTING, 'layers inside one another', json.fail);
    const id = json.get('shared_object_id').value;
    const known = this.#shared.get(id);
    if (known) return known;
    const layer = this.#make(json, depth) ?? new Layer();
    for (const inner of layer.isContainer ? [layer] : layer.allLayers()) inner.isFromKeras2 = this.settings.isKeras2;
    if (id !== undefined) this.#shared.set(id, layer);
    this.made.push(layer);
    return layer;
  }

  join(): void {
    for (const join of this.#joins) join();
  }

  #make(json: Json, depth: number): Layer | undefined {
    const { reviver } = this;
    const [className, config] = [json.get('class_name').text(), json.get('config')];
    const isCustom = reviver.customClass(json) !== undefined;
    if (NETWORKS.includes(className) && !isCustom) return this.#network(json, depth);
    const name = config.get('name').text() || json.get('name').text() || undefined;
    if (className === 'InputLayer') return inputFor(config, name) ?? config.fail('an input has no shape');
    if (className === 'Lambda' && !isCustom) return this.#lambda(config, name);
    const isTensorFlows = /^(TF|Slicing)OpLambda$/.test(className);
    const module = json.get('module').text();
    if (
      !isCustom &&
      (isTensorFlows ||
        /^keras\.src\.(ops|activations)/.test(module) ||
        (!module && !(className in this.#classes) && operatorNamed(className)))
    ) {
      return this.#operation(isTensorFlows ? operatorOfFunction(config.get('function').text()) : className, json, name);
    }

    const stored = Object.fromEntries(config.entries().map(([key, { value }]) => [key, value ?? null]));
    const upgraded = {
      ...(isCustom ? stored : upgradeConfig(className, stored, reviver.isKeras2)),
      dtype: policyOf(stored.dtype),
    };
    const lacked = reviver.missing.size;
    const options = reviver.options(new Json(upgraded, json.fail), (inner) => this.layer(inner, depth + 1));
    if (!isCustom && !Object.hasOwn(this.#classes, className)) reviver.missing.set(className, CUSTOM_LAYER);
    // Once anything is missing, only names are collected.
    if (lacked > 0 || reviver.missing.size > 0) return undefined;
    const layer = onBehalfOf(failWith(json.fail, { node: name, op: className }), () =>
      reviver.instance(json, this.#classes, options),
    );
    if (!(layer instanceof Layer)) {
      return json.fail(
        `${quote(className)} in customObjects must be a class that extends keras.layers.Layer`,
        'INVALID_ARGUMENT',
      );
    }
    if (isCustom) layer.className = className.replace(/^.*>/s, '');
    const builtFor = plainValue(json.get('build_config').get('input_shape').value);
    // It was built for the data that it adapted to, of which its input may say less.
    if (layer instanceof Normalization && Array.isArray(builtFor)) layer.ensureBuilt(builtFor);
    return layer;
  }

  #lambda(config: Json, name = ''): Layer | undefined {
    const fn = this.reviver.supplied(name);
    if (typeof fn !== 'function') return void this.reviver.missing.set(name, '(x) => …');
    const extra = plainValue(config.get('arguments').value);
    return new Lambda((inputs) => fn(inputs, extra), { name });
  }

  #operation(className: string, json: Json, name = className): Layer | undefined {
    const { function: path, ...settings } = json.get('config').value as Record<string, unknown>;
    const supplied = this.reviver.supplied(name);
    if (typeof supplied === 'function') return new Lambda((args: unknown[]) => supplied(...[args].flat()), { name });
    if (!operatorNamed(className))
      return void this.reviver.missing.set(name, `(x) => … /* ${describe(path ?? className)} */`);
    return path === undefined
      ? new Operation(className, name, json.get('module').text(), settings)
      : new Operation(className, name, '', {});
  }

  #network(json: Json, depth: number): Network {
    const isSequential = json.get('class_name').value === 'Sequential';
    const isBareList = Array.isArray(json.get('config').value);
    const config = isBareList ? new Json({ layers: json.get('config').value }, json.fail) : json.get('config');
    const options = {
      name: config.get('name').text() || undefined,
      trainable: config.get('trainable').value !== false,
    };
    const network = this.settings.newNetwork(isSequential ? 'Sequential' : 'Functional', options);
    const stored = config.get('layers').items();
    const layers = stored.map((layer) => this.layer(layer, depth + 1));
    this.#joins.push(() => {
      if (!isSequential) return connectLayers(network, config, layers, this.settings.keepsTraining);
      const built = [config.get('build_input_shape'), json.get('build_config').get('input_shape')].find(
        ({ isPresent }) => isPresent,
      );
      const name = `${layers[0]?.name}_input`;
      const input =
        layers[0] instanceof InputLayer
          ? undefined
          : (firstInputOf(stored[0], name) ?? (depth === 0 && built ? inputOfShape(built, name) : undefined));
      network.stack(input ? [input, ...layers] : layers);
    });
    return network;
  }
}

const inputOfShape = (shape: Json, name?: string, dtype?: unknown): InputLayer =>
  new InputLayer({ batchShape: plainValue(shape.value) as Shape, name, dtype: dtype as DType });

function inputFor(config: Json, name: string | undefined): InputLayer | undefined {
  const shape = [config.get('batch_shape'), config.get('batch_input_shape')].find(({ isPresent }) => isPresent);
  for (const kind of ['sparse', 'ragged'])
    if (config.get(kind).value) config.fail(`a ${kind} input is not supported`, 'UNSUPPORTED_OP');
  const dtype = config.get('input_dtype').value ?? config.get('dtype').value;
  return shape && inputOfShape(shape, name, typeof dtype === 'string' ? dtype : undefined);
}

/** Old sequential models have the input's shape on their first layer, which may be a model in its turn. */
function firstInputOf(layer: Json | undefined, name: string): InputLayer | undefined {
  const config = layer?.get('config');
  const inner = Array.isArray(config?.value) ? config : config?.get('layers');
  return inner?.isPresent ? firstInputOf(inner.items()[0], name) : config && inputFor(config, name);
}

/** The model that a config describes. Its weights have no values yet. */
export function buildArchitecture(json: Json, settings: ArchitectureSettings): Network {
  const architecture = new Architecture(settings);
  // What a constructor would blame on its caller is the file's fault here.
  const fail: Fail = (reason, code, fields) =>
    json.fail(reason, code === 'UNSUPPORTED_OP' || code === 'LIMIT_EXCEEDED' ? code : 'INVALID_FILE', fields);
  const build = (): Network => {
    const model = architecture.layer(json, 0);
    architecture.reviver.checkNothingIsMissing(json.fail);
    if (!(model instanceof Network)) return fail(`it holds a ${model.className}, which is not a model`);
    architecture.join();
    const builtFor = json.get('build_config').get('input_shape');
    if (!model.isConnected && (model.isSequential || !builtFor.isPresent))
      fail('it was saved before it was built, so it has no input');
    if (!model.isConnected) model.apply(inputOfShape(builtFor, 'input').output);
    return model;
  };
  try {
    return onBehalfOf(fail, () => whileLoading(build));
  } catch (error) {
    for (const layer of architecture.made) layer.dispose();
    throw error;
  }
}
