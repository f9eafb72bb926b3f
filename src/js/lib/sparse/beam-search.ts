// Prefix beam search for CTC. It prunes where TensorFlow's does, so that a narrow beam finds the same paths.

export interface Path {
  readonly labels: number[];
  readonly score: number;
}

/** The log probabilities of a prefix: in all, and by whether the latest step was a blank or its last label. */
interface Chances {
  readonly total: number;
  readonly blank: number;
  readonly label: number;
}

interface Prefix {
  readonly parent: Prefix | undefined;
  readonly label: number;
  readonly children: Map<number, Prefix>;
  before: Chances;
  now: Chances;
}

const NONE: Chances = { total: -Infinity, blank: -Infinity, label: -Infinity };

const isInBeam = (prefix: Prefix | undefined): prefix is Prefix => prefix !== undefined && prefix.now.total > -Infinity;

function logAdd(a: number, b: number): number {
  const [low, high] = a < b ? [a, b] : [b, a];
  return low === -Infinity ? high : high + Math.log1p(Math.exp(low - high));
}

/** A label can follow itself only after a blank. */
const chanceToExtend = ({ label, before }: Prefix, next: number): number =>
  next === label ? before.blank : before.total;

export class BeamSearch {
  /** Likeliest first. */
  #beam: Prefix[] = [
    { parent: undefined, label: -1, children: new Map(), before: NONE, now: { ...NONE, total: 0, blank: 0 } },
  ];

  constructor(private readonly width: number) {}

  /** Takes the logits of one step, the last of which is the blank's. */
  step(logits: Float32Array | Float64Array): void {
    const scores = Float64Array.from(logits);
    const greatest = scores.reduce((most, logit) => Math.max(most, logit));
    const offset = greatest + Math.log(scores.reduce((sum, logit) => sum + Math.exp(logit - greatest), 0));
    const chances = scores.map((logit) => logit - offset);
    const prefixes = this.#beam;
    for (const prefix of prefixes) prefix.before = prefix.now;
    for (const prefix of prefixes) {
      const { parent, before } = prefix;
      const fromParent = isInBeam(parent) ? chanceToExtend(parent, prefix.label) : -Infinity;
      const label = parent ? logAdd(before.label, fromParent) + chances[prefix.label] : -Infinity;
      const blank = before.total + chances[chances.length - 1];
      prefix.now = { total: logAdd(blank, label), blank, label };
    }
    this.#beam = [...prefixes].sort((a, b) => b.now.total - a.now.total);
    for (const prefix of prefixes) if (this.#hasRoomFor(prefix.before.total)) this.#extend(prefix, chances);
  }

  /** Up to `count` paths. */
  best(count: number, mergesRepeats: boolean): Path[] {
    return this.#beam.slice(0, count).map((last) => {
      const labels: number[] = [];
      for (let prefix = last; prefix.parent; prefix = prefix.parent) {
        if (!mergesRepeats || prefix.label !== labels.at(-1)) labels.push(prefix.label);
      }
      return { labels: labels.reverse(), score: last.now.total };
    });
  }

  #hasRoomFor(total: number): boolean {
    return total > (this.#beam[this.width - 1]?.now.total ?? -Infinity);
  }

  #extend(parent: Prefix, chances: Float64Array): void {
    for (let label = 0; label < chances.length - 1; label++) {
      const known = parent.children.get(label);
      if (known && known.now.total > -Infinity) continue;
      const total = chances[label] + chanceToExtend(parent, label);
      if (!this.#hasRoomFor(total)) {
        if (known) known.before = NONE;
        continue;
      }
      const child = known ?? { parent, label, children: new Map(), before: NONE, now: NONE };
      parent.children.set(label, child);
      child.now = { total, blank: -Infinity, label: total };
      for (const dropped of this.#beam.splice(this.width - 1)) dropped.now = NONE;
      let place = this.#beam.length;
      while (place > 0 && this.#beam[place - 1].now.total < total) place--;
      this.#beam.splice(place, 0, child);
    }
  }
}
