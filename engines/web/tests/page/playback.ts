/** Uses the manager as a game does. */

import fireUrl from 'embra/effects/fire';
import { Embra, type LoadProgress } from 'embra/three';
import { Color, Group } from 'three';
import { createRenderer, createScene, FRAME_SECONDS, formatSquare, type RendererKind } from './support.ts';

const BURST =
  "params.power = 1; [[emitter]]; bursts = [{ count = '10 * power' }]; lifetime = 0.2; events = [{ on = 'death', name = 'pop' }]";
const LOOP = '[[emitter]]; looping = true; rate = 100; lifetime = 0.2';
const CUES = `[[cue]]; name = 'charge'; effect = 'loop.fx.toml'; kind = 'attached'; socket = 'staff'
  [[cue]]; name = 'bang'; signal = { type = 'sound', name = 'bang', volume = 0.5 }
  [[cue]]; name = 'bolt'; effect = 'loop.fx.toml'; projectile = { speed = 20, impact = ['bang'] }
  [[skill]]; name = 'zap'; start = ['charge']; execute = ['bolt']`;

function runFrames(embra: Embra, count: number): void {
  for (let frame = 0; frame < count; frame++) embra.update(FRAME_SECONDS);
}

async function getErrorText(action: () => unknown): Promise<string> {
  try {
    await action();
    return 'no error';
  } catch (error) {
    return String(error);
  }
}

export async function playOneShot(): Promise<{
  particleCount: number;
  names: string[];
  reason: string;
  isAlive: boolean;
}> {
  const { embra } = await createScene({ '火花.fx.toml': BURST });
  const names: string[] = [];
  embra.addEventListener('particle', (event) => event.instance === instance && names.push(event.name));
  const instance = embra.play('火花', { params: { ＰＯＷＥＲ: 2 }, tint: new Color(1, 0, 0) });
  embra.update(FRAME_SECONDS);
  const { particleCount } = embra.effects;
  runFrames(embra, 70);
  const reason = await instance.ended;
  // A command to an instance that has ended does nothing.
  instance.set('power', 3);
  embra.dispose();
  instance.stop();
  return { particleCount, names, reason, isAlive: instance.isAlive };
}

/** Returns a line for each event of a cast whose caster is then removed, and the instances that are left. */
export async function castSkill(): Promise<{ lines: string[]; isOpen: boolean; instanceCount: number }> {
  const { scene, embra } = await createScene({ 'loop.fx.toml': LOOP, 'skills.cues.toml': CUES });
  const mage = Object.assign(new Group().add(Object.assign(new Group(), { name: 'staff' })), { name: 'mage' });
  const goblin = Object.assign(new Group().translateX(4), { name: 'goblin' });
  scene.add(mage, goblin);
  const lines: string[] = [];
  embra.addEventListener('launch', (event) =>
    lines.push(`launch by ${event.caster?.name} in ${event.remainingSeconds?.toFixed(1)} s`),
  );
  embra.addEventListener('arrive', (event) => lines.push(`arrive on ${event.castTarget?.name} at ${event.position}`));
  embra.addEventListener('signalstart', ({ signal }) => lines.push(JSON.stringify(signal)));
  const cast = embra.cast('zap', { by: mage, on: goblin });
  cast.execute({ tint: [1, 0, 0] });
  runFrames(embra, 30);
  mage.removeFromParent();
  runFrames(embra, 60);
  return { lines, isOpen: cast.isOpen, instanceCount: embra.effects.instanceCount };
}

/** Plays for 0.6 s in a hidden page, which then returns. */
export async function playWhileHidden(): Promise<{
  particleCount: number;
  eventCount: number;
  age: number | undefined;
}> {
  const { embra } = await createScene({ 'burst.fx.toml': BURST, 'loop.fx.toml': LOOP });
  const sleep = (milliseconds: number): Promise<unknown> => new Promise((resolve) => setTimeout(resolve, milliseconds));
  let eventCount = 0;
  embra.addEventListener('particle', () => eventCount++);
  Object.defineProperty(document, 'hidden', { value: true, configurable: true });
  for (let index = 0; index < 30; index++) {
    embra.play('burst');
    await sleep(10);
  }
  await sleep(300);
  Reflect.deleteProperty(document, 'hidden');
  embra.update(0);
  const { particleCount } = embra.effects;
  const loop = embra.play('loop');
  embra.update(60);
  return { particleCount, eventCount, age: loop.age };
}

export async function loadPack(): Promise<{ progress: LoadProgress | undefined; names: string[]; reason: string }> {
  const embra = await Embra.create();
  const reports: LoadProgress[] = [];
  const pack = await embra.load(fireUrl, { onProgress: (progress) => reports.push(progress) });
  const fire = embra.play('builtin:fire');
  embra.update(FRAME_SECONDS);
  pack.dispose();
  embra.update(FRAME_SECONDS);
  return { progress: reports.at(-1), names: pack.effects.map(({ name }) => name), reason: await fire.ended };
}

/** `nativePack` was cooked without `--web`. */
export async function collectErrors(nativePack: number[]): Promise<Record<string, string>> {
  const { embra } = await createScene({ 'burst.fx.toml': BURST });
  const controller = new AbortController();
  const actions: Record<string, () => unknown> = {
    abort: () => embra.load(fireUrl, { signal: controller.signal, onProgress: () => controller.abort() }),
    notAPack: () => embra.load('/pattern.png'),
    nativePack: () => embra.addPack('native', Uint8Array.from(nativePack)),
    effect: () => embra.play('brust'),
    param: () => embra.play('burst', { params: { powr: 2 } }),
    value: () => embra.play('burst', { params: { power: '2' as unknown as number } }),
    position: () => embra.play('burst', { at: [Number.NaN, 0, 0] }),
    delta: () => embra.update(undefined as unknown as number),
    source: () => createScene({ 'bad.fx.toml': '[[emitter]]; rat = 3' }),
    afterwards: () => embra.play('burst'),
  };
  const texts: Record<string, string> = {};
  for (const [name, action] of Object.entries(actions)) texts[name] = await getErrorText(action);
  return texts;
}

let runSteadyFrame: () => void;

/** Creates a scene with attached, sorted, soft and stateless particles for {@link runSteadyFrames}. */
export async function createSteadyScene(kind: RendererKind): Promise<void> {
  const renderer = await createRenderer(kind);
  const { scene, camera, embra } = await createScene({
    'smoke.fx.toml': `${LOOP}; size = 0.01; draw.soft = 0.5`,
    'spark.fx.toml': formatSquare('[1, 1, 1]', "blend = 'additive'").replace(
      'size = 1; lifetime = 20',
      'size = 0.01; lifetime = 0.1',
    ),
  });
  const hero = new Group().add(Object.assign(new Group(), { name: 'hand' }));
  scene.add(hero);
  embra.play('smoke', { on: hero, socket: 'hand' });
  renderer.setSize(4, 4);
  runSteadyFrame = () => {
    embra.emit('spark', hero.position);
    embra.update(FRAME_SECONDS);
    renderer.render(scene, camera);
  };
}

export function runSteadyFrames(count: number): void {
  for (let frame = 0; frame < count; frame++) runSteadyFrame();
}
