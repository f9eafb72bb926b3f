const CONFIRMATION_MS = 1500;

/** Makes a button copy `text()` to the clipboard and say so. */
export function copyOnClick(button: HTMLElement, text: () => string): void {
  const label = button.textContent;
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(text());
      button.textContent = 'Copied';
    } catch {
      button.textContent = 'Copy blocked';
    }
    setTimeout(() => {
      button.textContent = label;
    }, CONFIRMATION_MS);
  });
}
