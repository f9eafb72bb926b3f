import { isRecord } from '../../formats/tensors.js';
import { refuse } from '../../runtime/errors.js';
import { Typed } from '../../runtime/values/literal.js';
import { mapLeaves } from '../../training/nesting.js';
import { hardSigmoidOfKeras2, nameOfActivation } from '../base/activation.js';
import { Configured, snakeCase } from '../base/config.js';
import { Layer } from '../base/layer.js';
import { Network } from '../base/network.js';
import { type Call, type Callable, KerasTensor, mapSymbols, symbolsIn } from '../base/symbolic.js';
import { PlainFunction } from '../base/weight-options.js';
import { Lambda } from '../layers/basic.js';
import { Operation } from '../layers/operation.js';
import { Lookup } from '../layers/preprocessing/lookup.js';
import { Normalization } from '../layers/preprocessing/numeric.js';
import { pathsOf } from './paths.js';
import { NOTES_VERSION } from './restore.js';
import { layerClasses, storedForms } from './revive.js';

type Stored = Record<string, unknown>;

export const storedObject = (module: string | null, className: string, config: unknown): Stored => ({
  module,
  class_name: className,
  config,
  registered_name: module === null ? className : null,
});

const storedFunction = (module: string, name: string): Stored => ({
  module,
  class_name: 'function',
  config: name,
  registered_name: 'function',
});

/** Keras's module for each kind of object, by how the field that holds it ends. */
const moduleFor = (name: string): string =>
  `keras.${/(initializer|regularizer|constraint)$/i.exec(name)?.[1].toLowerCase()}s`;

export class Serializer {
  readonly #ids = new Map<Layer, number>();
  readonly #functions = new Map<string, unknown>();
  readonly #own = new Set<unknown>(Object.values(layerClasses()));

  /** Options with their keys in snake case. */
  options(options: object): Stored {
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    return Object.fromEntries(given.map(([name, value]) => [snakeCase(name), this.value(value, name)]));
  }

