import type { AttributesOf } from '../../../../../graph/dispatch/attributes.js';
import { bind, type Value } from '../../../../../graph/dispatch/bind.js';
import * as ops from '../../../../../lib/ops.js';
import type { OpName } from '../../../../../runtime/core/op-table.js';
import type { Attrs, Converter, Converters } from '../converter.js';

const PHILOX = 1;

/** With both seeds 0, each session draws other numbers. */
function seedsOf(attrs: Attrs): AttributesOf<'random.uniform'> {
  const [key, stream] = [attrs.int('seed'), attrs.int('seed2')];
  return key === 0 && stream === 0 ? {} : { key, stream };
}

/** The parameters 0 and 1, which leave a distribution's draws as they are. */
const unit = (attrs: Attrs): Value[] =>
  [ops.zeros, ops.ones].map((fill) => fill(new Int32Array(0), { dtype: attrs.dtype('dtype') }));

const stateful =
  (op: OpName): Converter =>
  ([shape], attrs) =>
    bind(op, [...unit(attrs), shape], seedsOf(attrs));

const stateless =
  (op: OpName): Converter =>
  (inputs, attrs) =>
    bind(op, [...unit(attrs), ...inputs]);

export const randomConverters = (): Converters => ({
  RandomUniform: stateful('random.uniform'),
  RandomStandardNormal: stateful('random.normal'),
  TruncatedNormal: stateful('random.truncatedNormal'),
  RandomUniformInt: ([shape, low, high], attrs) => ops.randomUniform(low, high, shape, seedsOf(attrs)),
  StatelessRandomGetKeyCounter: ([seed]) => ops.randomKeyCounter(seed),
  StatelessRandomGetAlg: () => ops.identity(PHILOX),
  StatelessRandomUniformV2: stateless('random.statelessUniform'),
  StatelessRandomNormalV2: stateless('random.statelessNormal'),
  StatelessTruncatedNormalV2: stateless('random.statelessTruncatedNormal'),
  StatelessRandomUniformIntV2: ([shape, key, counter, alg, low, high]) =>
    ops.randomStatelessUniform(low, high, shape, key, counter, alg),
  StatelessMultinomial: ([logits, count, seed], attrs) =>
    ops.randomStatelessCategorical(logits, count, seed, { dtype: attrs.dtype('output_dtype') }),
});
