const SIZE = 624;
const SHIFT = 397;
/** How many numbers `save` gives. */
export const SAVED_WORDS = SIZE + 1;

/** Python's `random.Random(seed)`: the Mersenne Twister MT19937 of Matsumoto and Nishimura, seeded by an array. */
export class PythonRandom {
  private readonly state = new Uint32Array(SIZE);
  private next = 0;

  constructor(seed: bigint) {
    const key: number[] = [];
    for (let rest = seed < 0n ? -seed : seed; rest > 0n || key.length === 0; rest >>= 32n) {
      key.push(Number(BigInt.asUintN(32, rest)));
    }
    const { state } = this;
    const scrambled = (i: number, factor: number): number => Math.imul(state[i - 1] ^ (state[i - 1] >>> 30), factor);
    state[0] = 19650218;
    for (let i = 1; i < SIZE; i++) state[i] = scrambled(i, 1812433253) + i;
    let at = 1;
    const stir = (factor: number, addend: number): void => {
      state[at] = (state[at] ^ scrambled(at, factor)) + addend;
      if (++at < SIZE) return;
      state[0] = state[SIZE - 1];
      at = 1;
    };
    for (let i = 0; i < Math.max(SIZE, key.length); i++) stir(1664525, key[i % key.length] + (i % key.length));
    for (let i = 1; i < SIZE; i++) stir(1566083941, -at);
    state[0] = 0x80000000;
  }

  /** The words of its state, and then the index of the next. */
  save(): number[] {
    return [...this.state, this.next];
  }

  restore(saved: readonly number[]): void {
    this.state.set(saved.slice(0, SIZE));
    this.next = saved[SIZE] % SIZE;
  }

  private word(): number {
    const { state, next } = this;
    this.next = (next + 1) % SIZE;
    const joined = (state[next] & 0x80000000) | (state[this.next] & 0x7fffffff);
    state[next] = state[(next + SHIFT) % SIZE] ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    let word = state[next];
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  }

  /** `randint(0, 2**31 - 1)`, which draws 32 bits until they are in range. */
  int31(): number {
    for (;;) {
      const word = this.word();
      if (word < 2 ** 31) return word;
    }
  }
}
