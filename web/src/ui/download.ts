import { fill, h, scrollable } from './dom.js';
import { formatBytes } from './format.js';

/** Double quotes serve every shell. A name that some shell would expand inside them is quoted for POSIX shells. */
export function forShell(word: string): string {
  if (/^[\w.+/-]+$/.test(word)) return word;
  return /["$`\\!%]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}

/** A file's name as an argument, which must not look like a flag. */
export const pathForShell = (name: string): string => forShell(name.startsWith('-') ? `./${name}` : name);

/** A result to download, beside the command that writes the same. */
export class Download {
  readonly element = h('div', { class: 'download' });
  private url = '';

  /** `file` is the result, or why it cannot be downloaded. */
  show(file: File | string, command: string): void {
    URL.revokeObjectURL(this.url);
    this.url = typeof file === 'string' ? '' : URL.createObjectURL(file);
    fill(
      this.element,
      typeof file === 'string'
        ? h('p', { class: 'error' }, file)
        : h(
            'a',
            { class: 'button primary', href: this.url, download: file.name },
            `Download (${formatBytes(file.size)})`,
          ),
      h(
        'div',
        {},
        h('p', { class: 'caption' }, 'The same from a terminal'),
        scrollable('Command', { class: 'code-block' }, command),
      ),
    );
  }
}
