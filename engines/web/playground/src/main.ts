/** Starts the playground, and routes the page's events to it. */

import WebGL from 'three/addons/capabilities/WebGL.js';
import { App } from './app.ts';
import { CompilerClient } from './compiler-client.ts';
import type { Schema } from './completion.ts';
import { DocumentStore } from './documents.ts';
import { getElement, getMessage, showError } from './dom.ts';
import { EffectPlayer } from './effect-player.ts';

const POINT_LIGHT_COUNT = 4;

function connectTabs(): void {
  const buttons = getElement('tabs').querySelectorAll('button');
  for (const button of buttons) {
    button.onclick = () => {
      document.body.dataset.tab = button.dataset.tab;
      for (const other of buttons) other.ariaPressed = String(other === button);
    };
  }
}

function connectFiles(app: App): void {
  const input = getElement<HTMLInputElement>('file-input');
  getElement('open').onclick = () => input.click();
  input.onchange = () => {
    app.openFiles([...(input.files ?? [])]).catch(showError);
    input.value = '';
  };
  const onDrop = (event: DragEvent): void => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    // The editor would insert the files' text.
    event.stopPropagation();
    app.openFiles(files).catch(showError);
  };
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', onDrop, { capture: true });
}

async function start(): Promise<void> {
  connectTabs();
  const compiler = new CompilerClient();
  const [store, schema, player] = await Promise.all([
    compiler.call('getLibrary').then(DocumentStore.open),
    compiler.call('getSchema') as Promise<Schema>,
    EffectPlayer.create(POINT_LIGHT_COUNT),
  ]);
  const app = new App({ compiler, store, schema, player });
  connectFiles(app);
  getElement('share').onclick = () => app.share().catch(showError);
  getElement('export').onclick = () => app.showExport();
  getElement('discard').onclick = () => app.discard();
  addEventListener('hashchange', () => app.openLink().catch(showError));
  app.openLink().catch(showError);

  let lastTime: number | undefined;
  const runFrame = (time: number): void => {
    requestAnimationFrame(runFrame);
    app.runFrame((time - (lastTime ?? time)) / 1000);
    lastTime = time;
  };
  requestAnimationFrame(runFrame);
}

if (WebGL.isWebGL2Available()) {
  start().catch((error) => {
    getElement('title').textContent = 'The playground could not start';
    getElement('description').textContent = getMessage(error);
  });
} else {
  document.querySelector('main')?.toggleAttribute('hidden');
  document.querySelector('header .actions')?.remove();
  getElement('unsupported').hidden = false;
}
