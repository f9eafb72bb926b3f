// The one table of gradient rules, which serves tapes and graphs.

import type { OpName } from '../../runtime/core/op-table.js';
import { creationRules } from './creation.js';
import { elementwiseRules } from './elementwise.js';
import { indexingRules } from './indexing.js';
import { layerRules } from './layers.js';
import { listRules } from './lists.js';
import { matrixRules } from './matrices.js';
import { movementRules } from './movement.js';
import { productRules } from './products.js';
import { reductionRules } from './reductions.js';
import type { Rule, Rules } from './rule.js';
import { signalRules } from './signals.js';

/** Ops whose floats stay the same when their inputs change a little. As in TensorFlow, no path leads through them. */
const CONSTANT_OPS: readonly OpName[] = [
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

let table: Rules | undefined;

export function isConstantOp(name: OpName): boolean {
  return CONSTANT_OPS.includes(name);
}

export function ruleFor(name: OpName): Rule | undefined {
  table ??= {
    ...creationRules(),
    ...elementwiseRules(),
    ...indexingRules(),
    ...layerRules(),
    ...listRules(),
    ...matrixRules(),
    ...movementRules(),
    ...productRules(),
    ...reductionRules(),
    ...signalRules(),
  };
  return table[name] as Rule | undefined;
}
