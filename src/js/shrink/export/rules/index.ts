import type { Value } from '../../../graph/dispatch/bind.js';
import { bindAll } from '../../../graph/dispatch/bind.js';
import * as ops from '../../../lib/ops.js';
import { elementwiseRules } from './elementwise.js';
import { imageRules } from './images.js';
import { indexingRules } from './indexing.js';
import { listRules } from './lists.js';
import { movementRules } from './movement.js';
import { productRules } from './products.js';
import { reductionRules } from './reductions.js';
import { isHeld, lacks, type Rule } from './rule.js';
import { signalRules } from './signals.js';
import { valueRules } from './values.js';

/** The ops that TensorFlow.js has for complex numbers, or that their rules say with its own. */
const TAKES_COMPLEX =
  /^(complex|real|imag|abs|angle|conj|multiply|cast|i?r?fft|reshape|shape|size|rank|ensureShape|stopGradient)$/;
/** Linear in their complex inputs, so they apply to each part. */
const BY_PARTS =
  /^(add|subtract|negative|expandDims|squeeze|transpose|broadcastTo|tile|reverse|roll|slice|stridedSlice|split|unstack|concat|stack|gather|pad|where|reduceSum|reduceMean|cumsum|zerosLike)$/;
/** The ops that move or compare strings there. */
const TAKES_STRINGS =
  /^(strings\.|table\.|sparse\.|(reshape|expandDims|squeeze|slice|stridedSlice|concat|stack|unstack|tile|equal|notEqual|shape|size|rank|ensureShape|stopGradient|unique)$)/;
/** These would not wrap there, since it holds 8-bit integers as int32. */
const WRAPS =
  /^(add|subtract|multiply|negative|abs|square|squaredDifference|pow|matmul|einsum|reduceSum|reduceProd|cumsum|cumprod|scatterAdd|conv2d)$/;

const isComplex = ({ dtype }: { dtype: string }): boolean => dtype.startsWith('complex');

function checked(rule: Rule): Rule {
  return (inputs, attributes, site) => {
    const { op } = site;
    const all = [...inputs, ...site.results];
    // The export is refused for the dtype, if it needs the node.
    if (!all.every(({ dtype }) => isHeld(dtype))) return site.emit(op, inputs);
    const [{ dtype, shape }, ...others] = site.results;
    // Several of its kernels fail on a result with no elements.
    if (others.length === 0 && shape?.includes(0) && !shape.includes(null) && dtype !== 'string')
      return ops.zeros(shape as number[], { dtype });
    if (all.some(isComplex) && BY_PARTS.test(op)) {
      const applied = (part: (x: Value) => Value): Value[] =>
        bindAll(
          op,
          inputs.map((x) => (isComplex(x) ? part(x) : x)),
          { ...attributes, dtype: undefined },
        );
      const imaginary = applied(ops.imag);
      return applied(ops.real).map((real, i) => ops.complex(real, imaginary[i]));
    }
    if (all.some(isComplex) && !TAKES_COMPLEX.test(op)) lacks('of complex numbers');
    if (all.some(({ dtype }) => dtype === 'string') && !TAKES_STRINGS.test(op)) lacks('of strings');
    if (WRAPS.test(op) && site.results[0].dtype.endsWith('int8')) lacks('of 8-bit integers');
    return rule(inputs, attributes, site);
  };
}

let rules: Map<string, Rule> | undefined;

export function ruleFor(op: string): Rule | undefined {
  const families = [
    elementwiseRules,
    movementRules,
    indexingRules,
    reductionRules,
    productRules,
    imageRules,
    signalRules,
    listRules,
    valueRules,
  ];
  rules ??= new Map(
    families.flatMap((family) => Object.entries(family()).map(([name, rule]) => [name, checked(rule)])),
  );
  return rules.get(op);
}
