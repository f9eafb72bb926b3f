// The families of converters that few models need. Each is imported when a model holds one of its ops.

import type { Converters } from '../converters/converter.js';
import { OPTIONAL_OPS } from '../converters/registry.js';
import type { GraphDef, ModelDef, NodeDef } from '../definition.js';
import { calleesOf } from '../import/library.js';
import { addConverters } from '../rules/index.js';

export type Family = keyof typeof OPTIONAL_OPS;

const IMPORTS: Record<Family, () => Promise<{ converters(): Converters }>> = {
  examples: () => import('./examples.js'),
  gradients: () => import('./gradients.js'),
  numbers: () => import('./numbers.js'),
  pictures: () => import('./pictures.js'),
  recurrent: () => import('./recurrent.js'),
  regex: () => import('./regex.js'),
  sparse: () => import('./sparse.js'),
  text: () => import('./text.js'),
  windows: () => import('./windows.js'),
};

/** The saver is never run, and matches its path against a regular expression. */
const isSaver = ({ name, inputs }: NodeDef): boolean =>
  /^save(_\d+)?\//.test(name) || inputs.includes('saver_filename');

/** The ops of a graph, and of the functions that it can call. */
function opsIn({ nodes, functions }: GraphDef): string[] {
  const bodies = new Set<readonly NodeDef[]>([nodes.filter((node) => !isSaver(node))]);
  const called = new Set<string>();
  for (const body of bodies) {
    for (const name of body.flatMap((node) => calleesOf(node, functions))) {
      if (!called.has(name)) bodies.add(functions.get(name)?.().nodes ?? []);
      called.add(name);
    }
  }
  return [...bodies].flatMap((body) => body.map(({ op }) => op));
}

export async function loadFamiliesOf(ops: ReadonlySet<string>): Promise<void> {
  const needed = (Object.keys(IMPORTS) as Family[]).filter((family) =>
    OPTIONAL_OPS[family].split(' ').some((op) => ops.has(op)),
  );
  for (const family of await Promise.all(needed.map((family) => IMPORTS[family]()))) addConverters(family.converters);
}

/** Gives the model back once it can be imported. */
export async function withConverters(model: ModelDef): Promise<ModelDef> {
  const graphs = new Set([model.graph, model.initializer?.graph ?? model.graph]);
  await loadFamiliesOf(new Set([...graphs].flatMap(opsIn)));
  return model;
}
