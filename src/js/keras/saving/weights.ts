// Finds the stored values of each weight. Every format keys them in its own way.

import { type Fail, failWith } from '../../formats/failure.js';
import type { Hdf5Node } from '../../formats/hdf5/reader.js';
import type { TensorDef } from '../../formats/tensor-def.js';
import { couldMatch } from '../../graph/dispatch/known.js';
import { formatShape, quote } from '../../runtime/errors.js';
import type { Layer } from '../base/layer.js';
import { Network } from '../base/network.js';
import type { Weight } from '../base/weight.js';
import { pathsOf } from './paths.js';

/** What a file has for each weight of a model. */
export type Assignment = Map<Weight, TensorDef>;

function pair(
  owner: Layer,
  weights: readonly Weight[],
  stored: readonly (TensorDef | undefined)[],
  fail: Fail,
): [Weight, TensorDef][] {
  const failHere = failWith(fail, { node: owner.name, op: owner.className });
  if (stored.length !== weights.length)
    failHere(`it has ${weights.length} weights, but the file holds ${stored.length} for it`);
  return weights.map((weight, i) => {
    const values = stored[i] ?? failHere(`the file holds nothing for ${quote(weight.name)}`);
    if (values.dtype !== 'string' && couldMatch(values.shape, weight.shape)) return [weight, values];
    return failHere(
      `${quote(weight.name)} is ${formatShape(weight.shape)}, but the file holds ${values.dtype} ${formatShape(values.shape)}`,
    );
  });
}

/** The group of a layer's variables. Some releases put `_` before the projections of attention, and on Windows `\` after `layers`. */
export function variablesAt(root: Hdf5Node, path: string): Hdf5Node | undefined {
  const spellings = [path, path.replace(/\/(query|key|value|output)_dense\/$/, '/_$1_dense/')];
  const onWindows = spellings.map((spelling) => spelling.replace(/\/(?!$)/g, '\\'));
  return [...spellings, ...onWindows].map((spelling) => root.get(`${spelling}vars`)).find(Boolean);
}

/** The arrays `0`, `1` and so on of a group. */
export const numbered = (group: Hdf5Node | undefined): (TensorDef | undefined)[] =>
  group?.names.filter((name) => /^\d+$/.test(name)).map((_, i) => group.get(String(i))?.read()) ?? [];

/** As `.keras` and `.weights.h5` files have them. `at` gives those under a path. */
export function assignByPath(model: Layer, at: (path: string) => (TensorDef | undefined)[], fail: Fail): Assignment {
  return new Map([...pathsOf(model)].flatMap(([layer, path]) => pair(layer, layer.ownWeights, at(path), fail)));
}

/** A list of names, which is cut into several attributes if it is long. */
function namesIn(group: Hdf5Node, attribute: string): string[] {
  const parts: string[][] = [];
  for (
    let part = group.texts(attribute) ?? group.texts(`${attribute}0`);
    part;
    part = group.texts(attribute + parts.length)
  )
    parts.push(part);
  return parts.flat();
}

/** The arrays of a group of an `.h5` file, in the order of its `weight_names`. */
export const listedIn = (group: Hdf5Node | undefined): (TensorDef | undefined)[] =>
  group ? namesIn(group, 'weight_names').map((name) => group.get(name)?.read()) : [];

/** As `.h5` files have them: layer by layer, each with its trainable weights first. */
export function assignByOrder(model: Network, root: Hdf5Node, fail: Fail): Assignment {
  const groups = namesIn(root, 'layer_names').map(
    (name) => root.get(name) ?? fail(`it lacks the weights of ${quote(name)}`),
  );
  const stored = groups.map(listedIn).filter(({ length }) => length > 0);
  const layers = model.layers.filter(({ weights }) => weights.length > 0);
  if (stored.length !== layers.length)
    fail(`it holds the weights of ${stored.length} layers, but the model has ${layers.length} with weights`);
  const inOrder = (layer: Layer): Weight[] =>
    [...layer.trainableWeights, ...layer.nonTrainableWeights] as unknown as Weight[];
  return new Map([
    ...layers.flatMap((layer, i) => pair(layer, inOrder(layer), stored[i], fail)),
    ...pair(model, model.ownWeights, listedIn(root.get('top_level_model_weights')), fail),
  ]);
}

const leavesOfModel = (layer: Layer): Layer[] =>
  layer instanceof Network ? layer.layers.flatMap(leavesOfModel) : [layer];
const lastPart = (name: string): string => name.slice(name.lastIndexOf('/') + 1).replace(/(_\d+)?(:\d+)?$/, '');

/** As layers models have them: under names such as `dense/kernel`, with scopes and numbers that vary by exporter. */
export function assignByName(model: Network, stored: ReadonlyMap<string, TensorDef>, fail: Fail): Assignment {
  const layers = [...new Set(leavesOfModel(model))].filter(({ weights }) => weights.length > 0);
  const owners = new Map(
    layers.flatMap((layer) =>
      layer
        .allLayers()
        .map(({ name }) => [name, layer.name] as const)
        .reverse(),
    ),
  );
  for (const { name } of layers) owners.set(name, name);
  const byOwner = new Map<string | undefined, [string, TensorDef][]>();
  for (const entry of stored) {
    const parts = entry[0].split('/').slice(0, -1);
    // A layer's name may have slashes in it, and a scope that is entered twice gets a number.
    const scopes = parts.flatMap((_, from) =>
      [parts.length, parts.length - 1, from + 1].map((to) => parts.slice(from, to).join('/')),
    );
    const owner = owners.get(
      [...scopes, ...scopes.map((scope) => scope.replace(/_\d+$/, ''))].find((scope) => owners.has(scope)) ?? '',
    );
    if (!byOwner.get(owner)?.push(entry)) byOwner.set(owner, [entry]);
  }
  return new Map(
    layers.flatMap((layer) => {
      const [weights, left] = [layer.weights as unknown as Weight[], byOwner.get(layer.name) ?? []];
      const take = (weight: Weight): TensorDef | undefined => {
        const named = left.findIndex(([name]) => lastPart(name) === lastPart(weight.name));
        const found = named >= 0 ? named : left.findIndex(([, { shape }]) => couldMatch(shape, weight.shape));
        return found < 0 ? undefined : left.splice(found, 1)[0][1];
      };
      return pair(layer, weights, weights.map(take), fail);
    }),
  );
}
