// The one table of gradient rules, which serves tapes and graphs.

import { creationRules } from './creation.js';
import { elementwiseRules } from './elementwise.js';
import { indexingRules } from './indexing.js';
import { layerRules } from './layers.js';
import { listRules } from './lists.js';
import { movementRules } from './movement.js';
import { productRules } from './products.js';
import { reductionRules } from './reductions.js';
import type { Rule } from './rule.js';
import { signalRules } from './signals.js';

/** Ops whose floats stay the same when their inputs change a little. As in TensorFlow, no path leads through them. */
const CONSTANT_OPS = [
  'stopGradient',
  'zerosLike',
  'list.zerosLike',
  'onesLike',
  'floor',
  'ceil',
  'round',
  'floorDiv',
  'truncateDiv',
];

let table: Map<string, Rule> | undefined;

export function isConstantOp(name: string): boolean {
  return CONSTANT_OPS.includes(name);
}

export function ruleFor(name: string): Rule | undefined {
  table ??= new Map(
    Object.entries({
      ...creationRules(),
      ...elementwiseRules(),
      ...indexingRules(),
      ...layerRules(),
      ...listRules(),
      ...movementRules(),
      ...productRules(),
      ...reductionRules(),
      ...signalRules(),
    }),
  );
  return table.get(name);
}
