import { failFor } from '../../../formats/failure.js';
import type { Graph } from '../../../graph/graph.js';
import { checkBytes } from '../../../runtime/arguments.js';
import { OPTIONAL_OPS } from './converters/registry.js';
import { frozenModel, readGraphFile } from './files/frozen-graph.js';
import { ModelImporter } from './import/model-importer.js';
import { addAllConverters } from './optional/all.js';
import { rules } from './rules/index.js';

/**
 * The graph in a serialized `GraphDef`, with TensorFlow's names for its nodes. An op that is not supported is refused
 * only by a run that needs it, so a node after it can be fed instead.
 */
export function importGraphDef(bytes: ArrayBufferLike | ArrayBufferView): Graph {
  const caller = 'importGraphDef';
  const model = frozenModel(readGraphFile({ bytes: checkBytes(caller, bytes), fail: failFor(caller) }));
  addAllConverters();
  const importer = new ModelImporter(caller, model, { specializes: false, assigned: new Set() });
  try {
    for (const { name } of importer.outerNodes()) importer.importNode(name);
    return importer.graph;
  } catch (error) {
    importer.graph.dispose();
    throw error;
  }
}

/** The names of the TensorFlow ops that a model may hold, in alphabetical order. */
export function supportedOps(): string[] {
  const optional = Object.values(OPTIONAL_OPS).flatMap((ops) => ops.split(' '));
  return [...new Set([...rules().keys(), ...optional])].sort();
}
