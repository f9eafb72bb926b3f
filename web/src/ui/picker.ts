import { button, type Child, h } from './dom.js';

/** A button that opens a file dialog, with its hidden input. */
export function fileButton(
  label: string,
  attributes: Record<string, string | boolean>,
  onFiles: (files: File[]) => void,
): Child[] {
  const input = h('input', { type: 'file', hidden: true, ...attributes });
  input.addEventListener('change', () => {
    const files = [...(input.files ?? [])];
    // Without this, choosing the same file again would go unnoticed.
    input.value = '';
    if (files.length > 0) onFiles(files);
  });
  return [input, button(label, () => input.click())];
}

/** The box that invites a drop. While it is on screen, files may be dropped anywhere. */
export function dropBox(
  invitation: string,
  onDrop: (transfer: DataTransfer) => void,
  ...buttons: Child[]
): HTMLElement {
  const box = h('div', { class: 'card drop toolbar' }, h('p', {}, invitation), ...buttons);
  for (const type of ['dragover', 'dragleave', 'drop'] as const) {
    addEventListener(type, (event) => {
      if (!box.isConnected || !event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      box.classList.toggle('dragging', type === 'dragover');
      if (type === 'drop') onDrop(event.dataTransfer);
    });
  }
  return box;
}
