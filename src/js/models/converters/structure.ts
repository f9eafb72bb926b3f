import { bind } from '../../dispatch/bind.js';
import { knownShape } from '../../dispatch/integers.js';
import { typeNamed } from '../../dtypes.js';
import { GraphNode, type PartialShape } from '../../graph/node.js';
import { decodeText } from '../../io/bytes.js';
import { type Edge, edgeOf } from '../import/edge.js';
import { isAsset } from '../import/resources.js';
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
  const isHandle = (edge: Edge, i: number): boolean => {
    const type = step.node.attrs.get('T');
    return (
      edge.value instanceof GraphNode ||
      isAsset(edge) ||
      (type?.type ?? type?.list?.type?.[i]) === typeNamed('resource').number
    );
  };
  return step.inputs.map((edge, i) => (isHandle(edge, i) ? edge : step.output(step.value(i))));
};

export const forward: Rule = (step) => step.inputs;

/** The text that an Assert would print, as far as it is constant. */
function assertedText({ node, scope }: Step): string {
  const parts = node.inputs.slice(1).flatMap((input) => {
    const data = scope.index.nodes.get(input.split(':')[0])?.attrs.get('value')?.tensor?.data;
    return Array.isArray(data) && data.length > 0 ? [decodeText(data[0].subarray(0, 200))] : [];
  });
  return parts.filter(Boolean).slice(0, 4).join(' ');
}

const check = (condition: unknown, message: string): GraphNode => bind('assert', [condition], { message }) as GraphNode;

export const structureRules = (): Rules => ({
  Const: ({ importer, attrs }) => [edgeOf(importer.constant(attrs.tensor('value')))],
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
  RefIdentity: forward,
  StopGradient: (step) => [step.output(bind('stopGradient', step.values()) as GraphNode)],
  PreventGradient: identity,
  NoOp: () => [],
  // A model does not write to the terminal.
  Print: (step) => [step.output(step.value(0))],
  PrintV2: () => [],
  Assert: (step) => {
    const condition = step.value(0);
    if (!step.known(condition))
      step.effects.push(edgeOf(undefined, [step.inputs[0]], [check(condition, assertedText(step))]));
    return [];
  },
  CheckNumerics: (step) => {
    const x = step.value(0);
    const finite = bind('reduceAll', [bind('isFinite', [x])]);
    step.effects.push(step.effect(check(finite, `${step.attrs.text('message')}: a value is NaN or infinite`)));
    return [step.output(x)];
  },
  EnsureShape: (step) => {
    const shape = checkShape(step.attrs.shape('shape'))?.map((size) => size ?? -1);
    return [step.output((shape ? bind('ensureShape', step.values(), { shape }) : step.value(0)) as GraphNode)];
  },
});
