/** Keeps a drawer for each renderer, and a view for each camera that it has rendered. */

import type { Camera, WebGLRenderer } from 'three';
import type { Drawer, DrawerView } from './drawer.ts';
import type { NodeRenderer } from './three-internals.ts';
import { GlDrawer } from './webgl-drawer.ts';
import { createFallbackHost, createWebGlRendererHost } from './webgl-host.ts';
import { GpuDrawer } from './webgpu-drawer.ts';

/** A view is freed after this many updates in which it was not drawn. */
const MAX_IDLE_UPDATE_COUNT = 300;

export type AnyRenderer = WebGLRenderer | NodeRenderer;

export interface CameraView {
  readonly camera: Camera;
  readonly drawer: Drawer;
  readonly view: DrawerView;
  idleUpdateCount: number;
}

function createDrawer(renderer: AnyRenderer): Drawer {
  if (!('backend' in renderer)) return new GlDrawer(createWebGlRendererHost(renderer));
  const { backend } = renderer;
  return backend.isWebGPUBackend
    ? new GpuDrawer(renderer, backend)
    : new GlDrawer(createFallbackHost(renderer, backend));
}

export class RendererViews {
  readonly views: CameraView[] = [];
  readonly #drawers = new Map<AnyRenderer, Drawer>();

  /** Returns the drawer of `renderer`, and replaces one whose context has been lost. */
  getDrawer(renderer: AnyRenderer): Drawer {
    const drawer = this.#drawers.get(renderer);
    return drawer === undefined || drawer.isLost ? this.#replaceDrawer(renderer) : drawer;
  }

  /** Returns the view of `camera` in `drawer`, and marks it as used. */
  getView(drawer: Drawer, camera: Camera): DrawerView {
    for (let index = 0; index < this.views.length; index++) {
      const entry = this.views[index] as CameraView;
      if (entry.drawer !== drawer || entry.camera !== camera) continue;
      entry.idleUpdateCount = 0;
      return entry.view;
    }
    const view = drawer.createView();
    this.views.push({ camera, drawer, view, idleUpdateCount: 0 });
    return view;
  }

  /** Call this once in each update. */
  removeIdleViews(): void {
    for (let index = this.views.length - 1; index >= 0; index--) {
      const entry = this.views[index] as CameraView;
      if (++entry.idleUpdateCount <= MAX_IDLE_UPDATE_COUNT) continue;
      entry.view.dispose();
      this.views.splice(index, 1);
    }
  }

  dispose(): void {
    for (const { view } of this.views.splice(0)) view.dispose();
    for (const drawer of this.#drawers.values()) drawer.dispose();
    this.#drawers.clear();
  }

  #replaceDrawer(renderer: AnyRenderer): Drawer {
    const lostDrawer = this.#drawers.get(renderer);
    for (const entry of this.views.splice(0)) {
      // The resources of a lost context are gone, and deleting them in a restored one is an error.
      if (entry.drawer === lostDrawer) entry.view.encoder.free();
      else this.views.push(entry);
    }
    const drawer = createDrawer(renderer);
    this.#drawers.set(renderer, drawer);
    return drawer;
  }
}
