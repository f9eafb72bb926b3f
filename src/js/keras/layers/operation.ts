import { isRecord } from '../../formats/tensors.js';
import * as ops from '../../lib/ops.js';
import { numbersAs } from '../../lib/scalars.js';
import { resolveType } from '../../runtime/dtypes.js';
import { describe, refuse } from '../../runtime/errors.js';
import { Layer } from '../base/layer.js';
import type { CallOptions } from '../base/layer-options.js';
import { type Operator, operators } from './operators.js';

let table: Record<string, Operator> | undefined;

export function operatorNamed(className: string): Operator | undefined {
  table ??= operators();
  return Object.hasOwn(table, className) ? table[className] : undefined;
}

/** Settings that say what an operator does anyway. */
const IMPLIED: Readonly<Record<string, unknown>> = {
  order: 2,
  out_type: 'int32',
  data_format: 'channels_last',
  fill_mode: 'constant',
  fill_value: 0,
};

/** An argument as a file holds it, with a tuple as a list, an array as a constant, and a slice as `index` spells it. */
function decodeArgument(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(decodeArgument);
  if (!isRecord(value)) return value;
  const config = (value.config ?? {}) as Record<string, unknown>;
  if (value.class_name === '__slice__') return [config.start, config.stop, config.step].join(':');
  if (value.class_name === '__ellipsis__') return '...';
  if (value.class_name === '__tuple__') return decodeArgument(config.value);
  if (value.class_name === '__tensor__' || value.class_name === '__numpy__') {
    // Keras computes in float32 with what NumPy made in float64.
    return ops.identity(
      numbersAs(
        config.value as number,
        resolveType('constant', config.dtype === 'float64' ? 'float32' : config.dtype).name,
      ),
    );
  }
  return refuse('UNSUPPORTED_OP', 'keras', `one of the kind ${describe(value.class_name)} is not supported`, {
    argument: 'an argument',
  });
}

/** A function of keras.ops in a loaded model. Its inputs are Python's positional arguments, and all are as the file has them. */
export class Operation extends Layer {
  protected override castsInputs = false;

  constructor(
    className: string,
    name: string,
    readonly module: string,
    readonly settings: Readonly<Record<string, unknown>>,
  ) {
    super({ name }, className);
  }

  override call(args: unknown[], { training: _training, mask: _mask, ...computed }: CallOptions): unknown {
    const operator = operatorNamed(this.className) as Operator;
    const settings: Record<string, unknown> = {};
    for (const [name, value] of Object.entries({ ...this.settings, ...computed })) {
      if (value === null || name === 'name') continue;
      if (operator.settings.includes(name)) settings[name] = decodeArgument(value);
      else if (value !== false && value !== IMPLIED[name] && !(name === 'dtype' && isRecord(value))) {
        refuse('UNSUPPORTED_OP', this.className, `${describe(name)} set to ${describe(value)} is not supported`);
      }
    }
    return operator.run(args.map(decodeArgument), settings);
  }

  override get isOperation(): boolean {
    return true;
  }
}
