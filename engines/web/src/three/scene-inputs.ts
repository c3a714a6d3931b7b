/** Reads a three.js scene: its objects, fog, lights and cameras. */

import {
  type AmbientLight,
  type Camera,
  Color,
  type ColorSpace,
  type DirectionalLight,
  type HemisphereLight,
  type Object3D,
  type Scene,
  Vector3,
} from 'three';
import type { Runtime, SceneDepth, View } from '../../wasm/embra_web.js';
import type { SceneGraph } from '../owners.ts';

/** The lights of `lit` particles. */
export interface ParticleLighting {
  sun?: DirectionalLight;
  ambient?: AmbientLight | HemisphereLight;
}

const NO_VECTORS = new Float32Array();
const vectors = new Float32Array(9);
const color = new Float32Array(3);
const fogColor = new Color();
const viewMatrix = new Float32Array(16);
const projectionMatrix = new Float32Array(16);
const position = new Vector3();
const targetPosition = new Vector3();

function findRoot(object: Object3D): Object3D {
  let root = object;
  while (root.parent !== null) root = root.parent;
  return root;
}

/** Returns the graph of the scene that `member` is in. */
export function createSceneGraph(member: Object3D): SceneGraph<Object3D> {
  return {
    getWorldMatrix(object) {
      object.updateWorldMatrix(true, false);
      return object.matrixWorld.elements;
    },
    findSocket: (object, name) => object.getObjectByName(name),
    isVisible(object) {
      let ancestor: Object3D | null = object;
      while (ancestor?.visible) ancestor = ancestor.parent;
      return ancestor === null;
    },
    isInScene(object) {
      const root = findRoot(object);
      // A camera need not be added to the scene.
      return root === findRoot(member) || 'isCamera' in root;
    },
  };
}

function writeFog(view: View, { fog }: Scene, colorSpace: ColorSpace): void {
  fog?.color.getRGB(fogColor, colorSpace);
  fogColor.toArray(color);
  if (!fog) view.clear_fog();
  else if ('density' in fog) view.set_exponential_fog(color, fog.density);
  else view.set_smooth_fog(color, fog.near, fog.far);
}

/** A white diffuse surface reflects a three.js light's intensity over π. */
function writeLightColor(light: DirectionalLight | ParticleLighting['ambient'], offset: number): void {
  if (!light?.visible) return;
  const { r, g, b } = light.color;
  const ground = 'groundColor' in light ? light.groundColor : light.color;
  const scale = light.intensity / (2 * Math.PI);
  vectors[offset] = (r + ground.r) * scale;
  vectors[offset + 1] = (g + ground.g) * scale;
  vectors[offset + 2] = (b + ground.b) * scale;
}

function writeLighting(view: View, { sun, ambient }: ParticleLighting): void {
  vectors.fill(0);
  sun?.getWorldPosition(position).sub(sun.target.getWorldPosition(targetPosition)).toArray(vectors);
  writeLightColor(sun, 3);
  writeLightColor(ambient, 6);
  view.set_lighting(sun === undefined && ambient === undefined ? NO_VECTORS : vectors);
}

function readMatrices(camera: Camera): void {
  viewMatrix.set(camera.matrixWorldInverse.elements);
  projectionMatrix.set(camera.projectionMatrix.elements);
}

/** Makes the next update of `runtime` cull by `camera`. */
export function pushCamera(runtime: Runtime, camera: Camera): void {
  camera.updateWorldMatrix(true, false);
  readMatrices(camera);
  runtime.push_camera(viewMatrix, projectionMatrix, camera.layers.mask);
}

/** Passes the fog of `scene` and `lighting` to `view`, whose target has `colorSpace`. */
export function writeEnvironment(view: View, scene: Scene, lighting: ParticleLighting, colorSpace: ColorSpace): void {
  writeFog(view, scene, colorSpace);
  writeLighting(view, lighting);
}

/** Returns the address of the commands that draw `runtime` for `camera`. */
export function encodeCommands(view: View, runtime: Runtime, camera: Camera, sceneDepth: SceneDepth): number {
  readMatrices(camera);
  return view.encode_commands(runtime, viewMatrix, projectionMatrix, camera.layers.mask, sceneDepth);
}
