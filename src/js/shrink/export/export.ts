// Writes one signature of a built graph as a TensorFlow.js graph model. It knows no file format that a model came in.

import { closure } from '../../graph/closure.js';
import type { AnyNode, GraphNode } from '../../graph/node.js';
import type { Program, ProgramGraph } from '../../models/program.js';
import { describeUnsupported, weightsOf } from '../../models/program.js';
import { quote } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import { layerName, operandsOf } from '../walk.js';
import type { Context } from '../weights/context.js';
import { Branches } from './guards.js';
import { listFamilies } from './list-families.js';
import { Lowering, type Survey } from './lowering.js';
import { type ExportedModel, modelJson } from './model-json.js';
import { everyNode, resultNode, type TfNode, typeOf, type ValueType } from './nodes.js';
import { isHeld } from './rules/rule.js';

interface Port extends ValueType {
  readonly node: GraphNode;
}

interface Signature extends Pick<Survey, 'weights' | 'initialValues'> {
  readonly inputs: ReadonlyMap<string, Port>;
  readonly outputs: ReadonlyMap<string, Port>;
}

function lowerSignature(signature: Signature, { reject }: Context): [Map<string, TfNode>, Map<string, TfNode>] {
  const { inputs, outputs, weights, initialValues } = signature;
  const fed = new Map<AnyNode, Port>(Array.from(inputs.values(), (port) => [port.node, port]));
  const isCut = (node: AnyNode): boolean => fed.has(node) && node.record.kind !== 'placeholder';
  const roots = [...inputs.values(), ...outputs.values()].map(({ node }) => node);
  const all = closure(roots, (node) => (isCut(node) ? [] : [...operandsOf(node), ...node.record.controls]));
  const effect = all.find(({ record }) => record.kind === 'assignment');
  if (effect)
    reject(`TensorFlow.js cannot keep state between calls, as ${quote(layerName(effect))} does`, 'UNSUPPORTED_OP');

  const branches = new Branches(all);
  const conditionsOf = (node: AnyNode): AnyNode[] => Array.from(branches.of(node), ({ condition }) => condition);
  const needed = closure(roots, (node) => (isCut(node) ? [] : [...operandsOf(node), ...conditionsOf(node)]));
  const frozen = closure(
    needed.flatMap((node) => initialValues.get(node.record.variable ?? node) ?? []),
    operandsOf,
  );
  const lowering = new Lowering({ branches, lists: listFamilies(needed), weights, initialValues });
  try {
    const placeholders = new Map<AnyNode, TfNode>();
    for (const node of [...frozen, ...needed]) {
      const port = fed.get(node);
      if (port)
        placeholders.set(node, lowering.feed(port.node, port, isCut(node) ? undefined : node.record.operands[0]));
      else lowering.lower(node);
    }
    const resultOf = ({ node, shape }: Port): TfNode => {
      const wire = lowering.wireOf(node);
      return { ...resultNode(node.name, wire), results: [{ dtype: typeOf(wire).dtype, shape }] };
    };
    return [
      new Map(Array.from(inputs, ([key, { node }]) => [key, placeholders.get(node) as TfNode])),
      new Map(Array.from(outputs, ([key, port]) => [key, resultOf(port)])),
    ];
  } finally {
    lowering.dispose();
  }
}

/** Refuses with every op, variant of an op and dtype that TensorFlow.js lacks, each with the first node that needs it. */
function checkSupport(nodes: readonly TfNode[], context: Context): void {
  const missing = new Map<string, string[]>();
  for (const { name, lacks, results } of nodes) {
    if (lacks) missing.set(lacks, [...(missing.get(lacks) ?? []).slice(0, 2), name]);
    for (const { dtype } of results) if (!isHeld(dtype) && !missing.has(dtype)) missing.set(dtype, [name]);
  }
  if (missing.size > 0) {
    const listed = [...missing]
      .map(([what, names]) => `${what} (in ${[...new Set(names)].map(quote).join(', ')})`)
      .sort();
    context.reject(
      `TensorFlow.js lacks what the model needs: ${listed.join(', ')}. To run it here, load it as it is, or quantize it`,
      'UNSUPPORTED_OP',
    );
  }
  if (nodes.some(({ value, results }) => !value && results.some(({ dtype }) => dtype === 'int64'))) {
    context.warn({
      kind: 'precision',
      message: 'TensorFlow.js lacks int64, and will compute in int32 where the model uses it',
    });
  }
}

function signatureOf(program: Program, built: ProgramGraph, name: string | undefined, { reject }: Context): Signature {
  const listed = [...built.signatures.keys()].map(quote).join(', ') || 'none';
  const bound =
    name === undefined
      ? built.main
      : (built.signatures.get(name) ?? reject(`there is no signature ${quote(name)}; the model has ${listed}`));
  const { unsupportedOps } = bound.description;
  if (unsupportedOps.length > 0) reject(`the model ${describeUnsupported(unsupportedOps)}`, 'UNSUPPORTED_OP');
  const portsOf = (side: 'inputs' | 'outputs'): Map<string, Port> =>
    new Map(
      bound.description[side].map((port) => [port.name, { ...port, node: bound[side].get(port.name) as GraphNode }]),
    );
  const weights = [...weightsOf(program)].flatMap(([stored, weight]) => {
    const [node, moved] = [built.nodeOf(stored), built.transposedOf?.(stored)?.node];
    return node || moved ? [[node ?? (moved as GraphNode), { name: weight, stored: node && stored }] as const] : [];
  });
  const initialValues = built
    .initializers()
    .map(({ record }) => [record.variable as AnyNode, record.operands[0] as GraphNode] as const);
  return {
    inputs: portsOf('inputs'),
    outputs: portsOf('outputs'),
    weights: new Map(weights),
    initialValues: new Map(initialValues),
  };
}

/** The default signature is exported unless another is named. `program` must have come from `mapWeights`. */
export function exportSignature(
  caller: string,
  program: Program,
  name: string | undefined,
  context: Context,
): ExportedModel {
  const built = program.build(caller);
  try {
    return tidy(() => {
      const [inputs, outputs] = lowerSignature(signatureOf(program, built, name, context), context);
      checkSupport(everyNode([...inputs.values(), ...outputs.values()]), context);
      return modelJson(inputs, outputs, context.reject);
    });
  } finally {
    built.graph.dispose();
  }
}
