/** Draws effects together with three.js's own objects. */

import {
  AgXToneMapping,
  Bone,
  Color,
  type ColorRepresentation,
  DataTexture,
  Fog,
  FogExp2,
  Group,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  PlaneGeometry,
  type WebGLRenderer,
} from 'three';
import {
  capture,
  createRenderer,
  createScene,
  FRAME_SECONDS,
  formatSquare,
  IMAGE_SIZE,
  type Renderer,
  type RendererKind,
  type Rgb,
  readPixel,
} from './support.ts';

const RED = '[1, 0, 0]';
const renderers = new Map<RendererKind, Renderer>();

/** Its canvas is multisampled, as most games' are. */
async function getRenderer(kind: RendererKind): Promise<Renderer> {
  const renderer = renderers.get(kind) ?? (await createRenderer(kind, true));
  renderers.set(kind, renderer);
  return renderer;
}

function createPlane(color: ColorRepresentation, size: number): Mesh<PlaneGeometry, MeshBasicMaterial> {
  return new Mesh(new PlaneGeometry(size, size), new MeshBasicMaterial({ color }));
}

/** Returns the colors of a red square without a wall, behind one, behind glass, and softened by a wall just behind it. */
export async function drawWithDepth(kind: RendererKind): Promise<Record<'open' | 'hidden' | 'glass' | 'soft', Rgb>> {
  const renderer = await getRenderer(kind);
  const { scene, camera, embra } = await createScene({
    'hard.fx.toml': formatSquare(RED, "blend = 'additive'"),
    'soft.fx.toml': formatSquare(RED, "blend = 'additive'; soft = 1"),
  });
  const wall = createPlane(0x0000ff, 3);
  const draw = (): Rgb => {
    embra.update(FRAME_SECONDS);
    return readPixel(capture(renderer, scene, camera));
  };
  const hard = embra.play('hard');
  const open = draw();
  scene.add(wall.translateZ(1));
  const hidden = draw();
  Object.assign(wall.material, { transparent: true, opacity: 0.5, needsUpdate: true });
  const glass = draw();
  hard.kill();
  embra.play('soft');
  wall.material = new MeshBasicMaterial({ color: 0 });
  wall.position.z = -0.25;
  const soft = draw();
  embra.dispose();
  return { open, hidden, glass, soft };
}

/** Returns the colors of a red decal's center on a floor 0.2 m below it, and of the same pixel without the floor. */
export async function projectDecal(kind: RendererKind): Promise<[Rgb, Rgb]> {
  const renderer = await getRenderer(kind);
  const { scene, camera, embra } = await createScene({ 'mark.fx.toml': formatSquare(RED, "type = 'decal'") });
  const floor = createPlane(0x0000ff, 3).rotateX(-Math.PI / 2);
  scene.add(floor);
  camera.position.set(0, 4, 3);
  camera.lookAt(floor.position);
  embra.play('mark', { at: [0, 0.2, 0] });
  embra.update(FRAME_SECONDS);
  const projected = readPixel(capture(renderer, scene, camera));
  floor.visible = false;
  const unprojected = readPixel(capture(renderer, scene, camera));
  embra.dispose();
  return [projected, unprojected];
}

/** Returns the colors of a particle and of a mesh of the same color and depth, for each setting of the scene. */
export async function compareWithMesh(kind: RendererKind): Promise<Record<string, [Rgb, Rgb]>> {
  const renderer = await getRenderer(kind);
  const { scene, camera, embra } = await createScene({ 'square.fx.toml': formatSquare('[0.9, 0.3, 0.05]') });
  scene.add(createPlane(new Color(0.9, 0.3, 0.05), 1).translateX(1));
  embra.play('square', { at: [-1, 0, 0] });
  embra.update(FRAME_SECONDS);
  const draw = (): [Rgb, Rgb] => {
    const pixels = capture(renderer, scene, camera);
    return [readPixel(pixels, 0.25), readPixel(pixels, 0.75)];
  };
  const results: Record<string, [Rgb, Rgb]> = { plain: draw() };
  scene.fog = new Fog(0x4080c0, 3, 9);
  results.fog = draw();
  scene.fog = new FogExp2(0x4080c0, 0.2);
  results.exponentialFog = draw();
  const { toneMapping } = renderer;
  Object.assign(renderer, { toneMapping: AgXToneMapping, toneMappingExposure: 1.7 });
  results.toneMappingAndFog = draw();
  scene.fog = null;
  results.toneMapping = draw();
  Object.assign(renderer, { toneMapping, toneMappingExposure: 1 });
  embra.dispose();
  return results;
}

