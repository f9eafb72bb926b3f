// A TensorFlow graph as a program.

import type { AnyNode, GraphNode } from '../../../graph/node.js';
import type { Program, ProgramGraph } from '../../program.js';
import type { ModelDef } from './definition.js';
import { parseReference } from './files/references.js';
import { storeGraph } from './files/stored-graph.js';
import { unsupportedBehind } from './import/edge.js';
import { withConverters } from './optional/load.js';
import { mapTensors, pruned } from './prune.js';
import { importModel } from './signatures.js';

function graphOf(caller: string, model: ModelDef): ProgramGraph {
  const { importer, signatures, main } = importModel(caller, model);
  const all = [main, ...signatures.values()];
  const edges = new Map(all.flatMap(({ endpoints }) => endpoints.map(({ node, edge }) => [node, edge])));
  const initializers: GraphNode[] = [];
  return {
    graph: importer.graph,
    signatures,
    main,
    initializers() {
      for (const edge of importer.cells.startup.splice(0)) {
        if (unsupportedBehind([edge]).length === 0) initializers.push(edge.value as GraphNode);
      }
      return initializers;
    },
    find(name, { outputs }): AnyNode | undefined {
      const roots = [...outputs.values()].map((node) => parseReference(node.name).node);
      const found = importer.has(name) ? importer.importTensor(name) : importer.findInCalls(name, roots);
      if (found) edges.set(found.node, found.edge);
      return found?.node;
    },
    nodeOf: (tensor) => importer.constants.find(tensor),
    lacking: (fetches, fed) =>
      unsupportedBehind(
        fetches.flatMap((node) => edges.get(node) ?? []),
        fed,
      ),
    isUsable: () => all.some(({ isUsable }) => isUsable),
    finishLoading: () => importer.finishLoading(),
  };
}

function programOf(model: ModelDef, isPruned: boolean): Program {
  const needed = (): ModelDef => (isPruned ? model : pruned(model));
  return {
    format: model.format,
    build: (caller) => graphOf(caller, model),
    mapWeights: (change) => programOf(mapTensors(needed(), change), true),
    store: (manifest) => storeGraph(needed(), manifest),
  };
}

/** Imports any optional converters that the model needs first. */
export async function tensorFlowProgram(model: ModelDef): Promise<Program> {
  return programOf(await withConverters(model), false);
}
