/** Downloads an effect or its pack, and shows the lines that play it. */

import { gzipSync, strToU8, zipSync } from 'fflate';
import { type EffectDocument, getFileName } from './documents.ts';
import { createElement, getElement, showError } from './dom.ts';
import { locateAssets } from './file-import.ts';

function download(fileName: string, bytes: Uint8Array): void {
  const href = URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>]));
  createElement('a', { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function downloadEffect(document: EffectDocument): void {
  const text = strToU8(document.text);
  const assets = Object.fromEntries(locateAssets(document.text, document.assets));
  if (document.assets.size === 0) download(getFileName(document), text);
  else download(`${document.name}.zip`, zipSync({ ...assets, [getFileName(document)]: text }));
}

function listSnippets(document: EffectDocument): Record<string, string> {
  const { name } = document;
  return {
    'three.js': `import { Embra } from 'embra/three';

const embra = await Embra.create();
scene.add(embra);
await embra.load('/${name}.embra');
embra.play('${name}', { at: [0, 0, 0] });

// In each frame:
embra.update(deltaSeconds);`,
    Godot: `Embra.play(preload("res://${getFileName(document)}"), Vector3.ZERO)`,
    Bevy: `commands.spawn(EffectPlayer::new("${getFileName(document)}"));`,
  };
}

/** `pack` is the last version that compiled, if there is one. */
export function showExportDialog(document: EffectDocument, pack: Uint8Array | undefined): void {
  const dialog = getElement<HTMLDialogElement>('export-dialog');
  const packButton = getElement<HTMLButtonElement>('download-pack');
  getElement('close-dialog').onclick = () => dialog.close();
  getElement('download-effect').onclick = () => downloadEffect(document);
  packButton.disabled = pack === undefined;
  packButton.onclick = () => pack && download(`${document.name}.embra`, gzipSync(pack));
  const blocks = Object.entries(listSnippets(document)).flatMap(([engine, snippet]) => {
    const button = createElement('button', { type: 'button', ariaLabel: `Copy for ${engine}` }, 'Copy');
    button.onclick = () =>
      navigator.clipboard.writeText(snippet).then(() => button.replaceChildren('Copied'), showError);
    const bar = createElement('div', { className: 'dialog-bar' }, createElement('h3', {}, engine), button);
    return [bar, createElement('pre', {}, snippet)];
  });
  getElement('snippets').replaceChildren(...blocks);
  dialog.showModal();
}
