// Safari has no such symbol. Code that `using` is compiled to looks for this one, or needs that it be defined.
if (!Symbol.dispose) Reflect.set(Symbol, 'dispose', Symbol.for('Symbol.dispose'));

/** The base of the objects that stand for something in this copy's WebAssembly heap. */
export abstract class Owned {
  /** The name of the class. Vue's `ref` wraps only untagged objects in a proxy, which private fields would refuse. */
  get [Symbol.toStringTag](): string {
    return this.constructor.name;
  }
}

/** Whether it is a tensor, a node or a graph of another copy of the package, of any release. */
export function isFromAnotherCopy(value: object): boolean {
  return (
    !(value instanceof Owned) && ('storedFor' in value || 'asDefault' in value || ('graph' in value && 'op' in value))
  );
}
