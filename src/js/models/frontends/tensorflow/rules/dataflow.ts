// TensorFlow 1's control flow, in which a branch that is not taken passes dead values on.

import { merge, switchOn } from '../../../../graph/control.js';
import { GraphNode } from '../../../../graph/node.js';
import * as ops from '../../../../lib/ops.js';
import { DEAD, edgeOf } from '../import/edge.js';
import { after, type Rule, type Rules } from '../import/step.js';
import { forward } from './structure.js';

const switchRule: Rule = (step) => {
  const [data] = step.inputs;
  const condition = step.value(1);
  if (condition.dtype !== 'bool') step.attrs.fail(`its condition is ${condition.dtype}, not bool`);
  const known = step.known(condition);
  if (known !== undefined) {
    // The branch still dies with the condition, if that is in an outer one.
    step.effects.push(step.inputs[1]);
    return known ? [DEAD, data] : [data, DEAD];
  }
  const { value } = data;
  const isNode = value instanceof GraphNode;
  return switchOn(step.builder, isNode ? value : condition, condition).map((node) =>
    edgeOf(isNode ? node : value, step.sources, [node]),
  );
};

const mergeRule: Rule = (step) => {
  const live = [...step.inputs.entries()].filter(([, edge]) => !edge.isDead);
  if (live.length === 0) return [DEAD, DEAD];
  const [[first, only]] = live;
  if (live.length === 1) return [only, step.output(after(only.guards, ops.identity(first) as GraphNode))];
  const values = live.map(([, edge]) =>
    edge.value instanceof GraphNode ? edge.value : after(edge.guards, step.valueOf(edge)),
  );
  const [value, choice] = merge(step.builder, values);
  const position =
    live.length === step.inputs.length
      ? choice
      : ops.gather(
          live.map(([i]) => i),
          choice,
          0,
        );
  return [step.effect(value), step.effect(position as GraphNode)];
};

/** A loop's own merges and switches never come here: see frame-loops.ts. */
export const dataflowRules = (): Rules => ({
  Switch: switchRule,
  RefSwitch: switchRule,
  Merge: mergeRule,
  Enter: forward,
  RefEnter: forward,
  Exit: forward,
  NextIteration: forward,
  LoopCond: forward,
});
