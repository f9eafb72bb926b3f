import { compose } from '../../api/calling/invoke.js';
import { dtypeOr, integers, operand, rankOf, reject } from '../../api/calling/operands.js';
import type { Value } from '../../graph/dispatch/bind.js';
import type { Naming, Operand, Result } from '../../graph/operand-types.js';
import type { SparseValue } from '../../graph/sparse-value.js';
import type { DTypeLike } from '../../runtime/data-type.js';
import { stringOperand } from './decoding.js';
import { type FeatureSpec, parseExamples } from './examples.js';

/** A feature of one shape in every example, which is parsed into a dense tensor. */
export class FixedLenFeature {
  constructor(
    /** Of one example's value. */
    readonly shape: readonly number[],
    /** float32, int64 or string. */
    readonly dtype: DTypeLike,
    /** For an example that lacks the feature, which is refused otherwise. */
    readonly defaultValue?: Operand,
  ) {}
}

/** A feature of any length, which is parsed into a sparse tensor. */
export class VarLenFeature {
  /** `dtype` is float32, int64 or string. */
  constructor(readonly dtype: DTypeLike) {}
}

/** Parses serialized `tf.train.Example` messages, and gives each of `features` by its key. */
export type ExampleParser = <X extends Operand, Features extends Record<string, FixedLenFeature | VarLenFeature>>(
  serialized: X,
  features: Features,
  options?: Naming,
) => { [Key in keyof Features]: Features[Key] extends FixedLenFeature ? Result<X> : SparseValue<Result<X>> };

function specOf(feature: unknown): FeatureSpec {
  if (feature instanceof VarLenFeature) return { form: 'sparse', dtype: dtypeOr(feature.dtype, 'float32') };
  if (!(feature instanceof FixedLenFeature))
    return reject('each feature', 'a FixedLenFeature or a VarLenFeature', feature);
  return { form: 'dense', dtype: dtypeOr(feature.dtype, 'float32'), shape: integers('shape', feature.shape, 0) };
}

function parse(serialized: Value, features: unknown): Record<string, Value | SparseValue<Value>> {
  const entries = Object.entries(features ?? {});
  if (entries.length === 0) reject('features', 'an object with one feature or more', features);
  const specs = entries.map(([, feature]) => specOf(feature));
  const defaults = specs.flatMap(({ form, dtype }, i) =>
    form === 'dense' ? operand((entries[i][1] as FixedLenFeature).defaultValue ?? [], dtype) : [],
  );
  const parsed = parseExamples(
    serialized,
    operand(
      entries.map(([key]) => key),
      'string',
    ),
    specs,
    defaults,
  );
  return Object.fromEntries(
    parsed.map(([first, values, denseShape], i) => [
      entries[i][0],
      values ? { indices: first, values, denseShape } : first,
    ]),
  );
}

/** Parses a vector of examples, or one. */
export const parseExample: ExampleParser = (...args) =>
  compose('io.parseExample', 'serialized features', args, (serialized: unknown, features: unknown) =>
    parse(stringOperand(serialized), features),
  );

/** Parses one example, so the results have no batch axis. */
export const parseSingleExample: ExampleParser = (...args) =>
  compose('io.parseSingleExample', 'serialized features', args, (serialized: unknown, features: unknown) => {
    const example = stringOperand(serialized);
    if (example.shape) rankOf('serialized', example, 0);
    return parse(example, features);
  });
