/** Creates renderers and effects for the tests. */

import { Compiler } from 'embra/compiler';
import { Embra, type EmbraOptions } from 'embra/three';
import { type Camera, Color, PerspectiveCamera, Scene, WebGLRenderer } from 'three';
import { WebGPURenderer } from 'three/webgpu';

/** `fallback` is `WebGPURenderer` on WebGL2. */
export type RendererKind = 'webgl' | 'webgpu' | 'fallback';
export type Renderer = WebGLRenderer | WebGPURenderer;
export type Rgb = [number, number, number];

export const IMAGE_SIZE = 96;
export const FRAME_SECONDS = 1 / 60;

export const compiler = await Compiler.create();

export async function createRenderer(kind: RendererKind, antialias = false): Promise<Renderer> {
  const renderer =
    kind === 'webgl'
      ? new WebGLRenderer({ antialias })
      : new WebGPURenderer({ antialias, forceWebGL: kind === 'fallback' });
  if (renderer instanceof WebGPURenderer) {
    await renderer.init();
    if ('isWebGPUBackend' in renderer.backend !== (kind === 'webgpu')) throw new Error('the browser has no WebGPU');
  }
  renderer.setSize(IMAGE_SIZE, IMAGE_SIZE);
  return renderer;
}

/** Renders to the canvas, and returns its RGBA pixels from the top row. */
export function capture(renderer: Renderer, scene: Scene, camera: Camera): Uint8ClampedArray {
  renderer.render(scene, camera);
  const context = new OffscreenCanvas(IMAGE_SIZE, IMAGE_SIZE).getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.drawImage(renderer.domElement, 0, 0);
  return context.getImageData(0, 0, IMAGE_SIZE, IMAGE_SIZE).data;
}

/** Returns the color at `x` and `y`, which are fractions of the image from its top left corner. */
export function readPixel(pixels: Uint8ClampedArray, x = 0.5, y = 0.5): Rgb {
  const start = 4 * (Math.floor(y * IMAGE_SIZE) * IMAGE_SIZE + Math.floor(x * IMAGE_SIZE));
  return [...pixels.subarray(start, start + 3)] as Rgb;
}

export interface TestScene {
  readonly scene: Scene;
  /** Sees from -2 to 2 m at the origin, from 5 m along Z. */
  readonly camera: PerspectiveCamera;
  readonly embra: Embra;
}

/** Creates a black scene with a pack of `files`, in whose text `; ` separates lines. */
export async function createScene(files: Record<string, string>, options?: EmbraOptions): Promise<TestScene> {
  const sources = new Map(
    Object.entries(files).map(([path, text]) => [path, `version = 1\n${text.replaceAll('; ', '\n')}`]),
  );
  const embra = await Embra.create(options);
  embra.addPack('test', (await compiler.compile([...sources.keys()], sources)).bytes);
  const scene = new Scene().add(embra);
  scene.background = new Color(0);
  const camera = new PerspectiveCamera((2 * Math.atan(0.4) * 180) / Math.PI, 1, 0.5, 50);
  camera.position.z = 5;
  return { scene, camera, embra };
}

/** Returns an effect with one still particle: a square of 1 m in `color`, with the `draw` keys. */
export function formatSquare(color: string, draw = '', emitterKeys = ''): string {
  return `[[emitter]]; bursts = [{ count = 1 }]; speed = 0; size = 1; lifetime = 20; color = ${color}; ${emitterKeys}; [emitter.draw]; texture = 'builtin:square'; ${draw}`;
}
