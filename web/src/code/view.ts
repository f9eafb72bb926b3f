// An editor whose program runs in the sandbox, and only when the user asks.
import { button, fill, h, messageOf, page, scrollable } from '../ui/dom.js';
import { selectField } from '../ui/form.js';
import type { CreateView } from '../view.js';
import { createEditor } from './editor.js';
import { EXAMPLES } from './examples.js';
import type { Report } from './protocol.js';
import { runSandboxed } from './sandbox.js';
import { resolveImports, syntaxErrorLine } from './source.js';

const OWN_CODE = 'Your code';

export const createView: CreateView = (changed) => {
  const [firstExample] = EXAMPLES.values();
  const example = selectField('example', 'Example', OWN_CODE, [...EXAMPLES.keys(), OWN_CODE]);
  const editor = createEditor(edited, run);
  const code = () => editor.state.doc.toString();
  const runButton = button('Run', run, { class: 'primary', title: 'Ctrl+Enter or ⌘+Enter' });
  const stopButton = button('Stop', () => settle('Stopped.'));
  const status = h('p', { id: 'run-status', class: 'caption', role: 'status' });
  const output = scrollable('Output', { id: 'output', class: 'output', role: 'log' });
  let stopRun: (() => void) | undefined;
  /** The last program that was not an example, kept so that looking at an example does not lose it. */
  let ownCode = '';
  let restoring = false;

  function edited() {
    example.value = [...EXAMPLES].find(([, text]) => text === code())?.[0] ?? OWN_CODE;
    if (example.value === OWN_CODE) ownCode = code();
    if (!restoring) changed();
  }

  function settle(message: string) {
    stopRun?.();
    stopRun = undefined;
    if (document.activeElement === stopButton) runButton.focus();
    stopButton.disabled = true;
    status.textContent = message;
  }

  function open(text: string) {
    editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: text } });
    fill(output);
    settle('Press Run to see the output.');
  }

  function show(report: Report, source: string) {
    if (report.kind === 'finished') return settle('Finished.');
    const line = /^SyntaxError(?!.*\(line \d+\)$)/s.test(report.text) && syntaxErrorLine(source);
    const text = line ? `${report.text} (near line ${line})` : report.text;
    output.append(h('pre', { class: report.kind === 'log' ? 'entry' : 'entry error' }, text));
    if (report.kind === 'failed') settle('Ended with an error.');
  }

  function run() {
    const source = code();
    settle('Running…');
    fill(output);
    try {
      stopRun = runSandboxed(resolveImports(source), (report) => show(report, source));
      stopButton.disabled = false;
    } catch (error) {
      show({ kind: 'failed', text: messageOf(error) }, source);
    }
  }

  example.control.addEventListener('input', () => open(EXAMPLES.get(example.value) ?? ownCode));
  open('');

  return {
    element: page(
      'Try the whole API',
      'Code runs when you press Run, in a sandbox that can reach neither this page nor the network.',
      h('div', { class: 'toolbar' }, example.element, runButton, stopButton),
      h(
        'div',
        { class: 'card flush' },
        h('div', { class: 'split workbench' }, editor.dom, h('div', { class: 'result' }, status, output)),
      ),
    ),
    fields: () => ({ code: code() }),
    restore({ code: linked = firstExample }) {
      restoring = true;
      if (linked !== code()) open(linked);
      restoring = false;
      return [];
    },
  };
};
