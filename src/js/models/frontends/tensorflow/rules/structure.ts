import { bind } from '../../../../graph/dispatch/bind.js';
import { knownShape } from '../../../../graph/dispatch/integers.js';
import { GraphNode, type PartialShape } from '../../../../graph/node.js';
import * as ops from '../../../../lib/ops.js';
import { DataType } from '../../../../runtime/data-type.js';
import { typeNamed } from '../../../../runtime/dtypes.js';
import type { NodeDef } from '../definition.js';
import { type Edge, edgeOf } from '../import/edge.js';
import type { Rule, Rules, Step } from '../import/step.js';

/** Before this version of the format, a placeholder's `[]` meant any shape. */
const FIRST_WITH_SCALAR_PLACEHOLDERS = 22;

/** A declared shape, once its rank and sizes are known to be within the core's limits. */
export function checkShape(shape: PartialShape): PartialShape {
  for (const size of shape ?? []) knownShape('shape', [size ?? 0]);
  if (shape)
    knownShape(
      'shape',
      shape.map(() => 1),
    );
  return shape;
}

function placeholder(step: Step, shape: PartialShape): Edge[] {
  const { attrs, builder } = step;
  const declared = { type: typeNamed(attrs.dtype('dtype')), shape: checkShape(shape) };
  if (declared.type.info.kind === 'other' && declared.type.name !== 'string') {
    attrs.fail(`an input of ${declared.type.name}`, 'UNSUPPORTED_OP');
  }
  const node = builder.add({ kind: 'placeholder', caller: 'placeholder', inputs: step.values(), ...declared });
  if (step.scope.isTop) builder.inputs.add(node);
  return [step.output(node)];
}

/** Passes handles on. A TensorFlow 1 variable is read, though, as its `read` node does. */
const identity: Rule = (step) => {
  const { node, scope } = step;
  // That node shares the variable's own value, so that feeding the variable takes effect.
  const isPlainRead = node.inputs.length === 1 && scope.index.nodes.get(node.inputs[0])?.op.startsWith('Variable');
  const shared = isPlainRead ? scope.imported.get(node.inputs[0])?.visible?.[0] : undefined;
  if (shared) return [step.output(shared as GraphNode)];
  return step.inputs.map((edge, i) => {
    const isVariable = !(edge.value instanceof GraphNode) && edge.value?.kind === 'variable';
    const type = isVariable ? node.attrs.get('T') : undefined;
    return isVariable && (type?.type ?? type?.list?.type?.[i]) !== DataType.DT_RESOURCE
      ? step.output(step.value(i))
      : edge;
  });
};

export const forward: Rule = (step) => step.inputs;

export const structureRules = (): Rules => ({
  Const: ({ importer, attrs }) => [edgeOf(importer.constants.add(attrs.tensor('value')))],
  Placeholder: (step) => {
    const shape = step.attrs.shape('shape');
    return placeholder(
      step,
      shape?.length === 0 && step.attrs.producer < FIRST_WITH_SCALAR_PLACEHOLDERS ? null : shape,
    );
  },
  PlaceholderWithDefault: (step) => (step.scope.isTop ? placeholder(step, step.attrs.shape('shape')) : identity(step)),
  Identity: identity,
  IdentityN: identity,
  Snapshot: identity,
  StopGradient: (step) => [step.output(bind('stopGradient', step.values()) as GraphNode)],
  PreventGradient: identity,
  NoOp: () => [],
  // A model does not write to the terminal.
  Print: (step) => [step.output(step.value(0))],
  PrintV2: () => [],
  // Only as a message, which then goes without the tensors' values.
  StringFormat: (step) => {
    const isMessage = ({ op, name }: NodeDef): boolean =>
      /^(Assert|PrintV2|NoOp)$/.test(op) || name.endsWith('AssertGuard');
    const readers = [...step.scope.index.readers(step.node)];
    if (readers.length === 0 || !readers.every(isMessage)) {
      step.attrs.fail('but for the message of an assertion', 'UNSUPPORTED_OP');
    }
    return [step.output(ops.identity(step.attrs.text('template')) as GraphNode)];
  },
  Assert: (step) => {
    if (!step.known(step.value(0))) step.effects.push(step.effect(bind('assert', step.values()) as GraphNode));
    return [];
  },
  CheckNumerics: (step) => [
    step.effect(bind('checkNumerics', step.values(), { message: step.attrs.text('message') }) as GraphNode),
  ],
  EnsureShape: (step) => {
    const shape = checkShape(step.attrs.shape('shape'))?.map((size) => size ?? -1);
    return [step.output(bind('ensureShape', step.values(), { shape }) as GraphNode)];
  },
});