  value(value: unknown, name: string): unknown {
    if (Array.isArray(value)) return value.map((item) => this.value(item, name));
    if (value instanceof Layer) return this.layer(value);
    if (value instanceof PlainFunction) return this.value(value.apply, name);
    if (value instanceof Configured)
      return storedForms.get(value) ?? storedObject(moduleFor(name), value.className, this.options(value.config));
    if (value === hardSigmoidOfKeras2) return storedFunction('keras._legacy.backend', 'hard_sigmoid');
    if (typeof value === 'function')
      return nameOfActivation(value) ?? storedForms.get(value) ?? this.#custom(value, value.name || name);
    return isRecord(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.value(item, key)]))
      : value;
  }

  layer(layer: Layer): Stored {
    // Two models may share a layer, which must then be one layer again.
    const id = this.#ids.get(layer) ?? this.#ids.size;
    this.#ids.set(layer, id);
    return { ...this.#describe(layer), shared_object_id: id };
  }

  /** Two functions must not go by one name, or loading would take one for both. */
  #custom(fn: unknown, wanted: string): Stored {
    let name = wanted;
    for (let count = 1; (this.#functions.get(name) ?? fn) !== fn; count++) name = `${wanted}_${count}`;
    this.#functions.set(name, fn);
    return storedFunction('builtins', name);
  }

  #describe(layer: Layer): Stored {
    const { className, name, trainable } = layer;
    if (layer instanceof Network && layer.isSequential) {
      const layers = layer.sublayers().map(([, inner]) => this.layer(inner));
      return storedObject('keras', className, { name, trainable, layers });
    }
    if (layer instanceof Network && layer.isConnected) {
      return storedObject('keras.src.models.functional', 'Functional', { name, trainable, ...this.#graph(layer) });
    }
    if (layer instanceof Lambda)
      return storedObject('keras.layers', className, { name, function: storedFunction('builtins', name) });
    const config = this.options(layer.getConfig());
    // Earlier releases of Keras 3 do not know the fields that later ones added, all of which are off when null.
    for (const added of ['activity_regularizer', 'sliding_window', 'vocabulary_size'])
      if (config[added] === null) delete config[added];
    // Some classes without weights do not take it.
    if (layer.weights.length === 0) delete config.trainable;
    if (layer instanceof Lookup || className === 'Hashing' || className === 'Discretization') delete config.dtype;
    const stored = storedObject(this.#own.has(layer.constructor) ? 'keras.layers' : null, className, config);
    const shape = layer.builtFor;
    const needsShape = Array.isArray(shape) && (layer.isContainer || layer instanceof Normalization);
    return needsShape ? { ...stored, build_config: { input_shape: [null, ...shape.slice(1)] } } : stored;
  }

  #graph(network: Network): Stored {
    const layers = network.sublayers().map(([, layer]) => layer);
    const calls = new Map(layers.map((layer) => [layer as Callable, [] as Call[]]));
    for (const call of network.calls) calls.get(call.layer)?.push(call);
    const historyOf = (symbol: KerasTensor, isEnd = false): unknown[] => {
      const { layer, outputs } = symbol.source;
      const own =
        calls.get(layer) ?? refuse('INVALID_GRAPH', 'save', `the input '${layer.name}' must come from keras.Input`);
      const skipped = isEnd && (layer as Layer).className === 'Functional' ? 1 : 0;
      return [layer.name, Math.max(own.indexOf(symbol.source), 0) + skipped, outputs.indexOf(symbol)];
    };
    const argument = (nested: unknown): unknown =>
      mapLeaves('save', nested, (leaf) => {
        if (leaf instanceof Typed)
          refuse('INVALID_ARGUMENT', 'save', "a layer's call holds a tensor; make that an input or a weight");
        if (!(leaf instanceof KerasTensor)) return leaf;
        return {
          class_name: '__keras_tensor__',
          config: { shape: leaf.shape, dtype: leaf.dtype, keras_history: historyOf(leaf) },
        };
      });
    const entry = (layer: Layer): Stored => {
      const own = (calls.get(layer) as Call[]).filter(({ inputs }) => inputs !== undefined);
      const { name } = layer;
      if (!(layer instanceof Operation)) {
        const nodes = own.map(({ inputs, options }) => ({
          args: [argument(inputs)],
          kwargs: this.options(argument(options) as object),
        }));
        return { ...this.layer(layer), name, inbound_nodes: nodes };
      }
      // Keras 2 passed an operator's settings with its call, and Keras 3 keeps them in its config.
      const named = Object.entries(own[0]?.options ?? {});
      const [fixed, computed] = [false, true].map((is) =>
        Object.fromEntries(named.filter(([, value]) => symbolsIn(value).length > 0 === is)),
      );
      const nodes = own.map(({ inputs }) => ({ args: argument(inputs), kwargs: argument(computed) }));
      const stored = storedObject(layer.module || moduleOfOperator(layer.className), layer.className, {
        ...layer.settings,
        ...fixed,
        name,
      });
      return { ...stored, name, inbound_nodes: nodes };
    };
    const [inputs, outputs] = [network.ends.inputs, network.ends.outputs].map((side) =>
      mapSymbols(side, (symbol) => historyOf(symbol, true)),
    );
    const listed = (side: unknown): unknown => (Array.isArray(side) && typeof side[0] === 'string' ? [side] : side);
    return { layers: layers.map(entry), input_layers: listed(inputs), output_layers: listed(outputs) };
  }
}

function moduleOfOperator(className: string): string {
  const isNeural = /elu|Soft|Sigmoid|Silu|Normalize/.test(className);
  const module = { Cast: 'core', StopGradient: 'core', Erf: 'math', Rsqrt: 'math', Resize: 'image' }[className];
  return `keras.src.ops.${module ?? (isNeural ? 'nn' : 'numpy')}`;
}

/** What this package must know of a model besides its config. */
export function notesOn(model: Layer): Stored {
  const keras2 = [...pathsOf(model)].filter(([layer]) => layer.isFromKeras2).map(([, path]) => path);
  return { version: NOTES_VERSION, keras2 };
}
