import type { Json } from '../../../formats/json.js';
import { dtypeOfEnum } from '../../../formats/protobuf/enum.js';
import type { Folder } from '../../../formats/sources/folder.js';
import type { Loader } from '../../../formats/sources/loader.js';
import type { TensorDef } from '../../../formats/tensor-def.js';
import { loadWeights } from '../../../formats/weights-manifest.js';
import type { InitializerDef, ModelDef, PortDef, SignatureDef } from '../tensorflow/definition.js';
import { parseReference, unreadNodes } from '../tensorflow/files/references.js';
import { readJsonGraph } from './graph.js';

const tensorOf = (key: string, port: Json): string => port.get('name').text() || key;

/** A port with a `resourceId` stands for a table, and is not the user's to feed. */
export function readPorts(json: Json): Map<string, PortDef> {
  const ports = new Map<string, PortDef>();
  for (const [key, port] of json.entries()) {
    if (port.get('resourceId').isPresent) continue;
    const [type, shape] = [port.get('dtype').type(), port.get('tensorShape')];
    const dtype = type ? dtypeOfEnum(type, json.fail) : undefined;
    ports.set(key, { tensor: tensorOf(key, port), dtype, shape: shape.isPresent ? shape.shape() : null });
  }
  return ports;
}

function readInitializer(model: Json, signature: Json, weights: Map<string, TensorDef>): InitializerDef | undefined {
  if (!model.get('modelInitializer').isPresent) return undefined;
  const graph = readJsonGraph(model.get('modelInitializer'), weights);
  const resources = (ports: Json) =>
    ports.entries().flatMap(([key, port]) => {
      const id = port.get('resourceId');
      return id.isPresent ? [[id.float(), tensorOf(key, port)] as const] : [];
    });
  const tables = new Map(resources(model.get('initializerSignature').get('outputs')));
  const captures = resources(signature.get('inputs')).map(([id, tensor]): [string, string] => [
    parseReference(tensor).node,
    tables.get(id) ?? model.fail(`its initializer does not make the resource ${id}`),
  ]);
  return { graph, targets: unreadNodes(graph.nodes).map(({ name }) => name), captures: new Map(captures) };
}

/** Reads a parsed model.json, and the shards in its folder. */
export async function readTfjsModel(model: Json, loader: Loader, folder: Folder): Promise<ModelDef> {
  const weights = await loadWeights(model.get('weightsManifest'), loader, folder);
  const own = model.get('signature');
  const signature = own.isPresent ? own : model.get('userDefinedMetadata').get('signature');
  const ports: SignatureDef = {
    inputs: readPorts(signature.get('inputs')),
    outputs: readPorts(signature.get('outputs')),
  };
  return {
    format: 'TensorFlow.js graph model',
    graph: readJsonGraph(model.get('modelTopology'), weights),
    signatures: new Map(ports.outputs.size > 0 ? [['serving_default', ports]] : []),
    restored: new Map(),
    initializer: readInitializer(model, signature, weights),
    assetNodes: new Map(),
    assets: new Map(),
    byteLength: loader.bytesRead,
  };
}
