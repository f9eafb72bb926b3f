// Imports what a model's signatures reach.

import type { GraphNode } from '../../../graph/node.js';
import type { BoundSignature } from '../../program.js';
import { describePort } from '../../program-builder.js';
import type { ModelDef, NodeDef, PortDef } from './definition.js';
import { parseReference, unreadNodes } from './files/references.js';
import { unsupportedBehind } from './import/edge.js';
import type { Endpoint } from './import/model-importer.js';
import { ModelImporter } from './import/model-importer.js';

/** A signature with the edges behind its outputs. */
export interface ImportedSignature extends BoundSignature {
  readonly endpoints: readonly Endpoint[];
  /** Whether any of it can be run. */
  readonly isUsable: boolean;
}

export interface ImportedModel {
  readonly importer: ModelImporter;
  readonly signatures: ReadonlyMap<string, ImportedSignature>;
  /** The default signature, or the graph's own inputs and outputs. */
  readonly main: ImportedSignature;
}

const NO_SIGNATURES =
  "the SavedModel has no signatures; save it again with model.export('folder'), " +
  "or with tf.saved_model.save(model, 'folder', signatures=function)";

type Port = readonly [name: string, endpoint: Endpoint, declared?: PortDef];

const hasValue = ([, { node, edge }]: Port): boolean => node.dtype !== null && node.dtype !== 'variant' && !edge.isDead;

function bindPorts(importer: ModelImporter, inputs: readonly Port[], outputs: readonly Port[]): ImportedSignature {
  const fed = new Set(inputs.map(([, { node }]) => node));
  const lacking = (ports: readonly Port[]): string[] =>
    importer.standIns.length > 0
      ? unsupportedBehind(
          ports.map(([, { edge }]) => edge),
          fed,
        )
      : [];
  const describe = (ports: readonly Port[]) =>
    Object.freeze(
      ports
        .filter(hasValue)
        .map(([name, { node }, declared]) => describePort({ name, node: node as GraphNode, shape: declared?.shape })),
    );
  const unsupportedOps = Object.freeze(lacking(outputs));
  const nodes = (ports: readonly Port[]) => new Map(ports.map(([name, { node }]) => [name, node]));
  return {
    description: Object.freeze({ inputs: describe(inputs), outputs: describe(outputs), unsupportedOps }),
    inputs: nodes(inputs),
    outputs: nodes(outputs),
    endpoints: outputs.map(([, endpoint]) => endpoint),
    isUsable: unsupportedOps.length === 0 || outputs.slice(0, 100).some((port) => lacking([port]).length === 0),
  };
}

/** Without signatures, the inputs are the placeholders, and the outputs are the nodes that nothing reads. */
function bindWholeGraph(importer: ModelImporter, model: ModelDef): ImportedSignature {
  // TensorFlow 1's savers are no part of what a model computes.
  const outer = importer.outerNodes().filter(({ name }) => !(model.restored.size > 0 && /^save(_\d+)?\//.test(name)));
  const unread = new Set(unreadNodes(model.graph.nodes));
  for (const { name } of outer) importer.importNode(name);
  const portsOf = ({ name }: { name: string }): Port[] =>
    importer.importNode(name).map((endpoint, i) => [i === 0 ? name : `${name}:${i}`, endpoint]);
  const inputs = outer.filter(({ op }) => op.startsWith('Placeholder')).flatMap(portsOf);
  const ends = outer.filter((node) => unread.has(node) && !/^(Placeholder|Save|Restore)/.test(node.op));
  // Freezing leaves stray constants behind, and loops and branches leave their counters and pivots.
  const ops = new Map(outer.map(({ name, op }) => [name, op]));
  const isLeftOver = ({ op, inputs }: NodeDef): boolean =>
    /^(Const|Exit|Switch)$/.test(op) ||
    (op === 'Identity' && ops.get(parseReference(inputs[0] ?? '').node) === 'Switch');
  const computed = ends
    .filter((node) => !isLeftOver(node))
    .flatMap(portsOf)
    .filter(hasValue);
  return bindPorts(
    importer,
    inputs.filter(hasValue),
    computed.length > 0 ? computed : ends.flatMap(portsOf).filter(hasValue),
  );
}

/** TensorFlow.js's converter may leave the real inputs out of the signature. They have no default, and none lists them. */
function unlistedInputs(importer: ModelImporter, model: ModelDef): Port[] {
  const listed = [...model.signatures.values()].flatMap(({ inputs }) => [...inputs.values()]);
  const known = new Set(listed.map(({ tensor }) => parseReference(tensor).node));
  return importer.graph
    .inputs()
    .filter((node) => 'inputs' in node && node.inputs.length === 0 && !known.has(node.name))
    .map(({ name }) => [name, importer.importTensor(name)]);
}

function bindAll(importer: ModelImporter, model: ModelDef): ImportedModel {
  const isSaved = model.format === 'SavedModel';
  // Without a signature, a TensorFlow 2 graph holds nothing but its saver.
  if (isSaved && model.signatures.size === 0 && importer.has('saver_filename')) importer.fail(NO_SIGNATURES);
  importer.initialize(model);
  const signatures = new Map<string, ImportedSignature>();
  const portsOf = (ports: Iterable<[string, PortDef]>): Port[] =>
    Array.from(ports, ([name, port]) => [name, importer.importTensor(port.tensor), port]);
  for (const [name, { inputs, outputs }] of [...model.signatures].sort(([a], [b]) => (a < b ? -1 : 1))) {
    // TensorFlow.js's converter prunes an input that nothing reads, and leaves it in the signature.
    const given = portsOf([...inputs].filter(([, { tensor }]) => isSaved || importer.has(tensor)));
    const results = portsOf(outputs);
    if (!isSaved) given.push(...unlistedInputs(importer, model));
    signatures.set(name, bindPorts(importer, given, results));
  }
  const [first] = signatures.values();
  return {
    importer,
    signatures,
    main: signatures.get('serving_default') ?? signatures.get('default') ?? first ?? bindWholeGraph(importer, model),
  };
}

/** Imports with every variable a constant, and again if some turn out to be assigned. The caller disposes of the graph. */
export function importModel(caller: string, model: ModelDef): ImportedModel {
  const assigned = new Set<string>();
  for (let attempt = 0; ; attempt++) {
    const importer = new ModelImporter(caller, model, { specializes: true, assigned });
    try {
      const imported = bindAll(importer, model);
      if (importer.cells.assignedConstants.size === 0) return imported;
    } catch (error) {
      importer.graph.dispose();
      throw error;
    }
    importer.graph.dispose();
    // A variable that changes may open a branch that assigns another, and so on; a second miss gives up on constants.
    for (const key of importer.cells.assignedConstants) assigned.add(key);
    if (attempt > 0) for (const key of importer.cells.keys()) assigned.add(key);
  }
}
