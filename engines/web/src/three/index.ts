/** Embra's effects as an object in a three.js scene. */

import {
  BufferAttribute,
  BufferGeometry,
  type Camera,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  type Object3DEventMap,
  type Scene,
} from 'three';
import type { Cast, CastOptions } from '../cast.ts';
import { Effects, type EffectsOptions, type PlayOptions } from '../effects.ts';
import type { EffectEvent, EventMap } from '../events.ts';
import type { Instance } from '../instance.ts';
import { loadModule } from '../module.ts';
import type { LoadOptions, Pack } from '../pack.ts';
import type { Point } from '../values.ts';
import { PointLightPool } from './point-lights.ts';
import { type AnyRenderer, type CameraView, RendererViews } from './renderer-views.ts';
import {
  createSceneGraph,
  encodeCommands,
  type ParticleLighting,
  pushCamera,
  writeEnvironment,
} from './scene-inputs.ts';

export type * from '../index.ts';
export type { ParticleLighting };

export interface EmbraOptions extends EffectsOptions {
  /** The number of `PointLight`s with which effects light the scene. Each adds to the cost of every lit material. */
  pointLightCount?: number;
  /** With `false`, every particle is simulated on the CPU. */
  stateless?: boolean;
}

export interface EmbraEventMap extends Object3DEventMap, EventMap<Object3D> {}

/** three.js calls an object only if it has something to draw, so this has a geometry with an empty range. */
function createEmptyGeometry(): BufferGeometry {
  const geometry = new BufferGeometry().setAttribute('position', new BufferAttribute(new Float32Array(9), 3));
  geometry.setDrawRange(0, 0);
  return geometry;
}

/**
 * Plays and draws all effects of a scene. Add it to the scene, and call {@link update} once in each frame.
 *
 * Effects are in world space, so this object's own transform does not move them. They are drawn after opaque objects, and
 * by `renderOrder` among transparent ones.
 */
export class Embra extends Mesh<BufferGeometry, MeshBasicMaterial, EmbraEventMap> {
  /** The manager, which has the time scale and the counts. */
  readonly effects: Effects<Object3D>;
  /** The lights of `lit` particles. With neither, they are in daylight. */
  readonly lighting: ParticleLighting = {};
  readonly #views = new RendererViews();
  readonly #pointLights: PointLightPool;

  /** Loads the WebAssembly module, and creates the object. */
  static async create(options: EmbraOptions = {}): Promise<Embra> {
    await loadModule(options.wasm);
    return new Embra(options);
  }

  private constructor(options: EmbraOptions) {
    super(
      createEmptyGeometry(),
      new MeshBasicMaterial({ transparent: true, colorWrite: false, depthWrite: false, fog: false }),
    );
    this.name = 'Embra';
    this.frustumCulled = false;
    // `WebGPURenderer` would otherwise encode a draw of no vertices, about which browsers warn.
    this.count = 0;
    // Glass then covers the particles behind it, although it writes depth by default.
    this.renderOrder = -1;
    this.layers.enableAll();
    this.#pointLights = new PointLightPool(this, options.pointLightCount ?? 0);
    this.effects = new Effects({
      ...options,
      sceneGraph: createSceneGraph(this),
      onEvent: (event) => this.#reportEvent(event),
      drawsStatelessParticles: options.stateless ?? true,
    });
  }

  /** Downloads and adds the pack at `url`. Its shaders and textures are created in the next render. */
  load(url: string | URL, options?: LoadOptions): Promise<Pack> {
    return this.effects.load(url, options);
  }

  /** Adds the uncompressed pack in `bytes`. It replaces an earlier pack of this `name`, whose instances keep their age. */
  addPack(name: string, bytes: Uint8Array): Pack {
    return this.effects.addPack(name, bytes);
  }

  /** Plays a loaded `effect`. Throws if that or one of `options.params` does not exist. */
  play(effect: string, options?: PlayOptions<Object3D>): Instance {
    return this.effects.play(effect, options);
  }

  /** Plays a one-shot that cannot be controlled and raises no events. This allocates nothing. */
  emit(effect: string, position: Point): void {
    this.effects.emit(effect, position);
  }

  /** Starts `skill`, which a cue file in a loaded pack defines. */
  cast(skill: string, options?: CastOptions<Object3D>): Cast<Object3D> {
    return this.effects.cast(skill, options);
  }

  /**
   * Advances by `delta` seconds, and dispatches the events. Call this after moving the scene's objects.
   *
   * Effects are culled by the cameras that have rendered them since the last update, and by `camera`. Pass it if the
   * game cuts between camera objects.
   */
  update(delta: number, camera?: Camera): void {
    const { runtime } = this.effects;
    const { views } = this.#views;
    if (camera !== undefined) pushCamera(runtime, camera);
    for (let index = 0; index < views.length; index++) {
      const view = views[index] as CameraView;
      if (view.idleUpdateCount === 0 && view.camera !== camera) pushCamera(runtime, view.camera);
    }
    this.#views.removeIdleViews();
    this.effects.update(delta);
    if (!this.effects.isDisposed) this.#pointLights.copyLights(runtime);
  }

  /** Removes the object from the scene, and frees its effects and its graphics resources. */
  override dispose(): void {
    super.dispose();
    this.removeFromParent();
    this.#views.dispose();
    this.effects.dispose();
    this.geometry.dispose();
    this.material.dispose();
  }

  /** Particles cannot be picked. */
  override raycast(): void {}

  /** @internal */
  override onBeforeRender(renderer: unknown, scene: Scene, camera: Camera): void {
    // A pass that overrides all materials wants depths or normals.
    if (scene.overrideMaterial || this.effects.isDisposed) return;
    const { runtime } = this.effects;
    const drawer = this.#views.getDrawer(renderer as AnyRenderer);
    const sceneDepth = drawer.prepare(runtime);
    if (sceneDepth === undefined) return;
    const view = this.#views.getView(drawer, camera);
    writeEnvironment(view.encoder, scene, this.lighting, drawer.colorSpace);
    view.draw(encodeCommands(view.encoder, runtime, camera, sceneDepth));
  }

  #reportEvent(event: EffectEvent<Object3D>): void {
    if (event.type === 'warning' || event.type === 'error') console.warn(`Embra: ${event.message}`);
    this.dispatchEvent(event);
  }
}
