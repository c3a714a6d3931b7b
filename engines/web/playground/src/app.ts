/** Connects the document, the editor, the compiler and the previews. */

import type { CompilerClient } from './compiler-client.ts';
import type { CompileResult, Preview } from './compiler-worker.ts';
import type { Schema } from './completion.ts';
import { createDocument, type DocumentStore, type EffectDocument, getFileName } from './documents.ts';
import { createElement, formatTitle, getElement, getMessage, showError, showToast } from './dom.ts';
import { Editor } from './editor.ts';
import type { EffectPlayer } from './effect-player.ts';
import { showExportDialog } from './export-dialog.ts';
import { importFiles, locateAssets } from './file-import.ts';
import { Gallery } from './gallery.ts';
import { createLink, parseLink } from './links.ts';
import { ParamsPanel } from './params-panel.ts';
import { Viewport } from './viewport.ts';

const DEFAULT_EFFECT = 'fire';
const MAX_STEP_SECONDS = 0.1;
/** Playback pauses after this many consecutive frames that each take over `STALL_SECONDS`. */
const MAX_STALL_COUNT = 3;
const STALL_SECONDS = 2;

export interface AppParts {
  readonly compiler: CompilerClient;
  readonly store: DocumentStore;
  readonly schema: Schema;
  readonly player: EffectPlayer;
}

export class App {
  readonly #compiler: CompilerClient;
  readonly #store: DocumentStore;
  readonly #viewport: Viewport;
  readonly #gallery: Gallery;
  readonly #editor: Editor;
  readonly #params: ParamsPanel;
  #document: EffectDocument;
  /** Increases with each change of the document, so that an outdated result can be recognized. */
  #revision = 0;
  #isCompiling = false;
  #stallCount = 0;

