// A TensorFlow graph in a shrunk model: TensorFlow.js's spelling of it, and all that a SavedModel has besides.

import { failIn } from '../../../../formats/failure.js';
import type { Json } from '../../../../formats/json.js';
import type { Manifest } from '../../../../formats/manifest-writer.js';
import type { TensorDef } from '../../../../formats/tensor-def.js';
import type { StoredProgram } from '../../../program.js';
import type { ModelDef } from '../definition.js';
import { readJsonGraph, readPorts } from './graph-json.js';
import { graphJson, signatureJson } from './graph-json-writer.js';

function mapOf<T>(json: Json, read: (value: Json) => T): Map<string, T> {
  return new Map(json.entries().map(([key, value]) => [key, read(value)]));
}

export function restoreGraph(model: Json, weights: ReadonlyMap<string, TensorDef>): ModelDef {
  const weight = (name: Json): TensorDef =>
    weights.get(name.text()) ?? failIn(model.fail, name.text())('the weights manifest does not list it');
  const bytesOf = ({ data }: TensorDef): Uint8Array =>
    data instanceof Uint8Array ? data : model.fail('an asset is not bytes');
  const graph = readJsonGraph(model.get('graph'), weights);
  const initializer = model.get('initializer');
  return {
    format: 'tensorcast model',
    graph,
    signatures: mapOf(model.get('signatures'), (each) => ({
      inputs: readPorts(each.get('inputs')),
      outputs: readPorts(each.get('outputs')),
    })),
    restored: mapOf(model.get('variables'), (names) => () => names.items().map(weight)),
    initializer: initializer.isPresent
      ? {
          graph: initializer.get('graph').isPresent ? readJsonGraph(initializer.get('graph'), weights) : graph,
          targets: initializer
            .get('targets')
            .items()
            .map((target) => target.text()),
          captures: mapOf(initializer.get('captures'), (tensor) => tensor.text()),
        }
      : undefined,
    assetNodes: mapOf(model.get('assetNodes'), (file) => file.text()),
    assets: mapOf(model.get('assets'), (name) => () => bytesOf(weight(name))),
  };
}

export function storeGraph(model: ModelDef, manifest: Manifest): StoredProgram {
  const { graph, signatures, restored, initializer, assetNodes, assets } = model;
  const writeTensor = (tensor: TensorDef, node: string): object => ({ weight: manifest.share(node, tensor) });
  const used = new Set([graph, initializer?.graph].flatMap((each) => each?.nodes.map(({ name }) => name) ?? []));
  const usedAssets = [...assetNodes].filter(([node]) => used.has(node));
  const stored = [...new Set(usedAssets.map(([, file]) => file))].map((file) => {
    const data = assets.get(file)?.() ?? new Uint8Array();
    return [file, manifest.add(`assets/${file}`, { dtype: 'uint8', shape: [data.length], data })];
  });
  return {
    graph: graphJson(graph, writeTensor),
    signatures: Object.fromEntries([...signatures].map(([name, signature]) => [name, signatureJson(signature)])),
    variables: Object.fromEntries(
      [...restored].map(([node, read]) => [node, read().map((tensor) => manifest.share(node, tensor))]),
    ),
    initializer: initializer && {
      graph: initializer.graph === graph ? undefined : graphJson(initializer.graph, writeTensor),
      targets: initializer.targets,
      captures: Object.fromEntries(initializer.captures),
    },
    assetNodes: Object.fromEntries(usedAssets),
    assets: Object.fromEntries(stored),
  };
}
