import type { GraphNode } from '../../../../graph/node.js';
import { creationConverters } from '../converters/arrays/creation.js';
import { indexingConverters } from '../converters/arrays/indexing.js';
import { movementConverters } from '../converters/arrays/movement.js';
import { partitionsConverters } from '../converters/arrays/partitions.js';
import { sparseConverters } from '../converters/arrays/sparse.js';
import type { Converter, Converters } from '../converters/converter.js';
import { boxesConverters } from '../converters/images/boxes.js';
import { layersConverters } from '../converters/images/layers.js';
import { resamplingConverters } from '../converters/images/resampling.js';
import { elementwiseConverters } from '../converters/math/elementwise.js';
import { matricesConverters } from '../converters/math/matrices.js';
import { randomConverters } from '../converters/math/random.js';
import { reductionsConverters } from '../converters/math/reductions.js';
import { signalsConverters } from '../converters/math/signals.js';
import { OPS_BY_INPUT_COUNT } from '../converters/registry.js';
import { stringsConverters } from '../converters/text/strings.js';
import { guardsOf } from '../import/edge.js';
import { after, type Rule } from '../import/step.js';
import { dataflowRules } from './dataflow.js';
import { functionRules } from './functions.js';
import { MOVES_LISTS, movingLists } from './list-arrays.js';
import { listConverters, tensorArrayRules } from './lists.js';
import { structureRules } from './structure.js';
import { tableRules } from './tables.js';
import { variableRules } from './variables.js';

let table: Map<string, Rule> | undefined;
const converters = new Map<string, Converter>();
const added = new Set<() => Converters>();
let inputCounts: ReadonlyMap<string, number> | undefined;

function ruleOf(op: string, convert: Converter): Rule {
  converters.set(op, convert);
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

/** The ops that can be imported now. Families are functions, so that importing the package does no work for them. */
export function rules(): Map<string, Rule> {
  table ??= buildTable();
  return table;
}

export function addConverters(family: () => Converters): void {
  if (added.has(family)) return;
  added.add(family);
  for (const [op, convert] of Object.entries(family())) rules().set(op, ruleOf(op, convert));
}

/** Undefined for an op that needs more of the importer than its inputs and attributes. */
export function converterOf(op: string): Converter | undefined {
  return rules().has(op) ? converters.get(op) : undefined;
}

/** Undefined for an op that takes a list. */
export function inputCountOf(op: string): number | undefined {
  inputCounts ??= new Map(OPS_BY_INPUT_COUNT.flatMap((ops, count) => ops.split(' ').map((name) => [name, count])));
  return inputCounts.get(op);
}
