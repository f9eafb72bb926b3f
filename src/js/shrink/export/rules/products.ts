// Matrix products. Its Einsum ignores the case of labels and holds every product before it sums, so it is never used.
import type { Value } from '../../../graph/dispatch/bind.js';
import * as ops from '../../../lib/ops.js';
import { sizeAlong } from '../../../lib/scalars.js';
import { countTo } from '../../count-to.js';
import type { ValueType } from '../nodes.js';
import { joinShapes, lacks, type Rule, type Rules, rankOf, sizesOf } from './rule.js';

/** It pairs batches by their flat index, which is right only if they are alike or one side has a single matrix. */
function isPairedRightly(a: Value, b: Value): boolean {
  const [left, right] = [a, b].map(({ shape }) => shape?.slice(0, -2));
  if ([left, right].some((batch) => batch?.every((size) => size === 1))) return true;
  return left !== undefined && !left.includes(null) && String(left) === String(right);
}

const matmul: Rule = ([a, b], attributes, { emit }) => {
  const [transposeA, transposeB] = [Boolean(attributes.transposeA), Boolean(attributes.transposeB)];
  if (a.shape?.length === 2 && b.shape?.length === 2)
    return emit('MatMul', [a, b], { transpose_a: transposeA, transpose_b: transposeB });
  const spread = (x: Value): Value =>
    ops.broadcastTo(x, joinShapes(ops.broadcastShapes(sizesOf(a, 0, -2), sizesOf(b, 0, -2)), sizesOf(x, -2)));
  return emit('BatchMatMulV2', isPairedRightly(a, b) ? [a, b] : [a, b].map(spread), {
    adj_x: transposeA,
    adj_y: transposeB,
  });
};

/** A value with a label for each axis. */
interface Term {
  readonly value: Value;
  readonly labels: readonly string[];
}

function arranged({ value, labels }: Term, order: readonly string[]): Value {
  const sources = order.map((label) => labels.indexOf(label));
  return sources.every((axis, i) => axis === i) ? value : ops.transpose(value, sources);
}

function summedTo({ value, labels }: Term, kept: readonly string[]): Term {
  const axes = countTo(labels.length).filter((axis) => !kept.includes(labels[axis]));
  return {
    value: axes.length > 0 ? ops.reduceSum(value, axes) : value,
    labels: labels.filter((label) => kept.includes(label)),
  };
}

/** One matrix product, which sums over the shared labels that are not `kept`. */
function contract(first: Term, second: Term, kept: readonly string[]): Term {
  const [a, b] = [summedTo(first, [...kept, ...second.labels]), summedTo(second, [...kept, ...first.labels])];
  const shared = a.labels.filter((label) => b.labels.includes(label));
  const [batch, summed] = [true, false].map((isKept) => shared.filter((label) => kept.includes(label) === isKept));
  const [rows, columns] = [a, b].map(({ labels }) => labels.filter((label) => !shared.includes(label)));
  const sizes = ({ value, labels }: Term, chosen: readonly string[]): Value[] =>
    chosen.map((label) => sizeAlong(value, labels.indexOf(label)));
  const matrices = (term: Term, ...groups: string[][]): Value => {
    const joined = groups.map((group) =>
      sizes(term, group).reduce((product, size) => ops.multiply(product, size), ops.identity(1)),
    );
    return ops.reshape(arranged(term, [...batch, ...groups.flat()]), joinShapes(...sizes(term, batch), ...joined));
  };
  const product = ops.matmul(matrices(a, rows, summed), matrices(b, summed, columns));
  const shape = joinShapes(sizesOf(product, 0, -2), ...sizes(a, rows), ...sizes(b, columns));
  return { value: ops.reshape(product, shape), labels: [...batch, ...rows, ...columns] };
}

const einsum: Rule = (inputs, { equation }, { results }) => {
  // The axes of an ellipsis are labelled by their distance from its end, since that is how they broadcast.
  const labelsOf = (spelling: string, value: ValueType): string[] => {
    const rank = spelling.includes('...') ? rankOf(value) : spelling.length;
    const [before, after = ''] = spelling.split('...');
    return [
      ...before,
      ...countTo(rank - before.length - after.length)
        .reverse()
        .map(String),
      ...after,
    ];
  };
  const [operands, result = lacks('with no result')] = String(equation).replaceAll(' ', '').split('->');
  const terms: Term[] = operands
    .split(',')
    .map((spelling, i) => ({ value: inputs[i], labels: labelsOf(spelling, inputs[i]) }));
  const wanted = labelsOf(result, results[0]);
  if ([wanted, ...terms.map(({ labels }) => labels)].some((labels) => new Set(labels).size < labels.length))
    lacks('with a diagonal');
  const whole = terms.reduce((sum: Term, term, i) =>
    contract(sum, term, [...wanted, ...terms.slice(i + 1).flatMap(({ labels }) => labels)]),
  );
  return arranged(summedTo(whole, wanted), wanted);
};

export const productRules = (): Rules => ({ matmul, einsum });
