/** A live card for each built-in effect. One hidden canvas renders the visible cards in turn. */

import type { WebGLRenderer } from 'three';
import { CompilerClient } from './compiler-client.ts';
import { createElement, formatTitle, showError } from './dom.ts';
import { EffectPlayer } from './effect-player.ts';
import { BACKGROUNDS, createRenderer } from './rendering.ts';

const CARD_SIZE = Math.round(112 * Math.min(devicePixelRatio, 2));
/** While frames take longer than this, each draws one card. */
const SLOW_FRAME_SECONDS = 0.045;
const MAX_CARDS_PER_FRAME = 8;
const MAX_STEP_SECONDS = 0.1;

interface Card {
  readonly name: string;
  readonly context: CanvasRenderingContext2D;
  isVisible: boolean;
  isRequested: boolean;
  player?: EffectPlayer;
  /** The gallery's time at the last draw. */
  drawnTime?: number;
}

export class Gallery {
  readonly #cards = new Map<Element, Card>();
  readonly #renderer: WebGLRenderer = createRenderer(createElement('canvas'));
  /** Has a worker of its own, so that no card delays an edit. */
  readonly #compiler = new CompilerClient();
  readonly #isAnimated = !matchMedia('(prefers-reduced-motion: reduce)').matches;
  #time = 0;

  constructor(container: HTMLElement, names: Iterable<string>, onSelect: (name: string) => void) {
    this.#renderer.setSize(CARD_SIZE, CARD_SIZE, false);
    const observer = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries)
        this.#setVisible(this.#cards.get(target) as Card, isIntersecting);
    });
    for (const name of names) {
      const canvas = createElement('canvas', { width: CARD_SIZE, height: CARD_SIZE });
      const button = createElement(
        'button',
        { type: 'button', onclick: () => onSelect(name) },
        canvas,
        formatTitle(name),
      );
      const card = {
        name,
        context: canvas.getContext('2d') as CanvasRenderingContext2D,
        isVisible: false,
        isRequested: false,
      };
      button.dataset.id = name;
      container.append(button);
      this.#cards.set(button, card);
      observer.observe(button);
    }
  }

  /** Draws the visible cards that have waited longest. `seconds` is the length of the last frame. */
  runFrame(seconds: number): void {
    this.#time += seconds;
    const isDue = (card: Card): boolean => card.isVisible && (this.#isAnimated || card.drawnTime === undefined);
    const cards = [...this.#cards.values()].filter((card) => card.player !== undefined && isDue(card));
    cards.sort((a, b) => (a.drawnTime ?? 0) - (b.drawnTime ?? 0));
    for (const card of cards.slice(0, seconds > SLOW_FRAME_SECONDS ? 1 : MAX_CARDS_PER_FRAME)) {
      const player = card.player as EffectPlayer;
      player.advance(Math.min(this.#time - (card.drawnTime ?? this.#time), MAX_STEP_SECONDS));
      card.drawnTime = this.#time;
      this.#renderer.render(player.scene, player.camera);
      card.context.drawImage(this.#renderer.domElement, 0, 0);
    }
  }

  #setVisible(card: Card, isVisible: boolean): void {
    card.isVisible = isVisible;
    if (!isVisible || card.isRequested) return;
    card.isRequested = true;
    this.#loadCard(card).catch(showError);
  }

  async #loadCard(card: Card): Promise<void> {
    const { preview } = await this.#compiler.call('compile', `builtin:${card.name}`, new Map());
    if (preview === undefined) return;
    const player = await EffectPlayer.create();
    player.scene.background = BACKGROUNDS.Dusk;
    player.setPreview(preview);
    player.frameCamera();
    player.seek(preview.framing.peakTime);
    card.player = player;
  }
}
