/** The large preview, with its camera and its transport controls. */

import { type Color, Vector2, type WebGLRenderer } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { UnrealBloomPass } from 'three/addons/postprocessing/UnrealBloomPass.js';
import { createElement, getElement } from './dom.ts';
import type { EffectPlayer } from './effect-player.ts';
import { Ground } from './ground.ts';
import { BACKGROUNDS, createRenderer } from './rendering.ts';

const MAX_PIXEL_RATIO = 2;
const MIN_LOOP_SECONDS = 4;
const ORBIT_STEP_RADIANS = 0.1;
const ZOOM_STEP = 0.9;

export class Viewport {
  readonly player: EffectPlayer;
  readonly #renderer: WebGLRenderer;
  readonly #controls: OrbitControls;
  readonly #ground = new Ground();
  readonly #playButton = getElement('play');
  readonly #scrubber = getElement<HTMLInputElement>('scrubber');
  #isPaused = false;
  /** Set while paused if the image is out of date. */
  #needsRender = true;

  constructor(player: EffectPlayer) {
    const canvas = getElement<HTMLCanvasElement>('canvas');
    this.player = player;
    player.scene.add(this.#ground);
    this.#renderer = createRenderer(canvas);
    this.#renderer.setEffects([new UnrealBloomPass(new Vector2(1, 1), 0.04, 0.1, 1)]);
    this.#controls = new OrbitControls(player.camera, canvas);
    this.#controls.addEventListener('change', () => this.requestRender());
    canvas.onkeydown = (event) => this.#handleKey(event);
    canvas.addEventListener('webglcontextrestored', () => this.requestRender());
    this.#resize(canvas);
    new ResizeObserver(() => this.#resize(canvas)).observe(canvas);
    this.#createBackgroundButtons();
    this.#playButton.onclick = () => this.setPaused(!this.#isPaused);
    this.#scrubber.oninput = () => {
      this.setPaused(true);
      player.seek(this.#scrubber.valueAsNumber);
    };
    this.setPaused(matchMedia('(prefers-reduced-motion: reduce)').matches);
  }

  get isPaused(): boolean {
    return this.#isPaused;
  }

  setPaused(isPaused: boolean): void {
    this.#isPaused = isPaused;
    this.#playButton.ariaPressed = String(isPaused);
    this.requestRender();
  }

  requestRender(): void {
    this.#needsRender = true;
  }

  /** Fits the scrubber and the ground to the player's effect, and with `resetsCamera` the camera too. */
  fitEffect(resetsCamera: boolean): void {
    const { preview, info } = this.player;
    if (preview === undefined) return;
    const { endTime, groundHeight, distance } = preview.framing;
    this.#scrubber.max = (info?.isLooping ? Math.max(endTime, MIN_LOOP_SECONDS) : endTime).toFixed(2);
    this.#ground.visible = groundHeight !== null;
    this.#ground.position.y = groundHeight ?? 0;
    this.#ground.fitDistance(distance);
    if (resetsCamera) {
      this.#controls.target.copy(this.player.frameCamera());
      this.#controls.dollyIn(1.15);
    }
    this.requestRender();
  }

  /** Advances by `seconds` unless paused, and draws. */
  runFrame(seconds: number): void {
    const { player } = this;
    if (!this.#isPaused) player.advance(seconds);
    else if (!this.#needsRender) return;
    this.#needsRender = false;
    this.#renderer.render(player.scene, player.camera);
    const time = player.info?.isLooping && !this.#isPaused ? player.time % Number(this.#scrubber.max) : player.time;
    this.#scrubber.valueAsNumber = time;
    getElement('time').textContent = `${this.#scrubber.valueAsNumber.toFixed(2)} s`;
    getElement('particle-count').textContent = `${player.embra.effects.particleCount.toLocaleString('en')} particles`;
  }

  #resize({ clientWidth, clientHeight }: HTMLCanvasElement): void {
    if (clientWidth === 0 || clientHeight === 0) return;
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    this.#renderer.setSize(Math.round(clientWidth * ratio), Math.round(clientHeight * ratio), false);
    this.player.camera.aspect = clientWidth / clientHeight;
    this.player.camera.updateProjectionMatrix();
    this.requestRender();
  }

  #setBackground(color: Color): void {
    this.player.scene.background = color;
    this.#ground.matchBackground(color);
    this.requestRender();
  }

  #createBackgroundButtons(): void {
    for (const [name, color] of Object.entries(BACKGROUNDS)) {
      const checked = color === BACKGROUNDS.Night;
      const input = createElement('input', {
        type: 'radio',
        name: 'background',
        title: name,
        ariaLabel: name,
        checked,
      });
      input.style.background = color.getStyle();
      input.onchange = () => this.#setBackground(color);
      getElement('backgrounds').append(input);
    }
    this.#setBackground(BACKGROUNDS.Night);
  }

  #handleKey(event: KeyboardEvent): void {
    const controls = this.#controls;
    const actions: Record<string, () => void> = {
      ArrowLeft: () => controls.rotateLeft(ORBIT_STEP_RADIANS),
      ArrowRight: () => controls.rotateLeft(-ORBIT_STEP_RADIANS),
      ArrowUp: () => controls.rotateUp(ORBIT_STEP_RADIANS),
      ArrowDown: () => controls.rotateUp(-ORBIT_STEP_RADIANS),
      '+': () => controls.dollyIn(ZOOM_STEP),
      '-': () => controls.dollyOut(ZOOM_STEP),
      f: () => this.fitEffect(true),
      ' ': () => this.setPaused(!this.#isPaused),
    };
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
    if (action === undefined) return;
    event.preventDefault();
    action();
  }
}
