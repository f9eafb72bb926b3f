import { Message } from '../../../../formats/protobuf/message.js';
import type { LoadedFile } from '../../../../formats/sources/loader.js';
import { refuseFormat } from '../../../refuse-format.js';
import type { GraphDef, ModelDef } from '../definition.js';
import { readGraph } from './graph-proto.js';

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
  return { format: 'frozen graph', graph, ...parts, initializer };
}