  constructor({ compiler, store, schema, player }: AppParts) {
    this.#compiler = compiler;
    this.#store = store;
    this.#viewport = new Viewport(player);
    this.#gallery = new Gallery(getElement('cards'), store.library.keys(), (name) => this.#openById(name));
    this.#editor = new Editor(getElement('editor'), schema, (text) => this.#changeText(text));
    this.#params = new ParamsPanel(getElement('params'), (name, value) => {
      player.setParam(name, value);
      if (this.#viewport.isPaused) player.seek(player.time);
      this.#viewport.requestRender();
    });
    player.params = this.#params.overrides;
    this.#document = store.find(store.currentId) ?? (store.find(DEFAULT_EFFECT) as EffectDocument);
    this.#open(this.#document);
  }

  /** Opens the effect in the page's address, if there is one. */
  async openLink(): Promise<void> {
    const fragment = location.hash;
    // Otherwise a reload would open the link again, and hide later edits.
    history.replaceState(null, '', location.pathname + location.search);
    const linked = await parseLink(fragment);
    if (linked === undefined) return;
    const existing = this.#store.listOwn().find(({ text }) => text === linked.text);
    this.#open(existing ?? { ...createDocument(linked.name, linked.text), isTrusted: false });
    this.#save();
  }

  async share(): Promise<void> {
    await navigator.clipboard.writeText(await createLink(this.#document));
    showToast(
      `The link is copied.${this.#document.assets.size > 0 ? ' It holds the text, but not your textures.' : ''}`,
    );
  }

  showExport(): void {
    showExportDialog(this.#document, this.#viewport.player.preview?.bytes);
  }

  /** Opens the effect among `sources`, or else adds them to the current one. */
  async openFiles(sources: readonly File[]): Promise<void> {
    const { document, files, notes } = await importFiles(sources, this.#compiler);
    if (document === undefined) {
      for (const [name, bytes] of files) this.#document.assets.set(name, bytes);
      showToast(`Added ${[...files.keys()].join(', ')}. Refer to a file by its name, as in texture = "smoke.png".`);
      this.#requestCompile();
    } else {
      this.#open(document);
      if (notes.length > 0) showToast(`Not converted exactly:\n${notes.join('\n')}`);
    }
    this.#save();
  }

  /** Reverts a built-in effect, or deletes one of the user's. */
  discard(): void {
    const { id, name } = this.#document;
    if (!confirm(this.#store.library.has(id) ? `Discard your changes to ${name}?` : `Delete ${name}?`)) return;
    this.#store.remove(id).catch(showError);
    this.#openById(this.#store.library.has(id) ? id : DEFAULT_EFFECT);
  }

  runFrame(seconds: number): void {
    this.#stallCount = seconds > STALL_SECONDS && !this.#viewport.isPaused ? this.#stallCount + 1 : 0;
    if (this.#stallCount >= MAX_STALL_COUNT) {
      this.#viewport.setPaused(true);
      this.#showNotice('This effect is too slow on this device, so it has been paused.', 'Resume', () =>
        this.#viewport.setPaused(false),
      );
    }
    this.#viewport.runFrame(Math.min(seconds, MAX_STEP_SECONDS));
    this.#gallery.runFrame(seconds);
  }

  #openById(id: string): void {
    const document = this.#store.find(id);
    if (document !== undefined) this.#open(document);
  }

  #open(document: EffectDocument): void {
    this.#document = document;
    this.#store.currentId = document.id;
    this.#editor.open(document.text);
    document.text = this.#editor.text;
    this.#params.showParams([]);
    this.#viewport.player.clear();
    this.#viewport.requestRender();
    getElement('notice').hidden = true;
    getElement('title').textContent = formatTitle(document.name);
    getElement('description').textContent = '';
    getElement('file-name').textContent = getFileName(document);
    this.#showStatus('Compiling…', 'info');
    this.#showDocuments();
    this.#requestCompile();
  }

  #changeText(text: string): void {
    this.#document.text = text;
    this.#save();
    this.#requestCompile();
  }

  #save(): void {
    const wasSaved = this.#store.isSaved(this.#document.id);
    this.#store.save(this.#document).catch((error) => showToast(`Your work could not be saved: ${getMessage(error)}`));
    if (!wasSaved) this.#showDocuments();
  }

  #showDocuments(): void {
    const { id } = this.#document;
    const buttons = this.#store.listOwn().map((own) => {
      const button = createElement(
        'button',
        { type: 'button', onclick: () => this.#openById(own.id) },
        formatTitle(own.name),
      );
      button.dataset.id = own.id;
      return button;
    });
    const list = getElement('documents');
    // Replacing the buttons would drop the keyboard's focus.
    if (buttons.length !== list.childElementCount) list.replaceChildren(...buttons);
    getElement('documents-heading').hidden = buttons.length === 0;
    for (const button of getElement('gallery').querySelectorAll('button'))
      button.ariaCurrent = String(button.dataset.id === id);
    Object.assign(getElement('discard'), {
      hidden: !this.#store.isSaved(id),
      textContent: this.#store.library.has(id) ? 'Revert' : 'Delete',
    });
  }

  #requestCompile(): void {
    this.#revision++;
    if (!this.#isCompiling) this.#compileLatest().catch(showError);
  }

  async #compileLatest(): Promise<void> {
    this.#isCompiling = true;
    const revision = this.#revision;
    const document = this.#document;
    const path = getFileName(document);
    const files = new Map<string, string | Uint8Array>(locateAssets(document.text, document.assets)).set(
      path,
      document.text,
    );
    const result = await this.#compiler.call('compile', path, files).catch(getMessage);
    this.#isCompiling = false;
    const isCurrent = revision === this.#revision;
    if (!isCurrent) this.#compileLatest().catch(showError);
    if (document !== this.#document) return;
    if (typeof result === 'string') return this.#showStatus(result, 'error');
    if (result.preview !== undefined) this.#offerPreview(result.preview);
    if (isCurrent) this.#showDiagnostics(result, path);
  }

  #showDiagnostics({ preview, diagnostics }: CompileResult, path: string): void {
    const isError = preview === undefined;
    this.#editor.showDiagnostics(
      diagnostics.filter(({ file }) => file === path),
      isError ? 'error' : 'warning',
    );
    const text = diagnostics.map(({ summary }) => summary).join('\n');
    this.#showStatus(text || 'No problems. Ctrl+Space lists the keys.', isError ? 'error' : 'info');
  }

  #showStatus(text: string, kind: 'info' | 'error'): void {
    Object.assign(getElement('status'), { textContent: text, className: kind });
  }

  #showNotice(text: string, action: string, onAccept: () => void): void {
    const notice = getElement('notice');
    const onclick = (): void => {
      notice.hidden = true;
      onAccept();
    };
    getElement('notice-text').textContent = text;
    Object.assign(getElement('notice-action'), { textContent: action, onclick });
    notice.hidden = false;
  }

  /** Shader code can loop forever, so that of a link runs only on request. */
  #offerPreview(preview: Preview): void {
    if (this.#document.isTrusted || !preview.framing.hasCustomCode) {
      this.#showPreview(preview);
      return;
    }
    this.#showNotice('This effect came from a link, and has shader code of its own.', 'Run it', () => {
      this.#document.isTrusted = true;
      this.#save();
      this.#showPreview(preview);
    });
  }

  #showPreview(preview: Preview): void {
    const { player, isPaused } = this.#viewport;
    const isFirst = player.preview === undefined;
    const info = player.setPreview(preview);
    getElement('notice').hidden = true;
    getElement('description').textContent = info.description;
    this.#params.showParams(info.params);
    this.#viewport.fitEffect(isFirst);
    const { peakTime, endTime } = preview.framing;
    const startTime = isPaused || info.isLooping ? peakTime : 0;
    player.seek(isFirst ? startTime : Math.min(player.time, endTime));
  }
}
