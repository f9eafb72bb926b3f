import { describe, refuse } from '../runtime/errors.js';

const LONGEST_NAME = 500;

/** A name argument, or `fallback` if there is none. */
export function checkName(caller: string, name: unknown, fallback: string): string {
  if (name === undefined) return fallback;
  if (typeof name === 'string' && name.length > 0 && name.length <= LONGEST_NAME && !name.includes('\0')) return name;
  const rule = `a string of 1 to ${LONGEST_NAME} characters, without NUL`;
  return refuse('INVALID_ARGUMENT', caller, `the name must be ${rule}, not ${describe(name)}`);
}

/** Things by unique names. As in TensorFlow, a second `x` becomes `x_1`. */
export class Names<Named> {
  readonly all = new Map<string, Named>();
  private readonly lastSuffix = new Map<string, number>();

  /** A name like `base` that is free, also with each of `endings` after it. */
  unique(base: string, endings: readonly string[] = []): string {
    const isTaken = (name: string): boolean => this.all.has(name) || endings.some((end) => this.all.has(name + end));
    if (!isTaken(base)) return base;
    let suffix = this.lastSuffix.get(base) ?? 1;
    while (isTaken(`${base}_${suffix}`)) suffix++;
    this.lastSuffix.set(base, suffix);
    return `${base}_${suffix}`;
  }
}
