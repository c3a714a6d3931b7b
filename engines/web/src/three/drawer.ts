/** The interface between the scene's object and the graphics APIs. */

import type { ColorSpace } from 'three';
import type { Runtime, SceneDepth, View } from '../../wasm/embra_web.js';

/** One camera's view of the particles, in one graphics context. */
export interface DrawerView {
  /** The runtime's half, which tracks what this view's buffers hold. */
  readonly encoder: View;
  /** Runs the commands at `address`, from `encoder`, in the renderer's current pass. */
  draw(address: number): void;
  dispose(): void;
}

/** Draws inside the passes of one three.js renderer. */
export interface Drawer {
  /** Whether the context or the device has been lost, so that a new drawer is needed. */
  readonly isLost: boolean;
  /** The color space of the current pass's target, from {@link prepare} on. */
  readonly colorSpace: ColorSpace;
  /** Creates what the current pass needs to draw any loaded material. Returns `undefined` if it cannot be drawn into. */
  prepare(runtime: Runtime): SceneDepth | undefined;
  createView(): DrawerView;
  dispose(): void;
}
