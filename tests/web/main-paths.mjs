// The main path of each view. It runs in the browser and needs only the DOM, so any engine can follow it.

/** Follows every path in the playground that `window` shows, and gives a line for each that failed. */
export async function followMainPaths(window) {
  const PATIENCE_MS = 90_000;
  const find = (selector) => window.document.querySelector(selector);
  const textOf = (selector) => find(selector)?.textContent ?? '';

  async function until(selector, pattern) {
    for (const end = Date.now() + PATIENCE_MS; !pattern.test(textOf(selector)); ) {
      const problem = textOf('#notice') || textOf('.error');
      if (Date.now() > end || find('vite-error-overlay') || textOf('#notice')) {
        throw new Error(`${selector} is "${textOf(selector).slice(0, 200)}", not ${pattern}. ${problem}`);
      }
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }

  function enter(selector, value) {
    find(selector).value = value;
    find(selector).dispatchEvent(new window.InputEvent('input', { bubbles: true }));
  }

  const press = (selector, label) =>
    [...window.document.querySelectorAll(selector)].find(({ textContent }) => textContent === label).click();

  const paths = {
    async Dtypes() {
      await until('.values', /0\.3333333333333333/);
      enter('#x', 'array([1, 3], dtype=float16)');
      await until('.values', /\[0\.5, 1\.5\]/);
    },
    async Rounding() {
      await until('.neighbours', /0\.30078125/);
      enter('#value', '2.7');
      await until('.neighbours', /2\.703125/);
    },
    Weights: () => until('#summary', /489 of 497/),
    Model: () => until('#outputs:not([aria-busy]) .scores', /\d/),
    async Code() {
      await until('#run-status', /Press Run/);
      enter('#example', 'Running a model');
      press('button', 'Run');
      await until('#output', /It reads 1/);
    },
  };

  const failures = [];
  await until('nav', /Code/);
  for (const [title, follow] of Object.entries(paths)) {
    press('nav a', title);
    await follow().catch(({ message }) => failures.push(`${title}: ${message}`));
  }
  return failures;
}
