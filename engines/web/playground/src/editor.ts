/** The text editor. */

import { autocompletion } from '@codemirror/autocomplete';
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { toml } from '@codemirror/legacy-modes/mode/toml';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { EditorState, type Extension } from '@codemirror/state';
import { tags } from '@lezer/highlight';
import { basicSetup, EditorView } from 'codemirror';
import type { Diagnostic } from 'embra/compiler';
import { createCompletionSource, type Schema } from './completion.ts';

const THEME = EditorView.theme(
  {
    '&': { height: '100%', fontSize: '12.5px' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { fontFamily: 'var(--monospace)', lineHeight: '1.6' },
    '.cm-gutters': { background: 'none', border: 'none', color: '#737b8f' },
    '.cm-activeLine, .cm-activeLineGutter': { background: '#ffffff08' },
    '.cm-foldGutter': { width: '0', overflow: 'hidden' },
    '.cm-tooltip': { background: 'var(--control)', border: '1px solid var(--control-hover)', borderRadius: '6px' },
    '.cm-tooltip-autocomplete ul li[aria-selected]': { background: '#ff8a4c44' },
  },
  { dark: true },
);

const HIGHLIGHT_STYLE = HighlightStyle.define([
  { tag: tags.comment, color: '#838ba0' },
  { tag: tags.string, color: '#a6d99a' },
  { tag: tags.number, color: '#ffbe85' },
  { tag: tags.atom, color: '#d3a6ff' },
  { tag: tags.propertyName, color: '#9cc6ff' },
]);

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor(parent: HTMLElement, schema: Schema, onChange: (text: string) => void) {
    this.#extensions = [
      basicSetup,
      THEME,
      StreamLanguage.define(toml),
      syntaxHighlighting(HIGHLIGHT_STYLE),
      autocompletion({ override: [createCompletionSource(schema)] }),
      lintGutter(),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': 'Effect file' }),
      EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
    ];
    this.#view = new EditorView({ parent });
  }

  /** The text, whose line ends are all line feeds. */
  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Replaces the text and the undo history. */
  open(text: string): void {
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
  }

  /** Marks `diagnostics`, which must be about the current text. */
  showDiagnostics(diagnostics: readonly Diagnostic[], severity: 'error' | 'warning'): void {
    const { state } = this.#view;
    const clamp = (index = 0): number => Math.min(index, state.doc.length);
    const marks = diagnostics.map(({ location, message, help }) => ({
      from: clamp(location?.start),
      to: clamp(location?.end),
      severity,
      message: help === null ? message : `${message}\n${help}`,
    }));
    this.#view.dispatch(setDiagnostics(state, marks));
  }
}
