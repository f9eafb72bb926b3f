// From any model to one signature of it that TensorFlow.js can run, and to that format's files.

import { cast, equal, reduceAll } from '../../api/index.js';
import { type Fail, failIn } from '../../formats/failure.js';
import type { Manifest } from '../../formats/manifest-writer.js';
import type { TensorDef } from '../../formats/tensor-def.js';
import { elementCount, storedCount, tensorOf } from '../../formats/tensor-def.js';
import type {
  GraphDef,
  ModelDef,
  NodeDef,
  PortDef,
  SignatureDef,
} from '../../models/frontends/tensorflow/definition.js';
import {
  enumOf,
  graphJson,
  shapeJson,
  signatureJson,
  typeJson,
} from '../../models/frontends/tensorflow/files/graph-json-writer.js';
import { parseReference } from '../../models/frontends/tensorflow/files/references.js';
import { mapTensors, reachable } from '../../models/frontends/tensorflow/prune.js';
import { importModel } from '../../models/frontends/tensorflow/signatures.js';
import { describeUnsupported, type ModelPort } from '../../models/program.js';
import { dtypeInfo } from '../../runtime/dtypes.js';
import { quote } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import { plainDef } from '../models/narrow.js';
import type { Context } from '../weights/context.js';
import { Flattener } from './flatten.js';
import { fold } from './fold.js';
import { withItemsReturned } from './loops.js';
import { dtypesOf, lacking, rewritten, type ShapeOf } from './support.js';
import { tableInitializer, withTables } from './tables.js';

/** The signature with every port's dtype and shape; for a model without any, its own inputs and outputs. */
function chooseSignature(caller: string, model: ModelDef, name: string | undefined, fail: Fail): SignatureDef {
  const { importer, signatures, main } = importModel(caller, model);
  importer.graph.dispose();
  const listed = [...signatures.keys()].map(quote).join(', ') || 'none';
  const bound =
    name === undefined
      ? main
      : (signatures.get(name) ?? fail(`there is no signature ${quote(name)}; the model has ${listed}`));
  const { inputs, outputs, unsupportedOps } = bound.description;
  if (unsupportedOps.length > 0) fail(`the model ${describeUnsupported(unsupportedOps)}`, 'UNSUPPORTED_OP');
  const declared = model.signatures.get([...signatures].find(([, each]) => each === bound)?.[0] ?? '');
  const portsOf = (ports: readonly ModelPort[], side: keyof SignatureDef): Map<string, PortDef> =>
    new Map(
      ports.map(({ name, dtype, shape }) => [
        name,
        { tensor: declared?.[side].get(name)?.tensor ?? name, dtype, shape },
      ]),
    );
  return { inputs: portsOf(inputs, 'inputs'), outputs: portsOf(outputs, 'outputs') };
}

const withIndex = (tensor: string): string => (/:\d+$/.test(tensor) ? tensor : `${tensor}:0`);

/** Makes each input a placeholder, whatever fed it in Python, and cuts off what lay behind. */
function withPlaceholders(graph: GraphDef, inputs: SignatureDef['inputs']): GraphDef {
  const fed = new Map([...inputs.values()].map((port) => [parseReference(port.tensor).node, port]));
  const nodes = graph.nodes.map((node): NodeDef => {
    const { dtype, shape = null } = fed.get(node.name) ?? {};
    if (!dtype || node.op === 'PlaceholderWithDefault') return node;
    return {
      name: node.name,
      op: 'Placeholder',
      inputs: [],
      attrs: new Map([
        ['dtype', { type: enumOf(dtype) }],
        ['shape', { shape }],
      ]),
    };
  });
  return { ...graph, nodes };
}

/** A tensor in a form that TensorFlow.js reads: whole, and in one of its dtypes. */
function readable(tensor: TensorDef, fail: Fail): TensorDef {
  const { dtype, shape, narrowing } = tensor;
  const held = /^(int|uint)$/.test(dtypeInfo(dtype).kind) ? 'int32' : dtype;
  const isItsOwn = !narrowing || narrowing.dtype === 'float16' || narrowing.scale !== undefined;
  if (held === dtype && isItsOwn && storedCount(tensor) >= elementCount(shape)) return tensor;
  return tidy(() => {
    const x = tensorOf(tensor, fail);
    if (held === dtype) return plainDef(x);
    const values = cast(x, held);
    if (!reduceAll(equal(cast(values, dtype), x)).item())
      fail(`TensorFlow.js lacks ${dtype}, and its values do not fit int32`, 'UNSUPPORTED_OP');
    return plainDef(values);
  });
}

