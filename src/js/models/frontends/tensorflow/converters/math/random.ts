import { type Attributes, bind, bindAll, type Value } from '../../../../../graph/dispatch/bind.js';
import type { Attrs, Converter, Converters } from '../converter.js';

const PHILOX = 1;

/** With both seeds 0, each session draws other numbers. */
function seedsOf(attrs: Attrs): Attributes {
  const [key, stream] = [attrs.int('seed'), attrs.int('seed2')];
  return key === 0 && stream === 0 ? {} : { key, stream };
}

/** The parameters 0 and 1, which leave a distribution's draws as they are. */
const unit = (attrs: Attrs): Value[] =>
  ['zeros', 'ones'].map((op) => bind(op, [new Int32Array(0)], { dtype: attrs.dtype('dtype') }));

const stateful =
  (op: string): Converter =>
  ([shape], attrs) =>
    bind(op, [...unit(attrs), shape], seedsOf(attrs));

const stateless =
  (op: string): Converter =>
  (inputs, attrs) =>
    bind(op, [...unit(attrs), ...inputs]);

export const randomConverters = (): Converters => ({
  RandomUniform: stateful('random.uniform'),
  RandomStandardNormal: stateful('random.normal'),
  TruncatedNormal: stateful('random.truncatedNormal'),
  RandomUniformInt: ([shape, low, high], attrs) => bind('random.uniform', [low, high, shape], seedsOf(attrs)),
  StatelessRandomGetKeyCounter: (inputs) => bindAll('random.keyCounter', inputs),
  StatelessRandomGetAlg: () => bind('identity', [PHILOX]),
  StatelessRandomUniformV2: stateless('random.statelessUniform'),
  StatelessRandomNormalV2: stateless('random.statelessNormal'),
  StatelessTruncatedNormalV2: stateless('random.statelessTruncatedNormal'),
  StatelessRandomUniformIntV2: ([shape, key, counter, alg, low, high]) =>
    bind('random.statelessUniform', [low, high, shape, key, counter, alg]),
  StatelessMultinomial: (inputs, attrs) =>
    bind('random.statelessCategorical', inputs, { dtype: attrs.dtype('output_dtype') }),
});
