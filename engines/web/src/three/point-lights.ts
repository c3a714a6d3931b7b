/** Lights the scene with the particles' lights. */

import { type Object3D, PointLight } from 'three';
import type { Runtime } from '../../wasm/embra_web.js';
import { getMemoryViews } from '../module.ts';

/** A position, a range, a color and an importance. */
const LIGHT_FLOATS = 8;

/** A fixed number of lights, since three.js compiles its materials again when that number changes. */
export class PointLightPool {
  readonly #lights: PointLight[];

  constructor(parent: Object3D, count: number) {
    this.#lights = Array.from({ length: count }, () => new PointLight(0, 0));
    for (const light of this.#lights) {
      // The positions are in world space, whatever the parent's transform.
      light.matrixWorldAutoUpdate = false;
      parent.add(light);
    }
  }

  /** Shows the most important lights of `runtime`. */
  copyLights(runtime: Runtime): void {
    if (this.#lights.length === 0) return;
    const count = runtime.count_lights();
    const firstIndex = runtime.get_lights_address() >>> 2;
    const { floats } = getMemoryViews();
    for (let index = 0; index < this.#lights.length; index++) {
      const light = this.#lights[index] as PointLight;
      const start = firstIndex + index * LIGHT_FLOATS;
      light.intensity = index < count ? Math.PI : 0;
      if (index >= count) continue;
      light.matrixWorld.setPosition(light.position.fromArray(floats, start));
      light.distance = floats[start + 3] as number;
      light.color.fromArray(floats, start + 4);
    }
  }
}
