// Joins the layers of a functional model as its config says.

import type { Json } from '../../formats/json.js';
import { isRecord } from '../../formats/tensors.js';
import { quote } from '../../runtime/errors.js';
import { entriesOf, mapLeaves } from '../../training/nesting.js';
import { camelCase } from '../base/config.js';
import { InputLayer } from '../base/input.js';
import type { Layer } from '../base/layer.js';
import type { CallOptions } from '../base/layer-options.js';
import { countLayerUse } from '../base/loading.js';
import type { KerasTensors, Network } from '../base/network.js';
import { flatten, type KerasTensor, symbolsIn } from '../base/symbolic.js';
import { Operation } from '../layers/operation.js';
import { Recurrent } from '../layers/recurrent/rnn.js';
import { Bidirectional } from '../layers/recurrent/wrappers.js';
import { upgradeCall } from './legacy.js';

/** A layer's name, which of its calls, and which output of that. */
class Reference {
  constructor(
    readonly layer: string,
    readonly call: number,
    readonly output: number,
  ) {}
}

interface StoredCall {
  readonly inputs: unknown;
  readonly options: Record<string, unknown>;
}

const CONSTANT = '_CONSTANT_VALUE';

const isReference = (value: unknown): value is [string, number, number, unknown?] =>
  Array.isArray(value) && typeof value[0] === 'string' && typeof value[1] === 'number' && value.length >= 3;

/** Finds the references in an argument. Keras 2 puts the call's named arguments on each, which go to `named`. */
function withReferences(value: unknown, named: Record<string, unknown> = {}, depth = 0): unknown {
  const entries = entriesOf('the config', value, depth);
  if (isReference(value)) {
    if (isRecord(value[3])) Object.assign(named, withReferences(value[3], {}, depth + 1));
    return value[0] === CONSTANT ? value[2] : new Reference(value[0], value[1], value[2]);
  }
  if (entries === undefined) return value;
  const inner = (item: unknown): unknown => withReferences(item, named, depth + 1);
  if (Array.isArray(value)) return value.map(inner);
  const { class_name: kind, config, items } = value as Record<string, Record<string, unknown> | undefined>;
  if (String(kind) === '__keras_tensor__') return inner(config?.keras_history);
  if (String(kind) === '__tuple__') return inner(items ?? config?.value);
  return Object.fromEntries(entries.map(([key, item]) => [key, inner(item)]));
}

/** The names of a layer's positional arguments after the first. */
const positionalNames = (layer: Layer): string[] =>
  /Attention$/.test(layer.className)
    ? ['value', 'key']
    : layer instanceof Recurrent || layer instanceof Bidirectional
      ? ['initial_state', 'mask']
      : [];

function readCall(layer: Layer, node: Json, keepsTraining: boolean): StoredCall {
  const isKeras3 = isRecord(node.value) && 'args' in node.value;
  const named = (isKeras3 ? withReferences(node.get('kwargs').value ?? {}) : {}) as Record<string, unknown>;
  if (!isRecord(named)) node.fail('it is damaged: the named arguments of a call are not an object');
  const found = withReferences(
    isKeras3
      ? node
          .get('args')
          .items()
          .map(({ value }) => value ?? null)
      : node.value,
    named,
  );
  const isSingle = Array.isArray(found) && found.length === 1;
  const args = isKeras3 ? (found as unknown[]) : [isSingle && !isReference(node.value) ? found[0] : found];
  if (layer instanceof Operation) {
    const [inputs, options] = isKeras3 ? [args, named] : upgradeCall(layer.className, args[0], named);
    return { inputs, options };
  }
  const names = positionalNames(layer);
  const isListed = args.length - 1 > names.length;
  for (const [i, arg] of (isListed ? [] : args.slice(1)).entries()) named[names[i]] = arg;
  const options = Object.entries(named).filter(
    ([name, value]) => value !== null && (name !== 'training' || keepsTraining),
  );
  return {
    inputs: isListed ? args : args[0],
    options: Object.fromEntries(options.map(([name, value]) => [camelCase(name), value])),
  };
}

const referencesIn = (nested: unknown): Reference[] => flatten(nested).filter((leaf) => leaf instanceof Reference);

export function connectLayers(network: Network, config: Json, layers: readonly Layer[], keepsTraining: boolean): void {
  const stored = config.get('layers').items();
  const isKeras3 = stored.some((json) =>
    json
      .get('inbound_nodes')
      .items()
      .some(({ value }) => isRecord(value) && 'args' in value),
  );
  const entries = new Map(
    layers.map((layer, i) => {
      const calls = stored[i]
        .get('inbound_nodes')
        .items()
        .map((node) => readCall(layer, node, keepsTraining));
      const results = layer instanceof InputLayer ? [[layer.output]] : [];
      return [
        stored[i].get('name').text() || layer.name,
        { layer, calls: layer instanceof InputLayer ? [] : calls, results },
      ];
    }),
  );
  const ends = ['input_layers', 'output_layers'].map((side) => withReferences(config.get(side).value));

  // A nested model's own graph may count as its first call: in Keras 2 if it has one, and in Keras 3 only among the outputs.
  const firstCalls = new Map<string, number>();
  for (const { layer, call } of isKeras3 ? [] : referencesIn([ends, [...entries.values()].map(({ calls }) => calls)])) {
    firstCalls.set(layer, Math.min(call, firstCalls.get(layer) ?? 1));
  }
  const find = ({ layer, call, output }: Reference, isEnd = false): KerasTensor | undefined => {
    const entry = entries.get(layer) ?? config.fail(`it is damaged: it has no layer ${quote(layer)}`);
    const skipped = isKeras3
      ? Number(isEnd && entry.layer.className === 'Functional' && call > 0)
      : (firstCalls.get(layer) ?? 0);
    return entry.results[call - (entry.layer.isContainer ? skipped : 0)]?.[output];
  };
  const resolve = (nested: unknown, isEnd = false): unknown =>
    mapLeaves('the config', nested, (leaf) => (leaf instanceof Reference ? find(leaf, isEnd) : leaf));

  // A shared layer's later calls may read layers that are listed after it.
  for (let waiting = [...entries.values()]; waiting.length > 0; ) {
    let hasAdvanced = false;
    waiting = waiting.filter(({ layer, calls, results }) => {
      countLayerUse();
      for (let call = calls[results.length]; call; call = calls[results.length]) {
        const references = referencesIn(call);
        if (references.length === 0) config.fail(`it is damaged: ${quote(layer.name)} is called on no tensor`);
        if (!references.every((reference) => find(reference))) return true;
        results.push(symbolsIn(layer.apply(resolve(call.inputs), resolve(call.options) as CallOptions)));
        hasAdvanced = true;
      }
      return false;
    });
    if (waiting.length > 0 && !hasAdvanced)
      config.fail(`it is damaged: no layer gives the input of ${quote(waiting[0].layer.name)}`);
  }
  const [inputs, outputs] = ends.map((side) => resolve(side, true) as KerasTensors);
  network.connect(inputs, outputs, layers);
}
