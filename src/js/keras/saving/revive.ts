// Makes objects of what a config holds. Nothing in a file is executed: a name is only ever looked up.

import type { Fail } from '../../formats/failure.js';
import type { Json } from '../../formats/json.js';
import { isRecord } from '../../formats/tensors.js';
import { describe, quote, refuse } from '../../runtime/errors.js';
import { entriesOf } from '../../training/nesting.js';
import { activationNamed, hardSigmoidOfKeras2 } from '../base/activation.js';
import { type Classes, camelCase, entryNamed, FROM_FILE } from '../base/config.js';
import type { Layer } from '../base/layer.js';
import { constraintClasses, initializerClasses, regularizerClasses } from '../base/weight-options.js';
import * as layers from '../layers/index.js';

/** The user's own classes and functions, by the names that a file has for them. A `Lambda` goes by its layer's name. */
export type CustomObjects = Readonly<Record<string, unknown>>;

type Config = Record<string, unknown>;
type Class<T> = (new (config: Config) => T) & { fromConfig?(config: Config): T };

/** Stands for a custom initializer, regularizer or constraint that was not supplied. Only training needs it. */
const unsupplied = (name: string) => (): never =>
  refuse('UNSUPPORTED_OP', 'keras', `training needs ${describe(name)}; supply it in customObjects`);

/** The JSON that a function or an object of the user's was made of, which is what saving writes again. */
export const storedForms = new WeakMap<object, unknown>();

/** The kinds of object that a layer's weights have, by how the field's name ends. */
const WEIGHT_OPTIONS: Readonly<Record<string, () => Classes<unknown>>> = {
  initializer: initializerClasses,
  regularizer: regularizerClasses,
  constraint: constraintClasses,
};

/** Arrays and tuples as lists. */
export function plainValue(value: unknown, depth = 0): unknown {
  const entries = entriesOf('the config', value, depth);
  if (entries === undefined) return value;
  if (Array.isArray(value)) return value.map((item) => plainValue(item, depth + 1));
  const { class_name: kind, config, items } = value as Config;
  if (/^__(tuple|tensor|numpy)__$/.test(String(kind)))
    return plainValue(items ?? (config as Config | undefined)?.value, depth + 1);
  return Object.fromEntries(entries.map(([key, item]) => [key, plainValue(item, depth + 1)]));
}

export class Reviver {
  /** What the file needs and nobody supplied: a line for `customObjects` by each name. */
  readonly missing = new Map<string, string>();

  constructor(
    readonly customObjects: CustomObjects,
    readonly isKeras2: boolean,
  ) {}

  /** What the user supplied under any of some names, each of which may start with a package, as in `Custom>Block`. */
  supplied(...names: unknown[]): unknown {
    const all = names
      .filter((name) => typeof name === 'string')
      .flatMap((name) => [name, name.slice(name.indexOf('>') + 1)]);
    const name = all.find((candidate) => Object.hasOwn(this.customObjects, candidate));
    return name === undefined ? undefined : this.customObjects[name];
  }

  /** The user's class for a stored object, if there is one. */
  customClass<T>(json: Json): Class<T> | undefined {
    const found = this.supplied(json.get('registered_name').value, json.get('class_name').value);
    return typeof found === 'function' ? (found as Class<T>) : undefined;
  }

  /** An instance of one of our classes or of the user's, or undefined if there is no such class. */
  instance<T>(json: Json, classes: Classes<T>, config = this.options(json.get('config'))): T | undefined {
    const Custom = this.customClass<T>(json);
    if (Custom) return Custom.fromConfig?.(config) ?? new Custom(config);
    const Own = entryNamed(classes, json.get('class_name').text().replace(/^.*>/s, '')) as Class<T> | undefined;
    return Own && new Own({ ...config, [FROM_FILE]: true });
  }

  /** A config as options: its keys in camel case, and its objects made. `nested` makes the layers among them. */
  options(config: Json, nested?: (layer: Json) => Layer): Config {
    const revive = (name: string, json: Json): unknown => {
      const kind = /(initializer|regularizer|constraint)$/.exec(name)?.[1];
      if (!json.isPresent) return null;
      if (kind && isRecord(json.value)) return this.#weightOption(json, WEIGHT_OPTIONS[kind]());
      if (Array.isArray(json.value) && json.value.some(isStoredObject))
        return json.items().map((item) => revive(name, item));
      if (isStoredObject(json.value) && json.get('class_name').value !== 'function')
        return nested?.(json) ?? json.value;
      if (/activation$/.test(name)) return this.#activation(json);
      const isCustom = isStoredObject(json.value) || (name === 'standardize' && this.supplied(json.value));
      return isCustom ? this.function(json) : plainValue(json.value);
    };
    return Object.fromEntries(config.entries().map(([name, json]) => [camelCase(name), revive(name, json)]));
  }

  /** The name of a stored function. */
  nameOf(json: Json): string {
    return typeof json.value === 'string' ? json.value : json.get('config').text();
  }

  /** A function of the user's. */
  function(json: Json): unknown {
    const name = this.nameOf(json);
    const found = this.supplied(name);
    if (typeof found === 'function') storedForms.set(found, json.value);
    else this.missing.set(name, '(x) => …');
    return found;
  }

  /** Refuses the file if it needs anything that is missing, and shows how to supply it all. */
  checkNothingIsMissing(fail: Fail): void {
    if (this.missing.size === 0) return;
    const names = [...this.missing.keys()].map(quote);
    const lines = [...this.missing.values()].map((value, i) => `    ${names[i]}: ${value},`);
    const remedy = ['  await tf.loadModel(source, { customObjects: {', ...lines, '  } });'].join('\n');
    fail(
      `the model needs ${names.join(', ')}, which must be written in JavaScript, since nothing in a file is executed:\n${remedy}`,
      'UNSUPPORTED_OP',
    );
  }

  #activation(json: Json): unknown {
    const name = this.nameOf(json);
    const isOld = this.isKeras2 || (isRecord(json.value) && /legacy/.test(json.get('module').text()));
    if (isOld && entryNamed({ hardSigmoid: true }, name)) return hardSigmoidOfKeras2;
    return (this.supplied(name) ? undefined : activationNamed(name)) ?? this.function(json);
  }

  #weightOption(json: Json, classes: Classes<unknown>): unknown {
    const isFunction = json.get('class_name').value === 'function';
    const name = isFunction ? this.nameOf(json) : json.get('class_name').text();
    const make = (): unknown => (isFunction ? this.supplied(name) : this.instance(json, classes));
    // Which axes are inputs matters only to the first values, which the file replaces.
    if (isRecord(json.get('config').value))
      for (const hint of ['dtype', 'input_axes', 'output_axes']) delete (json.get('config').value as Config)[hint];
    const made = (make() ?? unsupplied(name)) as object;
    storedForms.set(made, json.value);
    return made;
  }
}

/** Whether it is a class and its config, and not an array or a tuple in that form. */
export const isStoredObject = (value: unknown): boolean =>
  isRecord(value) && typeof value.class_name === 'string' && !value.class_name.startsWith('__');

/** Our layers, by Python's names for their classes. */
export const layerClasses = (): Classes<Layer> => {
  const { Layer: _base, ...all } = layers;
  return {
    ...all,
    GroupedQueryAttention: all.GroupQueryAttention,
    BatchNormalizationV1: all.BatchNormalization,
    BatchNormalizationV2: all.BatchNormalization,
  };
};
