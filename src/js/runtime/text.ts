// UTF-8. Nothing is made until it is needed, since Jest's jsdom has no coders until its set-up has run.

/** They are kept, since a model has many thousand names. */
const decoders: TextDecoder[] = [];

export function encodeText(text: string): Uint8Array<ArrayBuffer> {
  return new TextEncoder().encode(text);
}

/** Keeps a leading byte-order mark, which may be part of a name. With `fatal`, bytes that are not UTF-8 throw. */
export function decodeText(bytes: Uint8Array, fatal = false): string {
  decoders[Number(fatal)] ??= new TextDecoder('utf-8', { fatal, ignoreBOM: true });
  return decoders[Number(fatal)].decode(bytes);
}
