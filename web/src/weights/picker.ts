import { button, h } from '../ui/dom.js';

/** The box that offers a file dialog and the sample. While it is on screen, a file may be dropped anywhere. */
export function createPicker(onFiles: (files: File[]) => void, onSample: () => void): HTMLElement {
  const input = h('input', { type: 'file', hidden: true, accept: '.npy,.npz,.safetensors' });
  input.addEventListener('change', () => {
    const files = [...(input.files ?? [])];
    // Without this, choosing the same file again would go unnoticed.
    input.value = '';
    if (files.length > 0) onFiles(files);
  });
  const box = h(
    'div',
    { class: 'card drop toolbar' },
    h('p', {}, 'Drop a .safetensors, .npy or .npz file here.'),
    input,
    button('Choose a file', () => input.click()),
    button('Use the sample', onSample),
  );

  for (const type of ['dragover', 'dragleave', 'drop'] as const) {
    addEventListener(type, (event) => {
      if (!box.isConnected || !event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      box.classList.toggle('dragging', type === 'dragover');
      if (type === 'drop') onFiles([...event.dataTransfer.files]);
    });
  }
  return box;
}
