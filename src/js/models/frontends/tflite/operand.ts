import { type Fail, failIn } from '../../../formats/failure.js';
import { checkLimit, MOST_EXPANDED_BYTES } from '../../../formats/limits.js';
import { storedCount, type TensorDef, tensorOf } from '../../../formats/tensor-def.js';
import type { Value } from '../../../graph/dispatch/bind.js';
import { eagerly } from '../../../graph/dispatch/context.js';
import { toNodes } from '../../../graph/dispatch/inputs.js';
import type { GraphNode } from '../../../graph/node.js';
import * as ops from '../../../lib/ops.js';
import { inDType } from '../../../lib/scalars.js';
import type { ProgramBuilder } from '../../program-builder.js';
import type { LiteTensor } from './file/definition.js';
import { dequantize, isQuantized, withRealValues } from './quantization.js';

/** Each of a file's weights may be wanted in a few forms, such as transposed and packed. */
const MOST_FORMS = 4;

/** The nodes that have been made of a file's constants, which signatures and layers share. */
export class Constants {
  /** How many branches and loops are open. An op node that is made inside one cannot be read outside it. */
  depth = 0;
  readonly #nodes = new Map<string, GraphNode>();
  #elements = 0;

  constructor(
    private readonly program: ProgramBuilder,
    private readonly fileBytes: number,
    /** Whether weights keep the file's order of axes, so that shrinking finds how layers read them. */
    private readonly keepsAxes: boolean,
    readonly fail: Fail,
  ) {}

  add(def: TensorDef, order?: readonly number[]): Value {
    if (order && this.keepsAxes) return ops.transpose(this.program.constant(def), [...order]);
    return this.program.constant(def, order);
  }

  get(key: string, read: () => TensorDef, make: (def: TensorDef) => Value): GraphNode {
    const known = this.#nodes.get(key);
    if (known) return known;
    const def = read();
    this.#elements += storedCount(def);
    checkLimit(
      this.#elements,
      MOST_FORMS * this.fileBytes + MOST_EXPANDED_BYTES / 4,
      'elements of constants',
      this.fail,
    );
    const [node] = toNodes('constant', this.program.graph.builder, [make(def)]);
    if (this.depth === 0 || node.record.kind === 'constant' || node.op === 'weights.widen') this.#nodes.set(key, node);
    return node;
  }
}

/** A tensor of the file, with the node that holds it. A constant gets nodes only for the forms that are asked for. */
export class Operand {
  constructor(
    private readonly constants: Constants,
    readonly tensor: LiteTensor,
    private readonly node?: Value,
  ) {}

  get isConstant(): boolean {
    return this.node === undefined;
  }

  /** The same values, as another tensor of the file. A constant keeps its own description. */
  renamed(tensor: LiteTensor): Operand {
    return this.node ? new Operand(this.constants, tensor, this.node) : this;
  }

  /** As the file has it: a quantized tensor's are its codes. */
  get value(): Value {
    return this.node ?? this.#constant('', (def) => this.constants.add(def));
  }

  /** The numbers that it stands for, with the axes in `order` if that is given. */
  real(order?: readonly number[]): Value {
    if (this.node === undefined) {
      const source = isQuantized(this.tensor) ? this.widened() : this;
      return source.#constant(`${order ?? ''}`, (def) => this.constants.add(def, order));
    }
    const reals = isQuantized(this.tensor) ? dequantize(this.node, this.tensor) : this.node;
    return order ? ops.transpose(reals, [...order]) : reals;
  }

  /** As a float layer reads it. Old files label such a layer's int8 weights uint8, with no zero point. */
  asWeights(): Operand {
    const { dtype, quantization, constant } = this.tensor;
    if (this.node || !constant || dtype !== 'uint8' || !quantization || quantization.zeroPoints.some(Boolean))
      return this;
    const signed = {
      ...constant,
      key: `${constant.key} signed`,
      read: (): TensorDef => ({ ...constant.read(), dtype: 'int8' }),
    };
    return new Operand(this.constants, { ...this.tensor, dtype: 'int8', constant: signed });
  }

  /** As {@link real}, for a bias, which may be integers with a scale. */
  bias(): Value {
    const scales = this.tensor.quantization?.scales;
    return scales && /^int(32|64)$/.test(this.tensor.dtype)
      ? ops.multiply(inDType(this.value, 'float32'), Float32Array.from(scales))
      : this.real();
  }

  /** As float32. A constant stays as narrow as it is stored. */
  widened(): Operand {
    const { constants, node } = this;
    if (this.tensor.dtype === 'float32') return this;
    const tensor = { ...this.tensor, dtype: 'float32', quantization: undefined } as const;
    if (node) return new Operand(constants, tensor, inDType(this.real(), 'float32'));
    return new Operand(constants, { ...tensor, constant: withRealValues(this.tensor, constants.fail) });
  }

  /** What `prepare` makes of the value: for a constant, once and now. `form` tells preparations apart. */
  prepared(form: string, prepare: (value: Value) => Value): Value {
    if (this.node) return prepare(this.node);
    return this.#constant(form, (def, fail) => eagerly(() => prepare(tensorOf(def, fail))));
  }

  #constant(form: string, make: (def: TensorDef, fail: Fail) => Value): Value {
    const { name, constant } = this.tensor;
    const fail = failIn(this.constants.fail, name);
    const { key, read } = constant ?? fail('it is read before any op writes it');
    return this.constants.get(`${key} ${form}`, read, (def) => make(def, fail));
  }
}
