import { isRecord } from '../../formats/tensors.js';
import type { Value } from '../../graph/dispatch/bind.js';
import type { Variable } from '../../graph/variable.js';
import { inDType } from '../../lib/scalars.js';
import { describe, refuse } from '../../runtime/errors.js';
import { Typed } from '../../runtime/values/literal.js';
import { readConfig } from './config.js';
import type { ConfigOf, Fields } from './fields.js';
import { Layer, type Sublayer, sublayersAmong } from './layer.js';
import { LAYER, type LayerOptions } from './layer-options.js';
import { constraint, initializer, regularizer } from './weight-options.js';

/** A layer that Keras has too. Its options are a list of fields. */
export abstract class StandardLayer<F extends Fields = Record<never, never>> extends Layer {
  /** Its options, with the defaults filled in. */
  readonly config: ConfigOf<F>;

  /** For a layer that takes a list: the least and the most inputs. @internal */
  protected readonly inputCounts: readonly [least: number, most?: number] | undefined;

  /** @internal */
  constructor(className: string, fields: F, options: unknown, required?: Record<string, unknown>) {
    if (isRecord(options) && 'inputShape' in options)
      refuse('INVALID_ARGUMENT', className, 'a layer takes no inputShape; start the model with keras.Input({ shape })');
    const config = readConfig(className, { ...LAYER, ...fields }, options, required);
    super(config as LayerOptions, className);
    this.config = config as ConfigOf<F>;
  }

  override getConfig(): Record<string, unknown> {
    return { ...this.config, ...super.getConfig() };
  }

  /** @internal */
  override sublayers(): Sublayer[] {
    return [...sublayersAmong(this.config), ...super.sublayers()];
  }

  /** @internal */
  protected override checkInputs(inputs: unknown): void {
    const [least, most] = this.inputCounts ?? [];
    if (
      least === undefined
        ? inputs instanceof Typed
        : Array.isArray(inputs) &&
          inputs.length >= least &&
          inputs.length <= (most ?? Infinity) &&
          inputs.every((x) => x instanceof Typed)
    )
      return;
    const counts = least === most ? least : `${least} ${most ? `to ${most}` : 'or more'}`;
    refuse(
      'INVALID_ARGUMENT',
      'keras',
      `its input must be ${least ? `a list of ${counts} tensors` : 'one tensor'}, not ${describe(inputs)}`,
    );
  }

  /** An input or a weight in the dtype of its arithmetic. @internal */
  protected cast(x: Value | Variable): Value {
    return inDType(x.operand() as Value, this.computeDType);
  }

  /** A weight whose options are those that start with `role`, as `kernelInitializer` does. @internal */
  protected weightFor(role: string, shape: readonly number[], name = role): Variable {
    const option = (suffix: string): never => this.config[role + suffix] as never;
    const [initializer, regularizer, constraint] = ['Initializer', 'Regularizer', 'Constraint'].map(option);
    return this.addWeight({ name, shape, initializer, regularizer, constraint });
  }
}

/** The options of one weight, whose names start with its role. */
export type WeightFields<Role extends string> = Record<`${Role}Initializer`, ReturnType<typeof initializer>> &
  Record<`${Role}Regularizer`, ReturnType<typeof regularizer>> &
  Record<`${Role}Constraint`, ReturnType<typeof constraint>>;

export const weightFields = <Role extends string>(role: Role, start: string): WeightFields<Role> =>
  ({
    [`${role}Initializer`]: initializer(start),
    [`${role}Regularizer`]: regularizer(),
    [`${role}Constraint`]: constraint(),
  }) as WeightFields<Role>;
