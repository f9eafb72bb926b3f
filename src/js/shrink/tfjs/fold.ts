// Works out the parts of a flat graph that depend on constants alone, and the shapes of the rest.

import { elementCount } from '../../formats/tensor-def.js';
import type { GraphNode } from '../../graph/node.js';
import { Session } from '../../graph/session.js';
import type { ModelDef, NodeDef } from '../../models/frontends/tensorflow/definition.js';
import { parseReference } from '../../models/frontends/tensorflow/files/references.js';
import { importModel } from '../../models/frontends/tensorflow/signatures.js';
import { tidy } from '../../runtime/scope.js';
import { plainDef } from '../models/narrow.js';
import { constantNode } from './flatten.js';
import type { ShapeOf } from './support.js';

const NEVER_FOLDED =
  /Placeholder|Random|Truncated|Multinomial|Table|TensorList|TensorArray|Enter|Exit|Switch|Merge|Iteration|LoopCond|If$|While$|Case$|NoOp/;
/** Folding may not make a file larger by more elements than this, as a Fill would. */
const MOST_GROWTH = 256;

/** Gives `model`'s nodes with the constant ones replaced. Their inputs are left for pruning. */
export function fold(caller: string, model: ModelDef): { nodes: NodeDef[]; shapeOf: ShapeOf } {
  const { importer } = importModel(caller, model);
  const session = new Session(importer.graph);
  const { nodes } = model.graph;
  const shapes = new Map<string, ReturnType<ShapeOf>>();
  const values = new Map<string, GraphNode>();
  try {
    for (const { name } of importer.outerNodes()) {
      const outputs = importer.importNode(name).map(({ node }) => node);
      for (const [i, { shape }] of outputs.entries()) shapes.set(i === 0 ? name : `${name}:${i}`, shape);
      if (outputs.length === 1 && outputs[0].dtype) values.set(name, outputs[0] as GraphNode);
    }
    const byName = new Map(nodes.map((node) => [node.name, node]));
    const sizeOf = (tensor: string): number =>
      elementCount((shapes.get(tensor) ?? [Number.NaN]).map((size) => size ?? Number.NaN));
    const constants = new Set<string>();
    // The core has its nodes in an order that they can run in.
    for (const [name] of [...values].sort(([, a], [, b]) => a.id - b.id)) {
      const { op, inputs } = byName.get(name) as NodeDef;
      const room = inputs.reduce((sum, input) => sum + sizeOf(input), MOST_GROWTH);
      const isPure = !NEVER_FOLDED.test(op) && inputs.every((input) => constants.has(input));
      if (isPure && (op === 'Const' || sizeOf(name) <= room)) constants.add(name);
    }
    const ports = [...model.signatures.values()].flatMap(({ outputs }) =>
      [...outputs.values()].map(({ tensor }) => tensor),
    );
    const read = [...ports, ...nodes.flatMap(({ name, inputs }) => (constants.has(name) ? [] : inputs))];
    const folded = [...new Set(read.map((tensor) => parseReference(tensor).node))].filter((name) =>
      constants.has(name),
    );
    tidy(() => {
      for (const name of folded) {
        let source = byName.get(name) as NodeDef;
        while (source.op === 'Identity') source = byName.get(source.inputs[0]) as NodeDef;
        // A weight that is only passed on stays in the form that it was stored in.
        const tensor =
          source.attrs.get('value')?.tensor ?? tidy(() => plainDef(session.run(values.get(name) as GraphNode)));
        byName.set(
          name,
          source.op === 'Const' && source.name !== name
            ? { name, op: 'Identity', inputs: [source.name], attrs: new Map() }
            : constantNode(name, tensor),
        );
      }
    });
    return { nodes: [...byName.values()], shapeOf: (tensor) => shapes.get(tensor) };
  } finally {
    session.dispose();
    importer.graph.dispose();
  }
}
