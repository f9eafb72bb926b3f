// TensorFlow.js graph models: a TensorFlow graph in JSON, with its weights in shards.

import type { Json } from '../../../formats/json.js';
import type { TensorDef } from '../../../formats/tensor-def.js';
import { loadWeights } from '../../../formats/weights-manifest.js';
import type { Frontend } from '../../frontend.js';
import type { InitializerDef, SignatureDef } from '../tensorflow/definition.js';
import { readJsonGraph, readPorts, tensorOfPort } from '../tensorflow/files/graph-json.js';
import { parseReference, unreadNodes } from '../tensorflow/files/references.js';
import { tensorFlowProgram } from '../tensorflow/program.js';

function readInitializer(model: Json, signature: Json, weights: Map<string, TensorDef>): InitializerDef | undefined {
  if (!model.get('modelInitializer').isPresent) return undefined;
  const graph = readJsonGraph(model.get('modelInitializer'), weights);
  const resources = (ports: Json) =>
    ports.entries().flatMap(([key, port]) => {
      const id = port.get('resourceId');
      return id.isPresent ? [[id.float(), tensorOfPort(key, port)] as const] : [];
    });
  const tables = new Map(resources(model.get('initializerSignature').get('outputs')));
  const captures = resources(signature.get('inputs')).map(([id, tensor]): [string, string] => [
    parseReference(tensor).node,
    tables.get(id) ?? model.fail(`its initializer does not make the resource ${id}`),
  ]);
  return { graph, targets: unreadNodes(graph.nodes).map(({ name }) => name), captures: new Map(captures) };
}

export const read: Frontend['read'] = async ({ json, folder }, loader) => {
  const model = json as Json;
  const weights = await loadWeights(model.get('weightsManifest'), loader, folder);
  const own = model.get('signature');
  const signature = own.isPresent ? own : model.get('userDefinedMetadata').get('signature');
  const ports: SignatureDef = {
    inputs: readPorts(signature.get('inputs')),
    outputs: readPorts(signature.get('outputs')),
  };
  return tensorFlowProgram({
    format: 'TensorFlow.js graph model',
    graph: readJsonGraph(model.get('modelTopology'), weights),
    signatures: new Map(ports.outputs.size > 0 ? [['serving_default', ports]] : []),
    restored: new Map(),
    initializer: readInitializer(model, signature, weights),
    assetNodes: new Map(),
    assets: new Map(),
  });
};
