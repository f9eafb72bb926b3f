// Builds each signature of a file, after its initializers.
import { checkLimit, MOST_NODES } from '../../../formats/limits.js';
import type { AnyNode, GraphNode } from '../../../graph/node.js';
import * as ops from '../../../lib/ops.js';
import { typeNamed } from '../../../runtime/dtypes.js';
import type { BoundSignature } from '../../program.js';
import { buildingIn, type Port, type ProgramBuilder } from '../../program-builder.js';
import type { LiteModel, LiteOperator, LiteSignature, LiteSubgraph, LiteTensor } from './file/definition.js';
import { itemAt } from './file/read.js';
import { type Importer, SubgraphScope } from './importer.js';
import { Operand } from './operand.js';
import { gridOf, isQuantized } from './quantization.js';

/** The fields of each op's options that name a subgraph. */
const CALLEE_FIELDS = new Map([
  ['IF', [0, 1]],
  ['WHILE', [0, 1]],
  ['CALL_ONCE', [0]],
  ['STABLEHLO_COMPOSITE', [1]],
]);

function calleesOf({ model, fail }: Importer, { name, isCustom, options }: LiteOperator): LiteSubgraph[] {
  const fields = (!isCustom && CALLEE_FIELDS.get(name)) || [];
  return fields.map((field) => itemAt(model.subgraphs, options?.scalar(field, 'int32') ?? 0, 'subgraph', fail));
}

/** The subgraphs, and all that they call by ops that it `follows`. */
function reachedFrom(
  importer: Importer,
  roots: readonly LiteSubgraph[],
  follows = (_: LiteOperator) => true,
): LiteSubgraph[] {
  const reached = new Set(roots);
  for (const { operators } of reached) {
    importer.built += operators.length / 16;
    for (const callee of operators.filter(follows).flatMap((operator) => calleesOf(importer, operator)))
      reached.add(callee);
  }
  return [...reached];
}

function unsupportedIn(importer: Importer, subgraph: LiteSubgraph): string[] {
  const operators = reachedFrom(importer, [subgraph]).flatMap(({ operators }) => operators);
  return [...new Set(operators.filter((operator) => !importer.converterOf(operator)).map(({ name }) => name))].sort();
}

/** Without signatures, the ports of the first subgraph go by their tensors' names. */
function signaturesOf({ signatures, subgraphs: [subgraph] }: LiteModel): ReadonlyMap<string, LiteSignature> {
  if (signatures.size > 0) return signatures;
  const byName = (tensors: readonly LiteTensor[]): Map<string, LiteTensor> => {
    const ports = new Map<string, LiteTensor>();
    for (const [i, tensor] of tensors.entries())
      ports.set(tensor.name && !ports.has(tensor.name) ? tensor.name : `${tensor.name}#${i}`, tensor);
    return ports;
  };
  return new Map([
    ['serving_default', { subgraph, inputs: byName(subgraph.inputs), outputs: byName(subgraph.outputs) }],
  ]);
}

function portsOf(tensors: ReadonlyMap<string, LiteTensor>, nodeOf: (tensor: LiteTensor) => GraphNode): Port[] {
  return Array.from(tensors, ([name, tensor]) => {
    const grid = isQuantized(tensor) && tensor.quantization?.scales.length === 1 ? gridOf(tensor) : undefined;
    return { name, node: nodeOf(tensor), quantization: grid && { scale: grid.scale, zeroPoint: grid.zeroPoint } };
  });
}

function declare({ builder }: Importer, kind: 'placeholder' | 'unsupported', { dtype, shape }: LiteTensor): GraphNode {
  const node = builder.add({ kind, caller: kind, type: typeNamed(dtype), shape });
  if (kind === 'placeholder') builder.inputs.add(node);
  return node;
}

type Finder = (name: string, side: 'inputs' | 'outputs') => AnyNode | undefined;

/** Gives the function that finds any tensor of the signature. */
function addSignature(
  program: ProgramBuilder,
  importer: Importer,
  name: string,
  { subgraph, inputs, outputs }: LiteSignature,
): Finder {
  const fed = subgraph.inputs.map((tensor) => declare(importer, 'placeholder', tensor));
  const scope = new SubgraphScope(importer, subgraph, fed);
  const nodeOf = (tensor: LiteTensor): GraphNode => {
    const binding = scope.binding(tensor);
    return binding instanceof Operand
      ? (binding.value as GraphNode)
      : importer.fail('a handle cannot be fed or fetched', 'INVALID_ARGUMENT', { tensor: tensor.name });
  };
  program.addSignature(name, portsOf(inputs, nodeOf), portsOf(outputs, nodeOf), { effects: scope.effects });

  const tensors = new Map(
    subgraph.tensors.filter((tensor) => scope.has(tensor)).map((tensor) => [tensor.name, tensor]),
  );
  const found = { inputs: new Map<string, AnyNode>(), outputs: new Map<string, AnyNode>() };
  // As in the interpreter, the state moves on whatever is fetched.
  const afterEffects = (node: GraphNode): AnyNode =>
    scope.effects.length === 0
      ? node
      : (importer.builder.withControls(scope.effects, () => ops.identity(node)) as GraphNode);
  return (wanted, side) => {
    const tensor = tensors.get(wanted);
    if (tensor && !found[side].has(wanted)) {
      found[side].set(
        wanted,
        buildingIn(program.graph, () => (side === 'inputs' ? nodeOf(tensor) : afterEffects(nodeOf(tensor)))),
      );
    }
    return found[side].get(wanted);
  };
}

/** A signature that lacks ops is described, and never run. */
function describeSignature(
  program: ProgramBuilder,
  importer: Importer,
  name: string,
  signature: LiteSignature,
  unsupportedOps: string[],
): void {
  const inputs = portsOf(signature.inputs, (tensor) => declare(importer, 'placeholder', tensor));
  const outputs = portsOf(signature.outputs, (tensor) => declare(importer, 'unsupported', tensor));
  program.addSignature(name, inputs, outputs, { unsupportedOps });
}

export function addSignatures(program: ProgramBuilder, importer: Importer): void {
  const signatures = Array.from(signaturesOf(importer.model), ([name, signature]) => {
    checkLimit(importer.built, MOST_NODES, 'operators', importer.fail);
    return { name, signature, lacking: unsupportedIn(importer, signature.subgraph) };
  });
  const isInitializer = ({ name }: LiteOperator): boolean => name === 'CALL_ONCE';
  const roots = signatures.filter(({ lacking }) => lacking.length === 0).map(({ signature }) => signature.subgraph);
  const running = reachedFrom(importer, roots, (operator) => !isInitializer(operator));
  const calls = running.flatMap(({ operators }) => operators.filter(isInitializer));
  for (const initializer of new Set(calls.flatMap((call) => calleesOf(importer, call))))
    new SubgraphScope(importer, initializer, []);
  importer.state.declare(running);

  const finders = new Map<BoundSignature | undefined, Finder>();
  for (const { name, signature, lacking } of signatures) {
    if (lacking.length > 0) {
      describeSignature(program, importer, name, signature, lacking);
    } else {
      const finder = addSignature(program, importer, name, signature);
      finders.set(program.signatures.get(name), finder);
    }
  }
  program.find = (name, signature, side) => finders.get(signature)?.(name, side);
}
