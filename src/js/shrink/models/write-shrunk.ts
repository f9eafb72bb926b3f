// Writes the format that models/formats/shrunk-model.ts reads.

import type { TensorDef } from '../../formats/tensor-def.js';
import type { ModelDef } from '../../models/frontends/tensorflow/definition.js';
import { SHRUNK_FORMAT, SHRUNK_VERSION } from '../../models/frontends/tfjs/shrunk-model.js';
import { graphJson, signatureJson } from './graph-json.js';
import type { Manifest } from './manifest.js';

/** The contents of model.json but for the manifest, which gets every tensor and asset. */
export function shrunkJson(model: ModelDef, manifest: Manifest): object {
  const { graph, signatures, restored, initializer, assetNodes, assets } = model;
  const writeTensor = (tensor: TensorDef, node: string): object => ({ weight: manifest.share(node, tensor) });
  const used = new Set([graph, initializer?.graph].flatMap((each) => each?.nodes.map(({ name }) => name) ?? []));
  const usedAssets = [...assetNodes].filter(([node]) => used.has(node));
  const stored = [...new Set(usedAssets.map(([, file]) => file))].map((file) => {
    const data = assets.get(file)?.() ?? new Uint8Array();
    return [file, manifest.add(`assets/${file}`, { dtype: 'uint8', shape: [data.length], data })];
  });
  return {
    format: SHRUNK_FORMAT,
    version: SHRUNK_VERSION,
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
