import { failFor } from '../../../../formats/failure.js';
import { dtypeOfEnum } from '../../../../formats/protobuf/enum.js';
import type { ShapeDef, TensorDef } from '../../../../formats/tensor-def.js';
import type { Value } from '../../../../graph/dispatch/bind.js';
import type { DType } from '../../../../runtime/data-type.js';
import type { ErrorCode } from '../../../../runtime/errors.js';
import { quote } from '../../../../runtime/errors.js';
import { decodeText, encodeText } from '../../../../runtime/text.js';
import type { AttrKinds, NodeDef } from '../definition.js';
import { ATTRIBUTE_DEFAULTS } from './registry.js';

/** Builds a TensorFlow op from its data inputs. An op with several outputs gives them in TensorFlow's order. */
export type Converter = (inputs: Value[], attrs: Attrs) => Value | Value[];

/** A family of converters, by TensorFlow's name for the op. */
export type Converters = Readonly<Record<string, Converter>>;

/** The attributes of one node, with TensorFlow's defaults. One that is missing or of another kind is refused. */
export class Attrs {
  readonly #node: NodeDef;
  /** The version of the graph format; a few ops changed their meaning with it. */
  readonly producer: number;

  constructor(node: NodeDef, producer: number) {
    this.#node = node;
    this.producer = producer;
  }

  /** TensorFlow's name for the op. */
  get op(): string {
    return this.#node.op;
  }

  /** Refuses the node. The importer adds its name. */
  fail(message: string, code: ErrorCode = 'INVALID_GRAPH'): never {
    return failFor(this.op)(message, code);
  }

  /** Whether the file sets it. */
  has(name: string): boolean {
    return this.#node.attrs.has(name);
  }

  int(name: string): number {
    return Number(this.#one(name, 'i'));
  }

  /** An integer with all its 64 bits, such as a seed. */
  bigint(name: string): bigint {
    return BigInt(this.#one(name, 'i'));
  }

  float(name: string): number {
    return Math.fround(this.#one(name, 'f'));
  }

  bool(name: string): boolean {
    return this.#one(name, 'b');
  }

  bytes(name: string): Uint8Array {
    const value: Uint8Array | string = this.#one(name, 's');
    return typeof value === 'string' ? encodeText(value) : value;
  }

  text(name: string): string {
    return asText(this.#one(name, 's'));
  }

  /** Text for an attribute of the core that has a fixed set of choices. The core refuses any other. */
  choice<Choice extends string = never>(name: string): NoInfer<Choice> {
    return this.text(name) as Choice;
  }

  oneOf<const Choice extends string>(name: string, choices: readonly Choice[]): Choice {
    const text = this.choice<Choice>(name);
    return choices.includes(text)
      ? text
      : this.fail(`${name} must be one of ${choices.join(', ')}, not ${quote(text)}`);
  }

  dtype(name: string): DType {
    return this.#dtypeOf(this.#one(name, 'type'));
  }

  shape(name: string): ShapeDef {
    return this.#one(name, 'shape');
  }

  tensor(name: string): TensorDef {
    return this.#one(name, 'tensor');
  }

  /** The name of a function. */
  func(name: string): string {
    return this.#one(name, 'func');
  }

  ints(name: string): number[] {
    return this.#many(name, 'i').map(Number);
  }

  bigints(name: string): bigint[] {
    return this.#many(name, 'i').map(BigInt);
  }

  floats(name: string): number[] {
    return this.#many(name, 'f').map(Math.fround);
  }

  texts(name: string): string[] {
    return this.#many(name, 's').map(asText);
  }

  dtypes(name: string): DType[] {
    return this.#many(name, 'type').map((number) => this.#dtypeOf(number));
  }

  shapes(name: string): ShapeDef[] {
    return this.#many(name, 'shape');
  }

  funcs(name: string): string[] {
    return this.#many(name, 'func');
  }

  #dtypeOf(number: number): DType {
    return dtypeOfEnum(number, (message, code) => this.fail(message, code));
  }

  #one<Kind extends keyof AttrKinds>(name: string, kind: Kind): AttrKinds[Kind] {
    const given: Partial<AttrKinds> | undefined = this.#node.attrs.get(name);
    const value = given ? given[kind] : this.#default(name);
    return value === undefined ? this.#wrongKind(name) : (value as AttrKinds[Kind]);
  }

  #many<Kind extends keyof AttrKinds>(name: string, kind: Kind): AttrKinds[Kind][] {
    const given = this.#node.attrs.get(name);
    if (!given) return this.#default(name) as AttrKinds[Kind][];
    // An empty list may be written as an attribute with no value at all.
    if (!given.list && Object.keys(given).length > 0) this.#wrongKind(name);
    return given.list?.[kind] ?? [];
  }

  #default(name: string): unknown {
    const value = ATTRIBUTE_DEFAULTS[this.op]?.[name];
    return value === undefined ? this.fail(`the attribute ${quote(name)} is missing`) : value;
  }

  #wrongKind(name: string): never {
    return this.fail(`the attribute ${quote(name)} has a value of the wrong kind`);
  }
}

/** A default is already text. */
function asText(value: Uint8Array | string): string {
  return typeof value === 'string' ? value : decodeText(value);
}
