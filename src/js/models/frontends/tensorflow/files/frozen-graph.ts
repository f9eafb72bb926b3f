import { memorySource } from '../../../../formats/bytes.js';
import { diagnose, identify } from '../../../../formats/identify.js';
import { Message } from '../../../../formats/protobuf/message.js';
import { recognizeForeignModel, recognizeForeignName, recognizeModel } from '../../../../formats/recognize.js';
import type { LoadedFile } from '../../../../formats/sources/loader.js';
import type { GraphDef, ModelDef } from '../definition.js';
import { readGraph } from './graph-proto.js';

/** Says what a file that is no model is instead. `damage` is why it did not parse, if it began as one. */
export function refuseFormat({ bytes, fail }: LoadedFile, name: string, damage?: unknown): never {
  const source = memorySource(bytes);
  const foreign = recognizeForeignModel(source);
  const weights = identify(source);
  if (weights && !foreign) fail(`not a model: it is a .${weights} file, which holds weights and no graph`);
  // A file that starts as a model does and then fails to parse is a damaged one.
  const diagnosis = recognizeModel(source) ? 'damaged' : diagnose(source);
  const other = foreign ?? (diagnosis.startsWith('damaged') ? recognizeForeignName(name) : diagnosis);
  if (damage && !other) throw damage;
  return fail(`not a SavedModel, frozen graph or TensorFlow.js graph model: it is ${other ?? diagnosis}`);
}

/** The bytes of a GraphDef, with any other file named for what it is. */
export function readGraphFile(file: LoadedFile, name = ''): GraphDef {
  if (file.bytes[0] === 0x08 && file.bytes[1] === 1) file.fail('it is a SavedModel; open its folder with loadModel');
  try {
    const graph = readGraph(new Message(file.bytes, file.fail));
    if (graph.nodes.length > 0 && graph.nodes.every((node) => node.name && /^[\w>]+$/.test(node.op))) return graph;
  } catch (error) {
    refuseFormat(file, name, error);
  }
  return refuseFormat(file, name);
}

/** A graph with nothing beside it. Its tables are filled by ops of its own, which a session would run first. */
export function frozenModel(graph: GraphDef): ModelDef {
  const none = new Map<string, never>();
  const targets = graph.nodes
    .filter(({ op }) => /^(InitializeTable|LookupTableImport)/.test(op))
    .map(({ name }) => name);
  const initializer = targets.length > 0 ? { graph, targets, captures: none } : undefined;
  const parts = { signatures: none, restored: none, assetNodes: none, assets: none };
  return { format: 'frozen graph', graph, ...parts, initializer, byteLength: 0 };
}
