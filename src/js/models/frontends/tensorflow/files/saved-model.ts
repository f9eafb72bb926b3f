// Field numbers are those of TensorFlow's saved_model.proto and meta_graph.proto.

import { memorySource } from '../../../../formats/bytes.js';
import { loadShards } from '../../../../formats/checkpoint/load.js';
import { checkLimit, MOST_FILES } from '../../../../formats/limits.js';
import { dtypeOfEnum } from '../../../../formats/protobuf/enum.js';
import type { Message } from '../../../../formats/protobuf/message.js';
import { readShape } from '../../../../formats/protobuf/tensor-proto.js';
import type { Folder } from '../../../../formats/sources/folder.js';
import { inBatches, type Loader, MissingFile } from '../../../../formats/sources/loader.js';
import { describeStandIn } from '../../../../formats/stand-in.js';
import { quote } from '../../../../runtime/errors.js';
import type { GraphDef, ModelDef, PortDef, SignatureDef } from '../definition.js';
import { readGraph } from './graph-proto.js';
import { parseReference } from './references.js';
import { matchByName, traceRestore, variablesOf } from './restore.js';

const META_GRAPH = { info: 1, graph: 2, saver: 3, collections: 4, signatures: 5, assets: 6 };
const CHECKPOINT = 'variables/variables';
const INIT_SIGNATURE = '__saved_model_init_op';

function chooseMetaGraph(savedModel: Message, wanted: readonly string[] | undefined): Message {
  const metaGraphs = savedModel.messages(2);
  if (metaGraphs.length === 0) savedModel.fail('it holds no graph');
  if (!wanted && metaGraphs.length === 1) return metaGraphs[0];
  const describe = (tags: readonly string[]): string => `[${[...new Set(tags)].sort().map(quote).join(', ')}]`;
  const held = metaGraphs.map((metaGraph) => describe(metaGraph.message(META_GRAPH.info).texts(4)));
  // A TensorFlow 1 Hub module has one graph with no tags, and one for training.
  const sought = describe(wanted ?? (held.includes(describe(['serve'])) || !held.includes('[]') ? ['serve'] : []));
  const problem = `it has no graph with the tags ${sought}; set the tags option to ${held.join(' or ')}`;
  return metaGraphs[held.indexOf(sought)] ?? savedModel.fail(problem, 'INVALID_ARGUMENT');
}

/** A sparse or ragged port becomes one port for each of its parts. */
function readPorts(signature: Message, field: number): Map<string, PortDef> {
  const ports = new Map<string, PortDef>();
  const add = (key: string, info: Message): void => {
    const dtype = info.int(2) ? dtypeOfEnum(info.int(2), info.fail) : undefined;
    ports.set(key, { tensor: info.text(1), dtype, shape: info.count(3) ? readShape(info.message(3)) : null });
  };
  // A protobuf map has no order.
  const entries = [...signature.map(field, (entry) => entry.message(2))].sort(([a], [b]) => (a < b ? -1 : 1));
  for (const [key, info] of entries) {
    if (info.count(4)) {
      ['values', 'indices', 'denseShape'].forEach((part, i) => {
        ports.set(`${key}/${part}`, { tensor: info.message(4).text(i + 1), dtype: undefined, shape: null });
      });
    } else if (info.count(5)) {
      for (const [i, component] of info.message(5).messages(2).entries()) add(`${key}/${i}`, component);
    } else add(key, info);
  }
  return ports;
}

/** The file name that each asset's node stands for. TensorFlow 1 lists them in a collection. */
function readAssetNodes(metaGraph: Message, collection: Message | undefined): Map<string, string> {
  const packed = collection?.message(5).messages(1) ?? [];
  const assets = [...metaGraph.messages(META_GRAPH.assets), ...packed.map((any) => any.message(2))];
  return new Map(assets.map((asset) => [parseReference(asset.message(1).text(1)).node, asset.text(2)]));
}

async function loadAssets(loader: Loader, folder: Folder, names: string[]): Promise<ModelDef['assets']> {
  const load = async (name: string): Promise<[string, () => Uint8Array]> => {
    try {
      const { bytes, fail } = await loader.read(folder, `assets/${name}`);
      const standIn = describeStandIn(memorySource(bytes));
      // A vocabulary is text, and may well start with a word such as <pad>.
      if (
        /^(version https:\/\/git-lfs|\s*<(!doctype html|html|\?xml))/i.test(
          String.fromCharCode(...bytes.subarray(0, 32)),
        )
      ) {
        return [name, () => fail(`it is ${standIn ?? 'an error page'}`)];
      }
      return [name, () => bytes];
    } catch (error) {
      if (!(error instanceof MissingFile)) throw error;
      // As in TensorFlow, an asset that nothing opens may be missing.
      const refuse = (): never => {
        throw error;
      };
      return [name, refuse];
    }
  };
  for (const name of names) loader.checkPath(folder, name);
  return new Map(await inBatches(names, load));
}

async function loadRestored(
  loader: Loader,
  folder: Folder,
  metaGraph: Message,
  graph: GraphDef,
): Promise<ModelDef['restored']> {
  const restoreOp = metaGraph.message(META_GRAPH.saver).text(3);
  const traced = restoreOp ? traceRestore(graph, restoreOp, metaGraph.fail) : undefined;
  if ((traced?.size ?? variablesOf(graph).length) === 0) return new Map();
  // With no saver, the init op may be what sets the variables.
  const index = await loader.read(folder, `${CHECKPOINT}.index`).catch((error) => {
    if (traced || !(error instanceof MissingFile)) throw error;
  });
  if (!index) return new Map();
  const { bundle, shards } = await loadShards(loader, folder, CHECKPOINT, index);
  const saved = traced ?? matchByName(graph, bundle);
  return new Map(
    [...saved].map(([node, tensors]) => [node, () => tensors.map(({ key, slice }) => bundle.read(key, shards, slice))]),
  );
}

/** Reads a `SavedModel` message, and the checkpoint and assets in its folder. */
export async function readSavedModel(
  savedModel: Message,
  loader: Loader,
  folder: Folder,
  tags: readonly string[] | undefined,
): Promise<ModelDef> {
  const metaGraph = chooseMetaGraph(savedModel, tags);
  const graph = readGraph(metaGraph.message(META_GRAPH.graph));
  const collections = metaGraph.map(META_GRAPH.collections, (entry) => entry.message(2));
  const signatures = metaGraph.map<SignatureDef>(META_GRAPH.signatures, (entry) => {
    const signature = entry.message(2);
    return { inputs: readPorts(signature, 1), outputs: readPorts(signature, 2) };
  });
  const initOp = signatures.get(INIT_SIGNATURE)?.outputs.get(INIT_SIGNATURE)?.tensor;
  const legacyInit =
    collections.get('saved_model_main_op') ?? collections.get('legacy_init_op') ?? collections.get('table_initializer');
  const targets = initOp ? [initOp] : (legacyInit?.message(1).texts(1) ?? []);
  signatures.delete(INIT_SIGNATURE);
  signatures.delete('__saved_model_train_op');

  const assetNodes = readAssetNodes(metaGraph, collections.get('saved_model_assets'));
  checkLimit(assetNodes.size, MOST_FILES, 'assets', savedModel.fail);
  const [restored, assets] = await Promise.all([
    loadRestored(loader, folder, metaGraph, graph),
    loadAssets(loader, folder, [...new Set(assetNodes.values())]),
  ]);
  const initializer = targets.length > 0 ? { graph, targets, captures: new Map() } : undefined;
  return { format: 'SavedModel', graph, signatures, restored, initializer, assetNodes, assets };
}
