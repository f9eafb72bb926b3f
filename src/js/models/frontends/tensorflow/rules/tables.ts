import type { Fail } from '../../../../formats/failure.js';
import type { TensorDef } from '../../../../formats/tensor-def.js';
import { bind } from '../../../../graph/dispatch/bind.js';
import type { GraphNode } from '../../../../graph/node.js';
import * as ops from '../../../../lib/ops.js';
import type { OpName } from '../../../../runtime/core/op-table.js';
import { quote } from '../../../../runtime/errors.js';
import { readColumn, readLines } from '../files/vocabulary.js';
import type { Cell } from '../import/edge.js';
import { type Edge, edgeOf } from '../import/edge.js';
import { isAsset } from '../import/resources.js';
import type { Rule, Rules, Step } from '../import/step.js';

function tableOf({ importer }: Step, contents: readonly TensorDef[]): Edge {
  const [keys, values] = contents.map((def) => importer.constants.add(def));
  return edgeOf(ops.tableBuild(keys, values) as GraphNode);
}

/** A mutable table starts empty, or as the checkpoint has it. The other kind waits for the initializer. */
const declare =
  (isMutable: boolean): Rule =>
  (step) => {
    const { attrs, importer, node, scope } = step;
    const entries = [attrs.dtype('key_dtype'), attrs.dtype('value_dtype')] as const;
    const restore = (cell: Cell): void => {
      const empty = entries.map((dtype) => ({ dtype, shape: [0], data: dtype === 'string' ? [] : new Uint8Array() }));
      const saved = step.restored();
      if (saved || isMutable) cell.initial = tableOf(step, saved ?? empty);
    };
    const key = `table ${attrs.text('shared_name') || (scope.func ? step.name : node.name)}`;
    return [edgeOf(importer.cells.open(step, { kind: 'table', key, dtype: 'variant', shape: [], entries }, restore))];
  };

function fill(step: Step, table: Edge): Edge[] {
  step.effects.push(step.effect(step.importer.cells.write(step, step.resource(0, 'table'), table)));
  return [];
}

const fillFromTensors: Rule = (step) =>
  fill(step, step.output(ops.tableBuild(step.value(1), step.value(2)) as GraphNode));

const fillFromAsset: Rule = (step) => {
  const { attrs, importer } = step;
  const [, path] = step.inputs;
  if (!isAsset(path)) return attrs.fail('a file that is not an asset of the model', 'UNSUPPORTED_OP');
  const { name } = path.value;
  const fail: Fail = (message, code) => importer.fail(`the asset ${quote(name)}: ${message}`, code);
  const lines = readLines(importer.assets.get(name)?.() ?? fail('it is missing'), attrs.int('vocab_size'), fail);
  const layout = { delimiter: attrs.bytes('delimiter')[0], offset: attrs.int('offset') };
  const { entries = [] } = step.resource(0, 'table');
  const indices = [attrs.int('key_index'), attrs.int('value_index')];
  return fill(
    step,
    tableOf(
      step,
      entries.map((dtype, i) => readColumn(lines, { ...layout, dtype, index: indices[i] }, fail)),
    ),
  );
};

const reading =
  (op: OpName): Rule =>
  (step) => [step.output(bind(op, step.values()) as GraphNode)];

export const tableRules = (): Rules => ({
  HashTableV2: declare(false),
  MutableHashTableV2: declare(true),
  LookupTableImportV2: fillFromTensors,
  InitializeTableV2: fillFromTensors,
  InitializeTableFromTextFileV2: fillFromAsset,
  LookupTableFindV2: reading('table.find'),
  LookupTableSizeV2: reading('table.size'),
});
