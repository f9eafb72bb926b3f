import type { GraphNode } from '../../graph/node.js';
import { guardsOf } from '../import/edge.js';
import { after, type Rule } from '../import/step.js';
import { boxesConverters } from './boxes.js';
import type { Converter } from './converter.js';
import { creationConverters } from './creation.js';
import { dataflowRules } from './dataflow.js';
import { elementwiseConverters } from './elementwise.js';
import { functionRules } from './functions.js';
import { indexingConverters } from './indexing.js';
import { layersConverters } from './layers.js';
import { matricesConverters } from './matrices.js';
import { movementConverters } from './movement.js';
import { randomConverters } from './random.js';
import { reductionsConverters } from './reductions.js';
import { OPS_BY_INPUT_COUNT } from './registry.js';
import { signalsConverters } from './signals.js';
import { sparseConverters } from './sparse.js';
import { stringsConverters } from './strings.js';
import { structureRules } from './structure.js';
import { variableRules } from './variables.js';

let table: ReadonlyMap<string, Rule> | undefined;
let inputCounts: ReadonlyMap<string, number> | undefined;

function ruleOf(convert: Converter): Rule {
  return (step) => {
    const nodes = [convert(step.values(), step.attrs)].flat() as GraphNode[];
    // A result that was worked out from shapes alone must still die with its inputs.
    return nodes.map((node) =>
      step.output(node.record.kind === 'constant' ? after(guardsOf(step.inputs), node) : node),
    );
  };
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
    randomConverters,
    reductionsConverters,
    signalsConverters,
    sparseConverters,
    stringsConverters,
  ];
  const plain = families.flatMap((family) => Object.entries(family()));
  const special = [structureRules(), variableRules(Object.fromEntries(plain)), functionRules(), dataflowRules()];
  return new Map([...plain.map(([op, convert]) => [op, ruleOf(convert)] as const), ...special.flatMap(Object.entries)]);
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
