import type { GraphNode } from '../../graph/node.js';
import { guardsOf } from '../import/edge.js';
import { after, type Rule } from '../import/step.js';
import { boxesConverters } from './boxes.js';
import type { Converter, Converters } from './converter.js';
import { creationConverters } from './creation.js';
import { dataflowRules } from './dataflow.js';
import { elementwiseConverters } from './elementwise.js';
import { functionRules } from './functions.js';
import { indexingConverters } from './indexing.js';
import { layersConverters } from './layers.js';
import { MOVES_LISTS, movingLists } from './list-arrays.js';
import { listConverters, tensorArrayRules } from './lists.js';
import { matricesConverters } from './matrices.js';
import { movementConverters } from './movement.js';
import { partitionsConverters } from './partitions.js';
import { randomConverters } from './random.js';
import { reductionsConverters } from './reductions.js';
import { OPS_BY_INPUT_COUNT } from './registry.js';
import { resamplingConverters } from './resampling.js';
import { signalsConverters } from './signals.js';
import { sparseConverters } from './sparse.js';
import { stringsConverters } from './strings.js';
import { structureRules } from './structure.js';
import { tableRules } from './tables.js';
import { variableRules } from './variables.js';
import { windowsConverters } from './windows.js';

let table: ReadonlyMap<string, Rule> | undefined;
let inputCounts: ReadonlyMap<string, number> | undefined;

function ruleOf(op: string, convert: Converter): Rule {
  const rule: Rule = (step) => {
    const nodes = [convert(step.values(), step.attrs)].flat() as GraphNode[];
    // A result that was worked out from shapes alone must still die with its inputs.
    return nodes.map((node) =>
      step.output(node.record.kind === 'constant' ? after(guardsOf(step.inputs), node) : node),
    );
  };
  return MOVES_LISTS.test(op) ? movingLists(rule, convert) : rule;
}

function buildTable(): Map<string, Rule> {
  const families = [
    boxesConverters,
    creationConverters,
    elementwiseConverters,
    indexingConverters,
    layersConverters,
    matricesConverters,
    movementConverters,
    partitionsConverters,
    randomConverters,
    reductionsConverters,
    resamplingConverters,
    signalsConverters,
    sparseConverters,
    stringsConverters,
    windowsConverters,
  ];
  const ops: Converters = Object.assign({}, ...families.map((family) => family()));
  const plain = Object.entries({ ...ops, ...listConverters(ops) }).map(
    ([op, convert]) => [op, ruleOf(op, convert)] as const,
  );
  const special = [
    structureRules(),
    variableRules(ops),
    tableRules(),
    tensorArrayRules(),
    functionRules(),
    dataflowRules(),
  ];
  return new Map([...plain, ...special.flatMap(Object.entries)]);
}

/** Every supported op. Families are functions, so that importing the package does no work for them. */
export function rules(): ReadonlyMap<string, Rule> {
  table ??= buildTable();
  return table;
}

/** Undefined for an op that takes a list. */
export function inputCountOf(op: string): number | undefined {
  inputCounts ??= new Map(OPS_BY_INPUT_COUNT.flatMap((ops, count) => ops.split(' ').map((name) => [name, count])));
  return inputCounts.get(op);
}
