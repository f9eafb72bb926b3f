/** An option of the library as the flag that sets it: `minRank` and 2 are `--min-rank 2`. */
export function spellFlag(name: string, value?: string | number): string {
  const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  if (value === undefined) return flag;
  return `${flag} ${/^[\w./-]+$/.test(String(value)) ? value : JSON.stringify(value)}`;
}
