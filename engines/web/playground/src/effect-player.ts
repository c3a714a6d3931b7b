/** Plays one effect on repeat in a scene of its own, moved as its `preview` table says. */

import { type EffectInfo, Embra, type Instance, type ParamValue } from 'embra/three';
import { Matrix4, PerspectiveCamera, Scene, Vector3 } from 'three';
import type { Preview } from './compiler-worker.ts';

/** Keeps an effect from a link or a file from stalling the page. */
const MAX_PARTICLE_COUNT = 50_000;
const REPLAY_DELAY_SECONDS = 0.4;
/** A seek simulates this much of a moving effect in steps, since its particles depend on its path. */
const PREROLL_SECONDS = 2;
const PREROLL_STEP_SECONDS = 1 / 30;

export class EffectPlayer {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera();
  readonly embra: Embra;
  /** The overrides for the next start. */
  params: ReadonlyMap<string, ParamValue> = new Map();
  preview: Preview | undefined;
  info: EffectInfo | undefined;
  /** The seconds since the effect's start. */
  time = 0;
  #instance: Instance | undefined;
  #idleSeconds = 0;
  readonly #pose = new Matrix4();

  static async create(pointLightCount = 0): Promise<EffectPlayer> {
    return new EffectPlayer(await Embra.create({ pointLightCount, budget: { particles: MAX_PARTICLE_COUNT } }));
  }

  private constructor(embra: Embra) {
    this.embra = embra;
    this.scene.add(embra);
  }

  /** Replaces the effect, which shows from the next {@link seek} on. */
  setPreview(preview: Preview): EffectInfo {
    this.clear();
    const [info] = this.embra.addPack('preview', preview.bytes).effects;
    this.info = info;
    this.preview = preview;
    return info as EffectInfo;
  }

  clear(): void {
    this.embra.effects.releaseAll();
    this.embra.update(0);
    this.preview = undefined;
    this.#instance = undefined;
  }

  /** Points the camera at the effect, and returns the point that it looks at. */
  frameCamera(): Vector3 {
    const target = new Vector3();
    if (this.preview === undefined) return target;
    const { fov, distance, pitch } = this.preview.framing;
    const fittedDistance = distance / Math.min(this.camera.aspect, 1);
    target.fromArray(this.preview.framing.target);
    Object.assign(this.camera, { fov, near: fittedDistance * 0.02, far: fittedDistance * 50 });
    this.camera.position.set(0, Math.sin(pitch), Math.cos(pitch)).multiplyScalar(fittedDistance).add(target);
    this.camera.lookAt(target);
    this.camera.updateProjectionMatrix();
    return target;
  }

  setParam(name: string, value: ParamValue): void {
    this.#instance?.set(name, value);
  }

  seek(time: number): void {
    if (this.preview === undefined || this.info === undefined) return;
    this.#instance?.kill();
    this.#idleSeconds = 0;
    this.time = this.preview.framing.poses.length > 1 ? Math.max(time - PREROLL_SECONDS, 0) : time;
    const params = Object.fromEntries(this.params);
    this.#instance = this.embra.play(this.info.name, { at: this.#getPose(), startAt: this.time, seed: 0, params });
    do this.#step(Math.min(time - this.time, PREROLL_STEP_SECONDS));
    while (time - this.time > 1e-4);
  }

  /** Advances by `seconds`, and plays a one-shot again shortly after its end. */
  advance(seconds: number): void {
    if (this.#instance === undefined) return;
    if (this.#instance.isAlive) this.#step(seconds);
    else this.#idleSeconds += seconds;
    if (this.#idleSeconds > REPLAY_DELAY_SECONDS) this.seek(0);
  }

  #step(seconds: number): void {
    this.time += seconds;
    this.#instance?.moveTo(this.#getPose());
    this.embra.update(seconds, this.camera);
  }

  #getPose(): Matrix4 {
    const { poses = [], period = 1 } = this.preview?.framing ?? {};
    const position = ((this.time / period) % 1) * (poses.length - 1);
    const start = poses[Math.floor(position)] ?? [];
    const end = poses[Math.ceil(position)] ?? [];
    for (const [index, value] of start.entries()) {
      this.#pose.elements[index] = value + ((end[index] ?? 0) - value) * (position % 1);
    }
    return this.#pose;
  }
}
