/** Turns dropped or chosen files into a document. */

import type { CompilerClient } from './compiler-client.ts';
import { createDocument, type EffectDocument } from './documents.ts';

const MAX_TOTAL_BYTES = 64 << 20;
const EFFECT_EXTENSION = /\.fx\.toml$/i;
const DESIGNER_EXTENSION = /\.(plist|pex)$/i;

export interface ImportResult {
  /** Absent if the files have no effect, and so are assets for the current one. */
  readonly document?: EffectDocument;
  readonly files: Map<string, Uint8Array>;
  readonly notes: readonly string[];
}

export async function importFiles(sources: readonly File[], compiler: CompilerClient): Promise<ImportResult> {
  if (sources.reduce((sum, file) => sum + file.size, 0) > MAX_TOTAL_BYTES) {
    throw new Error(`The files exceed ${MAX_TOTAL_BYTES >> 20} MiB.`);
  }
  const files = new Map<string, Uint8Array>();
  for (const file of sources) files.set(file.name, await file.bytes());
  const effectFile = sources.find(({ name }) => EFFECT_EXTENSION.test(name));
  if (effectFile !== undefined) {
    files.delete(effectFile.name);
    const document = createDocument(effectFile.name.replace(EFFECT_EXTENSION, ''), await effectFile.text(), files);
    return { document, files, notes: [] };
  }
  const designerFile = sources.find(({ name }) => DESIGNER_EXTENSION.test(name));
  if (designerFile === undefined) return { files, notes: [] };
  const { text, assets, notes } = await compiler.call('importParticleDesigner', designerFile.name, files);
  return { document: createDocument(designerFile.name.replace(DESIGNER_EXTENSION, ''), text, assets), files, notes };
}

/** A drop has no directories. So each of `assets` moves to the path in `text` that ends with its name. */
export function locateAssets(text: string, assets: ReadonlyMap<string, Uint8Array>): Map<string, Uint8Array> {
  const namesInText = Array.from(text.matchAll(/["']([^"'\n]{1,260})["']/g), ([, path = '']) =>
    path.replace(/\\+/g, '/'),
  );
  const findPath = (name: string): string =>
    namesInText.find(
      (path) => !path.startsWith('/') && !path.includes('..') && path.toLowerCase().endsWith(`/${name.toLowerCase()}`),
    ) ?? name;
  return new Map(Array.from(assets, ([name, bytes]) => [findPath(name), bytes]));
}
