/** A tensor's printout without its wrapper, whose dtype and shape a caption gives, and with each row left to wrap. */
export function valuesText(tensor: { toString(): string }): string {
  return tensor
    .toString()
    .replace(/^Tensor\(|^ {7}|, dtype=\w+, shape=\[[\d, ]*\]\)$/gm, '')
    .replace(/(?<=[^\]]),\n +(?![ [])/g, ', ');
}
