import { javascript } from '@codemirror/lang-javascript';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorState } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { minimalSetup } from 'codemirror';

const colors = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--violet)' },
  { tag: tags.string, color: 'var(--accent)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--warm)' },
  { tag: tags.comment, color: 'var(--muted)' },
]);

const theme = EditorView.theme({
  '&': { fontSize: '0.85rem', minHeight: '16rem', isolation: 'isolate' },
  '&.cm-focused': { outline: '2px solid var(--accent)', outlineOffset: '-2px' },
  '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.55', flexGrow: 1 },
  '.cm-content': { padding: '0.75rem 0' },
  '.cm-gutters': { background: 'none', border: 'none', color: 'var(--muted)', paddingLeft: '0.4rem' },
  '.cm-cursor': { borderLeftColor: 'var(--text)' },
  '.cm-selectionBackground': { background: 'var(--selection) !important' },
});

export interface Editor {
  element: HTMLElement;
  text(): string;
  /** Shows another program, with a history of its own, so that Undo cannot bring one into another. */
  open(text: string): void;
}

/** Tab is left unbound, so that it moves focus out of the editor as it does elsewhere. `covered` is the toolbar's height. */
export function createEditor(onChange: () => void, onRun: () => void, covered: () => number): Editor {
  const extensions = [
    keymap.of([
      {
        key: 'Mod-Enter',
        run: () => {
          onRun();
          return true;
        },
      },
    ]),
    minimalSetup,
    lineNumbers(),
    javascript(),
    syntaxHighlighting(colors),
    theme,
    EditorView.lineWrapping,
    EditorView.scrollMargins.of(() => ({ top: covered() })),
    EditorView.contentAttributes.of({ 'aria-label': 'Code' }),
    EditorView.updateListener.of(({ docChanged }) => docChanged && onChange()),
  ];
  const view = new EditorView({ extensions });
  return {
    element: view.dom,
    text: () => view.state.doc.toString(),
    open: (doc) => view.setState(EditorState.create({ doc, extensions })),
  };
}
