// Chooses the values by which a narrowed model is judged.
//
// A model may make choices, as an argMax does. On noise its candidates are all but tied, so the least change picks
// others, and the outputs then say nothing about the weights. So the choices are held as the original made them, and the
// scores that they were made from are judged as well. A ranking of many candidates changes on real inputs too, so a
// model that has one is judged as it is.

import { closure } from '../../graph/closure.js';
import type { AnyNode, GraphNode } from '../../graph/node.js';
import type { BoundSignature } from '../../models/program.js';
import { Branches } from '../export/guards.js';
import { insideLoops, nodesOf, opOf, readersOf } from '../walk.js';

export interface Probes {
  /** Every node that the outputs need. */
  readonly nodes: ReadonlySet<AnyNode>;
  /** Whether a node has one value in every run, so that it can be fetched or fed. */
  isPlain(node: AnyNode): boolean;
  /** Random draws, which are always held. */
  readonly draws: readonly GraphNode[];
  /** Whether it makes choices that cannot be held. */
  readonly ranks: boolean;
  readonly choices: readonly GraphNode[];
  /** The outputs, and the scores behind the choices. */
  readonly judged: readonly GraphNode[];
  /** The outputs that a sigmoid or a softmax gives. */
  readonly probabilities: readonly GraphNode[];
}

const isFloat = ({ dtype }: AnyNode): boolean => /^b?float/.test(dtype ?? '');

function isProbability(node: AnyNode): boolean {
  if (/^(identity|reshape|squeeze|expandDims|ensureShape)$/.test(opOf(node)))
    return isProbability(node.record.operands[0]);
  return /^(sigmoid|softmax)$/.test(opOf(node));
}

/** `weights` are the nodes that may change. */
export function probesOf(signature: BoundSignature, weights: readonly GraphNode[]): Probes {
  const { description, outputs } = signature;
  const results = description.outputs.map(({ name }) => outputs.get(name) as GraphNode);
  const nodes = nodesOf(signature);
  const [branches, isInLoop] = [new Branches(nodes), insideLoops(nodes)];
  const isPlain = (node: AnyNode): boolean =>
    !isInLoop(node) && branches.of(node).size === 0 && node.dtype !== 'variant';

  const readers = readersOf(nodes);
  const readsValues = (node: AnyNode): boolean => !/^(shape|size|rank|zerosLike|onesLike)$/.test(opOf(node));
  const affected = new Set(closure(weights, (node) => readers(node).filter(readsValues)));
  const scoresOf = (node: AnyNode): AnyNode[] =>
    node.record.operands.filter((input) => isFloat(input) && affected.has(input));
  const isChoice = (node: AnyNode): boolean =>
    node.record.kind === 'op' &&
    !isFloat(node) &&
    !/^(variant|complex|string)/.test(node.dtype ?? '') &&
    // Codes stand for the numbers that they were made from, and the layers after them must feel any error.
    !opOf(node).startsWith('quantize') &&
    readsValues(node) &&
    scoresOf(node).length > 0;
  const choices = nodes.filter(isChoice);

  const ranks = choices.some((node) => !isPlain(node) || /^topK$|Suppression$/.test(opOf(node)));
  const scores = choices.flatMap(scoresOf).filter((node) => isPlain(node) && !weights.includes(node as GraphNode));
  return {
    nodes: new Set(nodes),
    isPlain,
    draws: nodes.filter((node) => node.record.application?.op.stateful && isPlain(node)) as GraphNode[],
    ranks,
    choices: ranks ? [] : (choices as GraphNode[]),
    judged: [...new Set([...results, ...scores])] as GraphNode[],
    probabilities: results.filter(isProbability),
  };
}
