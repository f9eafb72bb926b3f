import type { GraphNode, PartialShape } from '../../../../graph/node.js';
import * as ops from '../../../../lib/ops.js';
import type { OpName } from '../../../../runtime/core/op-table.js';
import { formatShape } from '../../../../runtime/errors.js';
import type { Converter, Converters } from '../converters/converter.js';
import type { Cell } from '../import/edge.js';
import { type Edge, edgeOf } from '../import/edge.js';
import type { Rule, Rules, Step } from '../import/step.js';
import { checkShape } from './structure.js';

function fits(shape: readonly number[], declared: PartialShape): boolean {
  return (
    !declared || (declared.length === shape.length && declared.every((size, i) => (size ?? shape[i]) === shape[i]))
  );
}

function declare(step: Step, declared: PartialShape): Edge[] {
  const { attrs, importer, node, scope } = step;
  const [dtype, shape] = [attrs.dtype('dtype'), checkShape(declared)];
  const restore = (cell: Cell): void => {
    const [saved] = step.restored() ?? [];
    if (!saved) return;
    if (saved.dtype !== dtype || !fits(saved.shape, shape)) {
      const held = `${saved.dtype} ${formatShape(saved.shape)}`;
      attrs.fail(`it is ${dtype} ${formatShape(shape)}, but the checkpoint holds ${held}; is it another model's?`);
    }
    cell.initial = edgeOf(importer.constants.add(saved));
  };
  const key = scope.func ? attrs.text('shared_name') || step.name : node.name;
  return [edgeOf(importer.cells.open(step, { kind: 'variable', key, dtype, shape }, restore))];
}

function write(step: Step, combine?: OpName): Edge {
  return step.effect(step.importer.cells.write(step, step.resource(0, 'variable'), step.inputs[1], combine));
}

/** TensorFlow 1's assignments give the variable back, and TensorFlow 2's give nothing. */
const assigning =
  (combine?: OpName): Rule =>
  (step) => [{ ...write(step, combine), value: step.inputs[0].value }];
const updating =
  (combine?: OpName): Rule =>
  (step) => {
    step.effects.push(write(step, combine));
    return [];
  };

const isInitialized: Rule = (step) => {
  const { state, initial } = step.resource(0, 'variable');
  const answer = state
    ? step.builder.add({ kind: 'isInitialized', caller: 'isInitialized', variable: state })
    : ops.identity(initial !== undefined);
  return [step.output(answer as GraphNode)];
};

/** `ops` holds the plain converters, which serve the ops that read a variable and then do as those do. */
export const variableRules = (converters: Converters): Rules => {
  const reading =
    (convert: Converter): Rule =>
    (step) => [step.output(convert(step.values(), step.attrs) as GraphNode)];
  return {
    VarHandleOp: (step) => declare(step, step.attrs.shape('shape')),
    VariableV2: (step) => declare(step, step.attrs.shape('shape')),
    // This older op cannot tell a scalar from any shape.
    Variable: (step) => declare(step, step.attrs.shape('shape')?.length ? step.attrs.shape('shape') : null),
    ReadVariableOp: (step) => [step.importer.cells.read(step.resource(0, 'variable'))],
    Assign: assigning(),
    AssignAdd: assigning('add'),
    AssignSub: assigning('subtract'),
    AssignVariableOp: updating(),
    AssignAddVariableOp: updating('add'),
    AssignSubVariableOp: updating('subtract'),
    VarIsInitializedOp: isInitialized,
    IsVariableInitialized: isInitialized,
    DisableCopyOnRead: () => [],
    VariableShape: reading((inputs, attrs) => converters.Shape(inputs, attrs)),
    ResourceGatherNd: reading(([x, indices]) => ops.gatherNd(x, indices)),
    ResourceGather: reading((inputs, attrs) =>
      converters.GatherV2([...inputs, ops.identity(attrs.int('batch_dims'))], attrs),
    ),
  };
};
