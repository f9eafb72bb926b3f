// Writes a wasm module as ASCII that compresses well. src/js/runtime/wasm-bytes.ts reads it.
//
// Opcodes, local indices, integers and offsets each have their own statistics, so a state machine deals the code's
// bytes into a stream for each. It need not parse exactly, since the reader follows the same table.

const [OTHER, OPCODES, LOCALS, INTEGERS, OFFSETS] = [0, 1, 2, 3, 4];
const STREAMS = 5;
const CODE_SECTION = 10;
const [ZERO, SINGLES] = [35, 88];
const BACKSLASH = '\\'.charCodeAt(0) - ZERO;

/** @typedef {{ stream: number, next: Uint8Array }} State */

/** The first state is for the bytes outside the code, and the second expects an opcode. @returns {State[]} */
function stateMachine() {
  /** @type {State[]} */
  const states = [];
  /** @type {(stream: number, next: number) => number} */
  const add = (stream, next) => states.push({ stream, next: new Uint8Array(256).fill(next) }) - 1;
  add(OTHER, 0);
  const opcode = add(OPCODES, 1);
  /** @param {number} stream */
  const varint = (stream) => {
    const state = add(stream, opcode);
    states[state].next.fill(state, 0x80);
    return state;
  };
  const floatBytes = [opcode];
  for (let i = 0; i < 16; i++) floatBytes.push(add(OTHER, floatBytes[i]));
  const immediate = add(OPCODES, opcode);
  const alignment = add(OPCODES, varint(OFFSETS));
  const simd = varint(OPCODES);
  states[simd].next.fill(immediate, 0x80).fill(alignment, 0, 12).fill(floatBytes[16], 12, 14).fill(immediate, 21, 35);
  states[simd].next.fill(alignment, 84, 94);

  const { next } = states[opcode];
  next.fill(immediate, 0x02, 0x05).fill(immediate, 0x06, 0x0a).fill(immediate, 0x0c, 0x0e).fill(immediate, 0x23, 0x25);
  next.fill(varint(LOCALS), 0x20, 0x23).fill(alignment, 0x28, 0x3f).fill(varint(INTEGERS), 0x41, 0x43);
  next[0x10] = varint(OPCODES);
  next[0x43] = floatBytes[4];
  next[0x44] = floatBytes[8];
  next[0xfc] = immediate;
  next[0xfd] = simd;
  return states;
}

/** The lengths of what is before the code section's content, of that, and of the rest. @param {Uint8Array} bytes */
function partsOf(bytes) {
  for (let at = 8; ; ) {
    const id = bytes[at++];
    let size = 0;
    for (let shift = 0; shift === 0 || bytes[at - 1] > 127; shift += 7) size |= (bytes[at++] & 127) << shift;
    if (id === CODE_SECTION) return [at, size, bytes.length - at - size];
    at += size;
  }
}

/** The commonest bytes take one digit, and the rest two. Base64 would gzip a third larger. @param {number[]} bytes */
function spell(bytes) {
  const counts = new Array(256).fill(0);
  for (const byte of bytes) counts[byte]++;
  const byRank = [...counts.keys()].sort((a, b) => counts[b] - counts[a]).slice(0, SINGLES - 1);
  // That digit would need an escape, so it only repeats another, and is never written.
  byRank.splice(BACKSLASH, 0, byRank[0]);
  const codes = counts.map((_, byte) => {
    const digits = byRank.includes(byte) ? [byRank.indexOf(byte)] : [SINGLES + (byte >> 6), byte & 63];
    return String.fromCharCode(...digits.map((digit) => ZERO + digit));
  });
  return { byRank, text: bytes.map((byte) => codes[byte]).join('') };
}

/** @param {Uint8Array} bytes */
export function wasmAsText(bytes) {
  const states = stateMachine();
  const parts = partsOf(bytes);
  /** @type {number[][]} */
  const dealt = Array.from({ length: STREAMS }, () => []);
  let at = 0;
  parts.forEach((length, part) => {
    for (let state = part % 2, end = at + length; at < end; state = states[state].next[bytes[at++]]) {
      dealt[states[state].stream].push(bytes[at]);
    }
  });
  const streams = dealt.map(spell);
  return {
    parts,
    streamOf: states.map(({ stream }) => stream),
    next: states.map(({ next }) => String.fromCharCode(...next.map((state) => 65 + state))).join(''),
    byRank: streams.flatMap(({ byRank }) => byRank),
    starts: streams.map((_, i) => streams.slice(0, i).reduce((sum, { text }) => sum + text.length, 0)),
    text: streams.map(({ text }) => text).join(''),
  };
}
