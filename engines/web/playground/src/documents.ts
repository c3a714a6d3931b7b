/** The effects that the user has edited or opened, which are kept in IndexedDB. */

import { del, set, values } from 'idb-keyval';

export interface EffectDocument {
  /** For an edit of a built-in effect, its name. */
  readonly id: string;
  /** The file name without `.fx.toml`. */
  readonly name: string;
  text: string;
  /** Textures and other files, by their paths from the effect file. */
  readonly assets: Map<string, Uint8Array>;
  /** False for an effect from a link, until the user has agreed to run its shader code. */
  isTrusted: boolean;
}

const CURRENT_ID_KEY = 'embra-current-document';

export function getFileName({ name }: EffectDocument): string {
  return `${name}.fx.toml`;
}

/** Returns a document with a new id. Characters that a path or a string literal could misread become `_`. */
export function createDocument(name: string, text: string, assets = new Map<string, Uint8Array>()): EffectDocument {
  const id = `user:${Date.now()}:${Math.random()}`;
  return { id, name: name.slice(0, 60).replace(/[^\p{L}\p{N}_-]/gu, '_') || 'effect', text, assets, isTrusted: true };
}

export class DocumentStore {
  readonly library: ReadonlyMap<string, string>;
  readonly #saved: Map<string, EffectDocument>;

  static async open(library: ReadonlyMap<string, string>): Promise<DocumentStore> {
    return new DocumentStore(library, await values<EffectDocument>());
  }

  private constructor(library: ReadonlyMap<string, string>, saved: EffectDocument[]) {
    this.library = library;
    this.#saved = new Map(saved.map((document) => [document.id, document]));
  }

  /** Returns the saved document `id`, or else the built-in effect of that name. */
  find(id: string): EffectDocument | undefined {
    const text = this.library.get(id);
    return (
      this.#saved.get(id) ??
      (text === undefined ? undefined : { id, name: id, text, assets: new Map(), isTrusted: true })
    );
  }

  isSaved(id: string): boolean {
    return this.#saved.has(id);
  }

  /** Returns the documents that are not built-in effects, oldest first. */
  listOwn(): EffectDocument[] {
    return [...this.#saved.values()].filter(({ id }) => !this.library.has(id));
  }

  save(document: EffectDocument): Promise<void> {
    this.#saved.set(document.id, document);
    return set(document.id, document);
  }

  remove(id: string): Promise<void> {
    this.#saved.delete(id);
    return del(id);
  }

  get currentId(): string {
    return localStorage.getItem(CURRENT_ID_KEY) ?? '';
  }

  set currentId(id: string) {
    localStorage.setItem(CURRENT_ID_KEY, id);
  }
}
