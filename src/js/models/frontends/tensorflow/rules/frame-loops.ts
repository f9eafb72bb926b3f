// Builds a TensorFlow 1 frame as one of the core's loops.

import { addLoop } from '../../../../graph/control.js';
import { GraphNode } from '../../../../graph/node.js';
import { quote, rethrow, TensorcastError } from '../../../../runtime/errors.js';
import type { NodeDef } from '../definition.js';
import { DEAD, type Edge, edgeOf, isGuarded } from '../import/edge.js';
import type { Carried, Frame } from '../import/frames.js';
import type { Scope } from '../import/scope.js';
import { Step } from '../import/step.js';
import { mayFailForStandIn, standIn } from '../import/unsupported.js';

/** The last values of the frames that are built, or null for one that is being built. */
const built = new WeakMap<Scope, Map<Frame, Edge[] | null>>();

function buildLoop(step: Step, { carried, test }: Frame): Edge[] {
  const { scope, builder } = step;
  if (step.inputs.some((edge) => edge.isDead)) return carried.map(() => DEAD);
  const initial = carried.map(({ enter }) => scope.edge(enter.name));
  // A handle goes round unchanged, and so is not carried.
  const positions = [...initial.keys()].filter((i) => initial[i].value instanceof GraphNode);
  const current = [...initial];
  const decisive: Edge[] = [];
  const nextOf = ({ next }: Carried): Edge => scope.edge(next.name);
  const { values } = addLoop(builder, {
    initial: positions.map((i) => step.valueOf(initial[i])),
    // The file does not say how a shape may change from pass to pass.
    shapes: positions.map(() => null),
    test: (nodes) => {
      for (const [k, i] of positions.entries()) current[i] = edgeOf(nodes[k], [initial[i]]);
      for (const [i, { merge }] of carried.entries()) scope.define(merge.name, [current[i]]);
      decisive.push(scope.edge(test?.name ?? ''));
      return step.valueOf(decisive[0]);
    },
    body: () => {
      // The body follows the test, so nothing in it needs the switches to keep it from running.
      for (const [i, { switches }] of carried.entries())
        for (const { name } of switches) scope.define(name, [DEAD, current[i]]);
      for (const i of positions) current[i].sources.push(nextOf(carried[i]));
      return { values: positions.map((i) => step.valueOf(nextOf(carried[i]))) };
    },
  });
  const results = [...initial];
  const isInBranch = step.inputs.some(isGuarded);
  for (const [k, i] of positions.entries()) {
    const matters = isInBranch || isGuarded(nextOf(carried[i]));
    results[i] = edgeOf(values[k], [current[i], ...decisive], matters ? [values[k]] : []);
  }
  return results;
}

function buildOrStandIn(step: Step, frame: Frame): Edge[] {
  const { importer, scope } = step;
  const standInsBefore = importer.standIns.length;
  try {
    return importer.nested(() => buildLoop(step, frame));
  } catch (error) {
    if (!(error instanceof TensorcastError)) throw error;
    if (!mayFailForStandIn(step, error.code, standInsBefore))
      rethrow(error, { caller: importer.caller, loop: frame.name });
    return frame.carried.map(({ enter }) => {
      const edge = scope.edge(enter.name);
      return edge.value instanceof GraphNode ? standIn(step, edge.value.dtype) : edge;
    });
  }
}

/** The value that leaves a loop by `exit`. The first exit that is asked for builds the whole loop. */
export function leaveFrame(scope: Scope, exit: NodeDef): Edge {
  const { importer } = scope;
  const refuse = (): never => importer.fail(`the loop around ${quote(exit.name)} is malformed`, 'INVALID_GRAPH');
  const { frame, position } = scope.index.frames?.exits.get(exit) ?? refuse();
  const frames = built.get(scope) ?? new Map<Frame, Edge[] | null>();
  built.set(scope, frames);
  if (!frames.has(frame)) {
    frames.set(frame, null);
    const step = new Step(
      scope,
      exit,
      frame.enters.map(({ name }) => scope.edge(name)),
    );
    step.builder.named(`${step.name}#loop`, () => {
      frames.set(frame, buildOrStandIn(step, frame));
      return [];
    });
  }
  return frames.get(frame)?.[position] ?? refuse();
}
