// Checked access to parsed JSON, and to protobuf's spelling in it.
import { DataType } from '../runtime/data-type.js';
import { describe, tagOf } from '../runtime/errors.js';
import type { Fail } from './failure.js';
import type { ShapeDef } from './tensor-def.js';

/** A part of a JSON document, which may be absent. A part of the wrong kind is refused, by its field's name. */
export class Json {
  readonly value: unknown;
  readonly fail: Fail;
  readonly #name: string;

  constructor(value: unknown, fail: Fail, name = 'the document') {
    this.value = value ?? undefined;
    this.fail = fail;
    this.#name = name;
  }

  get isPresent(): boolean {
    return this.value !== undefined;
  }

  #refuse(expected: string): never {
    return this.fail(`it is damaged: ${describe(this.#name)} should be ${expected}, not ${describe(this.value)}`);
  }

  #fields(): Record<string, unknown> {
    if (!this.isPresent) return {};
    return tagOf(this.value) === 'Object' ? (this.value as Record<string, unknown>) : this.#refuse('an object');
  }

  get(name: string): Json {
    const fields = this.#fields();
    return new Json(Object.hasOwn(fields, name) ? fields[name] : undefined, this.fail, name);
  }

  entries(): [string, Json][] {
    return Object.entries(this.#fields()).map(([name, value]) => [name, new Json(value, this.fail, name)]);
  }

  items(): Json[] {
    const items = this.value ?? [];
    return Array.isArray(items) ? items.map((item) => new Json(item, this.fail, this.#name)) : this.#refuse('a list');
  }

  text(): string {
    const text = this.value ?? '';
    return typeof text === 'string' ? text : this.#refuse('a string');
  }

  /** Infinities and NaN are written as strings. */
  float(): number {
    return typeof this.value === 'object' ? this.#refuse('a number') : Number(this.value ?? 0);
  }

  /** 64-bit integers are written as strings. It gives a BigInt only beyond 2^53. */
  integer(): number | bigint {
    const number = this.float();
    if (Number.isSafeInteger(number)) return number;
    return /^-?\d{1,20}$/.test(String(this.value)) ? BigInt(String(this.value)) : this.#refuse('an integer');
  }

  /** Base64, or in the oldest models a list of bytes. */
  bytes(): Uint8Array {
    if (Array.isArray(this.value)) return Uint8Array.from(this.items(), (item) => item.float());
    try {
      const characters = atob(this.text());
      return new Uint8Array(characters.length).map((_, i) => characters.charCodeAt(i));
    } catch {
      return this.#refuse('base64');
    }
  }

  /** A number of TensorFlow's enum, from its name or itself. */
  type(): number {
    if (typeof this.value !== 'string') return this.float();
    const name = this.value as keyof typeof DataType;
    return Object.hasOwn(DataType, name) ? DataType[name] : this.#refuse('a dtype');
  }

  shape(): ShapeDef {
    if (this.get('unknownRank').value) return null;
    return this.get('dim')
      .items()
      .map((dim) => Number(dim.get('size').integer()))
      .map((size) => (size < 0 ? null : size));
  }
}

export function parseJson(text: string, fail: Fail): Json {
  try {
    return new Json(JSON.parse(text), fail);
  } catch (cause) {
    const problem = `it is truncated or damaged: its JSON does not parse (${(cause as Error).message})`;
    return fail(problem, 'INVALID_FILE', { cause });
  }
}