/** Returns the colors of a textured mesh that is drawn after the particles, and of the same mesh with no particles. */
export async function drawMeshAfterParticles(kind: RendererKind): Promise<[Rgb, Rgb]> {
  const renderer = await getRenderer(kind);
  const { scene, camera, embra } = await createScene({
    'square.fx.toml': formatSquare(RED, "soft = 1; blend = 'multiply'"),
  });
  const map = new DataTexture(Uint8Array.of(40, 200, 90, 255));
  map.needsUpdate = true;
  const material = new MeshBasicMaterial({ map, transparent: true });
  const geometry = new PlaneGeometry(1, 1);
  // The first mesh leaves its state in three.js's cache.
  scene.add(Object.assign(new Mesh(geometry, material).translateY(1.2), { renderOrder: -2 }));
  scene.add(new Mesh(geometry, material).translateX(1));
  const expected = readPixel(capture(renderer, scene, camera), 0.75);
  embra.play('square', { at: [-1, 0, 0] });
  embra.update(FRAME_SECONDS);
  const actual = readPixel(capture(renderer, scene, camera), 0.75);
  embra.dispose();
  return [actual, expected];
}

/** Returns the colors behind a distortion of no strength, in the two halves of a viewport in the top right corner. */
export async function distortInViewport(kind: RendererKind): Promise<[Rgb, Rgb]> {
  const renderer = await getRenderer(kind);
  const { scene, camera, embra } = await createScene({
    'haze.fx.toml': formatSquare('[1, 1, 1]', 'distortion = 0.0001'),
  });
  scene.add(
    createPlane(0x00ff00, 4).translateY(2).translateZ(-1),
    createPlane(0x0000ff, 4).translateY(-2).translateZ(-1),
  );
  embra.play('haze', { scale: 4 });
  embra.update(FRAME_SECONDS);
  const half = IMAGE_SIZE / 2;
  renderer.setViewport(half, kind === 'webgl' ? half : 0, half, half);
  const pixels = capture(renderer, scene, camera);
  renderer.setViewport(0, 0, IMAGE_SIZE, IMAGE_SIZE);
  embra.dispose();
  return [readPixel(pixels, 0.75, 0.18), readPixel(pixels, 0.75, 0.32)];
}

/** Returns the colors at a bone's first and second position after it has moved, and at the second once it is hidden. */
export async function followBone(): Promise<Record<'first' | 'second' | 'hidden', Rgb>> {
  const renderer = await getRenderer('webgl');
  const { scene, camera, embra } = await createScene({ 'square.fx.toml': formatSquare(RED, '', "space = 'local'") });
  const hand = Object.assign(new Bone().translateX(-2), { name: 'hand' });
  const hero = new Group().translateX(1).add(hand);
  scene.add(hero);
  embra.play('square', { on: hero, socket: 'hand' });
  embra.update(FRAME_SECONDS);
  hand.position.set(0, 1, 0);
  embra.update(FRAME_SECONDS);
  const pixels = capture(renderer, scene, camera);
  hero.visible = false;
  embra.update(FRAME_SECONDS);
  const hidden = readPixel(capture(renderer, scene, camera), 0.75, 0.25);
  embra.dispose();
  return { first: readPixel(pixels, 0.25), second: readPixel(pixels, 0.75, 0.25), hidden };
}

/** Returns the color of a white wall 1 m behind a particle's green light. */
export async function lightWall(): Promise<Rgb> {
  const light = 'light = { color = [0, 0.5, 0], range = 100 }';
  const { scene, camera, embra } = await createScene(
    { 'lamp.fx.toml': formatSquare('[1, 1, 1]', "type = 'none'", light).replace("texture = 'builtin:square'; ", '') },
    { pointLightCount: 2 },
  );
  scene.add(new Mesh(new PlaneGeometry(4, 4), new MeshLambertMaterial()).translateZ(-1));
  embra.play('lamp');
  embra.update(FRAME_SECONDS);
  const color = readPixel(capture(await getRenderer('webgl'), scene, camera));
  embra.dispose();
  return color;
}

/** Returns the sum of all channels of a fountain, before its context is lost and after it has been restored. */
export async function loseContext(): Promise<[number, number]> {
  const renderer = (await createRenderer('webgl')) as WebGLRenderer;
  const { scene, camera, embra } = await createScene({
    'spray.fx.toml': "[[emitter]]; looping = true; rate = 9000; size = 0.03; draw = { blend = 'additive', soft = 0.1 }",
  });
  embra.play('spray', { warmUp: 1 });
  for (let frame = 0; frame < 30; frame++) embra.update(FRAME_SECONDS);
  const draw = (): number =>
    capture(renderer, scene, camera).reduce((sum, value, index) => sum + (index % 4 < 3 ? value : 0), 0);
  const waitForEvent = (type: string): Promise<unknown> =>
    new Promise((resolve) => renderer.domElement.addEventListener(type, () => setTimeout(resolve), { once: true }));
  const before = draw();
  renderer.forceContextLoss();
  await waitForEvent('webglcontextlost');
  renderer.render(scene, camera);
  renderer.forceContextRestore();
  await waitForEvent('webglcontextrestored');
  return [before, draw()];
}
