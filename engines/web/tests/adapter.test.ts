/** The three.js adapter, among three.js's own objects. */

import assert from 'node:assert/strict';
import { mkdtempDisposable, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { after, afterEach, test } from 'node:test';
import { runEmbra } from './browser.ts';
import { startHarness } from './harness.ts';

const harness = await startHarness();
after(() => harness.close());
afterEach(() => harness.assertNoProblems());

function assertColor(actual: number[], expected: number[], name: string, tolerance = 2): void {
  const isClose = actual.every((value, index) => Math.abs(value - (expected[index] ?? 0)) <= tolerance);
  assert.ok(isClose, `${name}: expected ${expected}, got ${actual}`);
}

for (const kind of ['webgl', 'webgpu', 'fallback'] as const) {
  test(`${kind}: walls hide and soften particles, and glass covers them`, async () => {
    const { open, hidden, glass, soft } = await harness.call('drawWithDepth', kind);
    assertColor(open, [255, 0, 0], 'open');
    assertColor(hidden, [0, 0, 255], 'hidden');
    // `WebGLRenderer` blends sRGB values, and the others blend linear light.
    assertColor(glass, kind === 'webgl' ? [128, 0, 128] : [188, 0, 188], 'glass');
    assert.ok(soft[0] > 20 && soft[0] < 160, `soft: ${soft}`);
  });

  test(`${kind}: a decal shows only on the scene's surfaces`, async () => {
    const [projected, unprojected] = await harness.call('projectDecal', kind);
    assertColor(projected, [255, 0, 0], 'on the floor');
    assertColor(unprojected, [0, 0, 0], 'without the floor');
  });

  test(`${kind}: fog and tone mapping change a particle as they do a mesh`, async () => {
    const results = await harness.call('compareWithMesh', kind);
    assert.equal(new Set(Object.values(results).map(([, mesh]) => String(mesh))).size, 5);
    for (const [name, [particle, mesh]] of Object.entries(results)) assertColor(particle, mesh, name);
  });

  test(`${kind}: a mesh that is drawn after particles is unchanged`, async () => {
    const [actual, expected] = await harness.call('drawMeshAfterParticles', kind);
    assert.ok(expected[1] > 100);
    assertColor(actual, expected, 'the mesh', 0);
  });

  test(`${kind}: distortion reads the scene behind it in a viewport`, async () => {
    const [upper, lower] = await harness.call('distortInViewport', kind);
    assertColor(upper, [0, 255, 0], 'the upper half');
    assertColor(lower, [0, 0, 255], 'the lower half');
  });
}

test('an effect follows a bone, and is hidden with its object', async () => {
  assert.deepEqual(await harness.call('followBone'), { first: [0, 0, 0], second: [255, 0, 0], hidden: [0, 0, 0] });
});

test("a particle's light lights the scene", async () => {
  assertColor(await harness.call('lightWall'), [0, 188, 0], 'the wall');
});

test('effects are drawn again after a lost context', async () => {
  const [before, restored] = await harness.call('loseContext');
  assert.ok(before > 10_000);
  assert.equal(restored, before);
  assert.deepEqual(
    harness.problems.splice(0).filter((text) => !text.includes('CONTEXT_LOST')),
    [],
  );
});

test('a one-shot takes parameters, raises events and ends', async () => {
  const expected = { particleCount: 20, names: Array(20).fill('pop'), reason: 'finished', isAlive: false };
  assert.deepEqual(await harness.call('playOneShot'), expected);
});

test('a cast raises its events, and ends with its caster', async () => {
  const lines = [
    'launch by mage in 0.2 s',
    'arrive on goblin at 4,0,0',
    '{"kind":"sound","name":"bang","volume":0.5,"pitch":1}',
  ];
  assert.deepEqual(await harness.call('castSkill'), { lines, isOpen: false, instanceCount: 0 });
});

test('a hidden page leaves no backlog', async () => {
  assert.deepEqual(await harness.call('playWhileHidden'), { particleCount: 0, eventCount: 0, age: Math.fround(0.1) });
});

test('a pack reports its progress, and unloads', async () => {
  const { length } = await readFile(`${import.meta.dirname}/../effects/fire.embra`);
  const expected = { progress: { loaded: length, total: length }, names: ['builtin:fire'], reason: 'unloaded' };
  assert.deepEqual(await harness.call('loadPack'), expected);
});

test('each error names its cause, and leaves the manager usable', async () => {
  await using directory = await mkdtempDisposable(`${tmpdir()}/embra-`);
  await runEmbra('cook', 'builtin:sparks', '-o', `${directory.path}/native.embra`);
  const errors = await harness.call('collectErrors', [...(await readFile(`${directory.path}/native.embra`))]);
  const expected = {
    abort: /^AbortError/,
    notAPack: /pattern\.png: .*not .*pack/,
    nativePack: /cook it with `--web`/,
    effect: /`brust`[\s\S]*did you mean `burst/,
    param: /`powr`[\s\S]*did you mean `power`/,
    value: /`power` must be a number/,
    position: /finite|NaN/,
    delta: /`delta` must be at least 0/,
    source: /^CompileError: bad\.fx\.toml:3:1: [\s\S]*did you mean `rate`/,
    afterwards: /^no error$/,
  };
  for (const [name, pattern] of Object.entries(expected)) assert.match(errors[name] ?? '', pattern, name);
});

interface HeapNode {
  callFrame: { url: string; functionName: string };
  selfSize: number;
  children: HeapNode[];
}

/** Lists the functions of the package that have allocated, each with its bytes. */
function listAllocations({ callFrame, selfSize, children }: HeapNode): { name: string; byteCount: number }[] {
  const isOwn = selfSize > 0 && /engines\/web\/(dist|wasm)\//.test(callFrame.url);
  return [
    ...(isOwn ? [{ name: callFrame.functionName, byteCount: selfSize }] : []),
    ...children.flatMap(listAllocations),
  ];
}

test('a steady frame makes no garbage', async () => {
  const FRAME_COUNT = 1500;
  await harness.call('createSteadyScene', 'webgl');
  // Until a function has been optimized, it allocates its floats.
  await harness.call('runSteadyFrames', 6000);
  const session = await harness.page.context().newCDPSession(harness.page);
  const findAllocators = async (): Promise<Set<string>> => {
    await session.send('HeapProfiler.startSampling', {
      samplingInterval: 32,
      includeObjectsCollectedByMinorGC: true,
      includeObjectsCollectedByMajorGC: true,
    });
    await harness.call('runSteadyFrames', FRAME_COUNT);
    const allocations = listAllocations((await session.send('HeapProfiler.stopSampling')).profile.head);
    // The smallest object has 12 bytes, so a function that makes one in each frame exceeds this.
    return new Set(allocations.filter(({ byteCount }) => byteCount > 6 * FRAME_COUNT).map(({ name }) => name));
  };
  // Optimizing a function allocates once, and garbage recurs in every period.
  let allocators = await findAllocators();
  for (let period = 0; period < 3; period++) allocators = allocators.intersection(await findAllocators());
  assert.deepEqual([...allocators], []);
});
