// An editor whose program runs in the sandbox, and only when the user asks.
import { button, fill, h, page, scrollable } from '../ui/dom.js';
import { messageOf } from '../ui/errors.js';
import { selectField } from '../ui/form.js';
import type { CreateView } from '../view.js';
import { Drafts } from './drafts.js';
import { createEditor } from './editor.js';
import { EXAMPLES } from './examples.js';
import { Plot } from './plot.js';
import type { Report } from './protocol.js';
import { runSandboxed } from './sandbox.js';
import { instrument, resolveImports } from './source.js';

export const createView: CreateView = ({ changed }) => {
  const [firstExample] = EXAMPLES.values();
  const drafts = new Drafts();
  const programs = () => new Map([...EXAMPLES, ...drafts.entries()]);
  const example = selectField('example', 'Example', '', []);
  const editor = createEditor(edited, run, () => toolbar.offsetHeight);
  const runButton = button('Run', run, { class: 'primary', title: 'Ctrl+Enter or ⌘+Enter' });
  const stopButton = button('Stop', () => settle('Stopped.'));
  const toolbar = h('div', { class: 'toolbar pinned' }, example.element, runButton, stopButton);
  const status = h('p', { id: 'run-status', class: 'caption', role: 'status' });
  const output = scrollable('Output', { id: 'output', class: 'output', role: 'log' });
  const plot = new Plot();
  const result = h('div', { class: 'result' }, status, plot.element, output);
  let stopRun: (() => void) | undefined;

  function select(title: string) {
    fill(example.control, ...[...programs().keys()].map((name) => h('option', {}, name)));
    example.value = title;
  }

  function edited() {
    const title = drafts.save(editor.text(), example.value);
    if (title !== example.value) select(title);
    changed();
  }

  function settle(message: string) {
    stopRun?.();
    stopRun = undefined;
    rest(message);
  }

  /** The worker stays, so that what a late callback prints or throws is still shown. */
  function rest(message: string) {
    if (document.activeElement === stopButton) runButton.focus();
    stopButton.disabled = true;
    status.textContent = message;
  }

  function open(text: string) {
    editor.open(text);
    fill(output);
    plot.clear();
    settle('Press Run to see the output.');
  }

  function show(report: Report) {
    if (report.kind === 'point') return plot.add(report.text, report.value);
    if (report.kind === 'finished') rest('Finished.');
    else output.append(h('pre', { class: report.kind === 'log' ? 'entry' : 'entry error' }, report.text));
    if (report.kind === 'failed') {
      settle('Ended with an error.');
      output.scrollTop = output.scrollHeight;
    }
    if (stopButton.disabled || output.childElementCount === 1) result.scrollIntoView({ block: 'nearest' });
  }

  function run() {
    settle('Running…');
    fill(output);
    plot.clear();
    result.scrollIntoView({ block: 'nearest' });
    try {
      stopRun = runSandboxed(instrument(resolveImports(editor.text())), show);
      stopButton.disabled = false;
    } catch (error) {
      show({ kind: 'failed', text: messageOf(error) });
    }
  }

  example.control.addEventListener('input', () => {
    open(programs().get(example.value) ?? '');
    changed();
  });

  return {
    element: page(
      'Try the whole API',
      'Code runs when you press Run, in a sandbox that can reach neither this page nor the network.',
      toolbar,
      h('div', { class: 'card flush' }, h('div', { class: 'split workbench' }, editor.element, result)),
    ),
    fields: () => ({ code: editor.text() }),
    restore({ code = firstExample }) {
      if (example.value && code === editor.text()) return [];
      select([...programs()].find(([, text]) => text === code)?.[0] ?? drafts.save(code));
      open(code);
      return [];
    },
  };
};