function rewrittenGraph(graph: GraphDef, shapeOf: ShapeOf): GraphDef {
  const rewrite = (nodes: readonly NodeDef[]): NodeDef[] => nodes.flatMap((node) => rewritten(node, shapeOf));
  const functions = [...graph.functions].map(([name, read]) => ({ ...read(), name, nodes: rewrite(read().nodes) }));
  return {
    ...graph,
    nodes: rewrite(graph.nodes),
    functions: new Map(functions.map((func) => [func.name, () => func])),
  };
}

const allNodes = ({ nodes, functions }: GraphDef): NodeDef[] => [
  ...nodes,
  ...[...functions.values()].flatMap((read) => read().nodes),
];

/** Refuses a model that TensorFlow.js could not run, with all that it lacks. */
export function forTensorFlowJs(caller: string, model: ModelDef, name: string | undefined, context: Context): ModelDef {
  const { reject } = context;
  const { inputs, outputs } = chooseSignature(caller, model, name, reject);
  const flattener = new Flattener(model, withPlaceholders(withTables(model).graph, inputs), reject);
  const flat = flattener.flatten([...outputs.values(), ...inputs.values()].map(({ tensor }) => tensor));
  const [effect] = flattener.effects;
  if (effect)
    reject(
      `TensorFlow.js lacks ${effect.op}: it cannot keep state between calls, as ${quote(effect.name)} does`,
      'UNSUPPORTED_OP',
    );
  const tensors = flat.tensors.map(withIndex);
  const moved = (ports: SignatureDef['inputs'], first: number) =>
    new Map([...ports].map(([key, port], i) => [key, { ...port, tensor: tensors[first + i] }]));
  const signatures = new Map([
    ['serving_default', { inputs: moved(inputs, outputs.size), outputs: moved(outputs, 0) }],
  ]);
  const needed = reachable(flat.nodes, tensors);
  const initializer = tableInitializer(
    model,
    new Set(needed.filter(({ op }) => op === 'HashTableV2').map((node) => node.name)),
    reject,
  );
  const graph = { ...model.graph, nodes: needed, functions: flattener.functions };
  const frozen: ModelDef = { ...model, graph, signatures, initializer, restored: new Map(), assetNodes: new Map() };

  const { nodes, shapeOf } = fold(caller, frozen);
  const main = rewrittenGraph(withItemsReturned({ ...graph, nodes: reachable(nodes, tensors) }, reject), shapeOf);
  const filler = initializer && { ...initializer, graph: rewrittenGraph(initializer.graph, () => undefined) };
  const all = [...allNodes(main), ...(filler ? allNodes(filler.graph) : [])];
  const missing = lacking(all, shapeOf);
  if (missing.length > 0) {
    reject(
      `TensorFlow.js lacks what the model needs: ${missing.join(', ')}. To run it here, load it as it is, or quantize it`,
      'UNSUPPORTED_OP',
    );
  }
  if (all.some((node) => node.op !== 'Const' && dtypesOf(node).includes('int64'))) {
    context.warn({
      kind: 'precision',
      message: 'TensorFlow.js lacks int64, and will compute in int32 where the model uses it',
    });
  }
  return mapTensors({ ...frozen, graph: main, initializer: filler }, (tensor, node) =>
    readable(tensor, failIn(reject, node)),
  );
}

/** The contents of model.json but for the manifest, which gets each constant under its node's name. */
export function tensorFlowJsJson({ graph, signatures, initializer }: ModelDef, manifest: Manifest): object {
  const listed = new Set<string>();
  const writeTensor = (tensor: TensorDef, node: string): object => {
    if (!listed.has(node)) listed.add(manifest.add(node, tensor));
    return { tensor: { dtype: typeJson(enumOf(tensor.dtype)), tensorShape: shapeJson(tensor.shape) } };
  };
  return {
    format: 'graph-model',
    generatedBy: 'TensorFlow',
    convertedBy: 'tensorcast',
    signature: signatureJson(signatures.get('serving_default') as SignatureDef),
    modelTopology: graphJson(graph, writeTensor),
    modelInitializer: initializer && graphJson(initializer.graph, writeTensor),
  };
}
