// Imports one node whose inputs are there: picks its converter, and sees to names, control edges and dead branches.

import { group, merge } from '../../../../graph/control.js';
import { type AnyNode, GraphNode } from '../../../../graph/node.js';
import * as ops from '../../../../lib/ops.js';
import { rethrow, TensorcastError } from '../../../../runtime/errors.js';
import type { NodeDef } from '../definition.js';
import { leaveFrame } from '../rules/frame-loops.js';
import { callFunction } from '../rules/functions.js';
import { inputCountOf, rules } from '../rules/index.js';
import { DEAD, type Edge, edgeOf, guardsOf, type Imported, isGuarded } from './edge.js';
import { plainOp } from './frames.js';
import type { Scope } from './scope.js';
import { after, type Rule, Step } from './step.js';
import { mayFailForStandIn, unsupportedOutputs } from './unsupported.js';

/** Their outputs are independent of one another, so waiting for the node is waiting only for its effects. */
const COMPOUND = /Call$|If$|Case$|While$|Switch$/;

function ruleFor({ scope, node, importer, inputs, attrs }: Step): Rule | undefined {
  const given = scope.func ? undefined : importer.given(node.name, scope.isTop);
  if (given) return () => [given];
  if (scope.library.has(node.op)) return (step) => callFunction(step, node.op, step.inputs);
  const rule = rules().get(node.op);
  const count = inputCountOf(node.op) ?? inputs.length;
  if (rule && inputs.length !== count) attrs.fail(`it has ${inputs.length} inputs, not ${count}`);
  return rule;
}

/** The node's outputs, or stand-ins for them if it cannot be run. */
function outputsOf(step: Step): readonly Edge[] {
  const { node, importer } = step;
  const standInsBefore = importer.standIns.length;
  try {
    return ruleFor(step)?.(step) ?? unsupportedOutputs(step, node.op);
  } catch (error) {
    // A refusal that names its node passes through the calls around that.
    if (!(error instanceof TensorcastError) || error.context.node !== undefined || error.code === 'INVALID_FILE') {
      throw error;
    }
    const { code, detail } = error;
    if (mayFailForStandIn(step, code, standInsBefore)) return unsupportedOutputs(step, undefined);
    const isLacking = code === 'UNSUPPORTED_OP' || (code === 'INVALID_DTYPE' && importer.specializes);
    if (isLacking) return unsupportedOutputs(step, `${node.op} (${detail})`);
    return rethrow(error, { caller: importer.caller, node: step.name, op: node.op });
  }
}

/** At most one edge that stands for all the guarded ones, so that wide nodes do not copy long lists about. */
function joined(step: Step, edges: readonly Edge[]): Edge[] {
  const sources = edges.filter(isGuarded);
  if (sources.length <= 1) return sources;
  const guards = guardsOf(sources);
  return [edgeOf(undefined, sources, guards.length > 1 ? [group(step.builder, guards)] : guards)];
}

/** Makes an output wait for `waits`. */
function settle(step: Step, edge: Edge, waits: readonly Edge[]): Edge {
  if (waits.length === 0 || edge.isDead) return edge;
  const sources = [edge, ...waits];
  if (!(edge.value instanceof GraphNode)) return edgeOf(edge.value, sources, guardsOf(joined(step, sources)));
  const value = after(guardsOf(waits), edge.value);
  return edgeOf(value, sources, [value]);
}

/** The node that a fetch of an output gives: for a TensorFlow 1 variable its value, and for other handles nothing. */
function visibleNode(step: Step, edge: Edge): AnyNode {
  const { value } = edge;
  if (value instanceof GraphNode) return value;
  const isReadable = value?.kind === 'asset' || (value?.kind === 'variable' && step.node.op !== 'VarHandleOp');
  return isReadable ? after(edge.guards, step.valueOf(edge)) : group(step.builder, edge.guards);
}

/** An edge that runs `edge`, and is alive even if that is dead. */
function alwaysAlive({ builder }: Step, edge: Edge): Edge {
  const alive = ops.identity(true) as GraphNode;
  return edgeOf(undefined, [edge], merge(builder, [after(edge.guards, alive), alive]).slice(0, 1));
}

/** What the node waits for, besides the values that it reads. */
function waitsOf(step: Step, controls: readonly Edge[], isCompound: boolean): Edge[] {
  const op = plainOp(step.node);
  if (op === 'Merge') return controls.filter(isGuarded).map((edge) => alwaysAlive(step, edge));
  // A handle is no node, so its user must wait for what lies behind it. All of a call dies with any of its inputs.
  const inputs = step.inputs.filter(({ value }) => !(value instanceof GraphNode) || (isCompound && op !== 'Switch'));
  return [...controls, ...inputs];
}

function build(step: Step, controls: readonly Edge[]): Imported {
  const { scope, node, builder } = step;
  const isCompound = COMPOUND.test(node.op) || scope.library.has(node.op);
  let outputs: readonly Edge[] = [];
  let done = DEAD;
  const visible = builder.named(step.name, () => {
    const waits = joined(step, waitsOf(step, controls, isCompound));
    const made = builder.withControls(guardsOf(waits), () => outputsOf(step));
    const effects = joined(step, [...waits, ...step.effects]);
    outputs = made.map((edge) => settle(step, edge, effects));
    const ran = joined(step, [...effects, ...(isCompound && !made[0]?.isStandIn ? [] : outputs)]);
    if (made.length === 0 || !made.every((edge) => edge.isDead)) done = edgeOf(undefined, ran, guardsOf(ran));
    return scope.isTop ? (outputs.length > 0 ? outputs : [done]).map((edge) => visibleNode(step, edge)) : [];
  });
  const rename = (edge: Edge, i: number): Edge =>
    edge.value instanceof GraphNode && visible[i] && visible[i] !== edge.value
      ? edgeOf(visible[i] as GraphNode, [edge], isGuarded(edge) ? [visible[i]] : [])
      : edge;
  return { outputs: outputs.map(rename), done, visible };
}

export function convertNode(scope: Scope, node: NodeDef): Imported {
  if (!scope.func) scope.importer.countNodes(scope.library.inlinedSize(node));
  const isExit = node.op.endsWith('Exit') && plainOp(node) === 'Exit';
  const edges = isExit ? [leaveFrame(scope, node)] : node.inputs.map((input) => scope.edge(input));
  const isControl = (_: Edge, i: number): boolean => node.inputs[i].startsWith('^');
  const inputs = edges.filter((edge, i) => !isControl(edge, i));
  if (plainOp(node) !== 'Merge' && edges.some((edge) => edge.isDead)) return { outputs: [], done: DEAD };
  return build(new Step(scope, node, inputs), edges.filter(isControl));
}
