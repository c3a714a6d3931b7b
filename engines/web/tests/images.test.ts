/** Compares the browser with the `embra` program, on the built-in and the golden effects. */

import assert from 'node:assert/strict';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { after, test } from 'node:test';
import { PNG } from 'pngjs';
import { runEmbra } from './browser.ts';
import { startHarness } from './harness.ts';

const SIZE = 96;
/** The mean difference of a channel out of 255, relative to the effect's mean difference from the background. */
const MAX_RELATIVE_ERROR = 0.1;
const BLOCK_SIZE = 4;
/** Without `EMBRA_ALL_EFFECTS`, only these are drawn. They have every type of renderer, and a custom shader. */
const COMPARED_EFFECTS = /^builtin:(fire|laser)$|^\/(sprites|meshes|ribbons|beams|decals|materials)\./;
const BACKGROUND = 118;
const EMPTY_HASH = '0'.repeat(16);
const GOLDEN_DIRECTORY = `${import.meta.dirname}/../../../crates/embra-wgpu/tests/golden/effects`;
const OUTPUT_DIRECTORY = `${import.meta.dirname}/../test-results`;

const harness = await startHarness();
after(() => harness.close());
await mkdir(OUTPUT_DIRECTORY, { recursive: true });
const goldenNames = (await readdir(GOLDEN_DIRECTORY)).filter((name) => name.endsWith('.fx.toml'));
const paths = [...(await harness.call('listBuiltInPaths')), ...goldenNames.map((name) => `/${name}`)];

function getFile(path: string): string {
  return path.startsWith('/') ? GOLDEN_DIRECTORY + path : path;
}

/** The web has no ray casts, with which the program's ground stops particles. */
async function castsRays(path: string): Promise<boolean> {
  const file = path.startsWith('/')
    ? getFile(path)
    : `${import.meta.dirname}/../../../effects/${path.slice(8)}.fx.toml`;
  return /"(physics|depth)"/.test(await readFile(file, 'utf8'));
}

/** Applies the tone curve of `embra render` to linear RGBA `values`, and returns sRGB bytes. */
function mapTones(values: number[]): Buffer {
  const encodeChannel = (value: number, index: number): number => {
    if (index % 4 === 3) return 255;
    const start = index - (index % 4);
    const color = value + 0.035 * Math.max(Math.max(...values.slice(start, start + 3)) - 1, 0);
    const excess = Math.max(color - 0.7, 0);
    const linear = Math.min(color, 0.7) + (0.3 * excess) / (excess + 0.3);
    return Math.round(255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055));
  };
  return Buffer.from(values.map(encodeChannel));
}

/** Returns the sum of the differences of each channel's mean in each block. Blocks allow for other sample positions. */
function sumDifferences(pixels: Buffer, getOther: (index: number) => number): number {
  const sums = new Map<number, number>();
  for (const [index, value] of pixels.entries()) {
    const [x, y] = [(index >> 2) % SIZE, Math.floor(index / 4 / SIZE)].map((pixel) => Math.floor(pixel / BLOCK_SIZE));
    const key = 4 * (SIZE * (y ?? 0) + (x ?? 0)) + (index % 4);
    if (index % 4 < 3) sums.set(key, (sums.get(key) ?? 0) + value - getOther(index));
  }
  return sums.values().reduce((total, sum) => total + Math.abs(sum), 0);
}

test('every shader of the built-in and the golden effects compiles', async () => {
  // A software GPU takes seconds for each effect. So by default, the built-in effects alternate between the two APIs.
  for (const [parity, kind] of (['webgl', 'webgpu'] as const).entries()) {
    const isSelected = (path: string, index: number): boolean =>
      'EMBRA_ALL_EFFECTS' in process.env || path.startsWith('/') || index % 2 === parity;
    assert.ok((await harness.call('compileShaders', kind, paths.filter(isSelected))) > 50);
  }
  harness.assertNoProblems();
});

test('hosts_match_reference', async (context) => {
  const isCompared = (path: string): boolean => 'EMBRA_ALL_EFFECTS' in process.env || COMPARED_EFFECTS.test(path);
  for (const path of paths.filter(isCompared)) {
    if (await castsRays(path)) continue;
    await context.test(path, async () => {
      const stem = `${OUTPUT_DIRECTORY}/${basename(path.replace(':', '/'), '.fx.toml')}`;
      const options = [
        '-o',
        `${stem}.png`,
        '--size',
        `${SIZE}x${SIZE}`,
        '--background',
        'grey',
        '--no-ground',
        '--no-bloom',
      ];
      const report = await runEmbra<{ time: number; camera: { view: number[] } }>('render', getFile(path), ...options);
      const expected = PNG.sync.read(await readFile(`${stem}.png`)).data;
      const contrast = sumDifferences(expected, () => BACKGROUND);
      assert.ok(contrast > 0, 'the reference shows nothing');
      const errors = { webgl: 0, webgpu: 0 };
      for (const kind of ['webgl', 'webgpu'] as const) {
        const shot = { path, time: report.time, size: SIZE, view: report.camera.view.flat() };
        const data = mapTones(await harness.call('renderShot', kind, shot));
        const image = Object.assign(new PNG({ width: SIZE, height: SIZE }), { data });
        await writeFile(`${stem}-${kind}.png`, PNG.sync.write(image));
        errors[kind] = sumDifferences(data, (index) => expected[index] ?? 0) / contrast;
      }
      harness.assertNoProblems();
      context.diagnostic(`WebGL2 ${errors.webgl.toFixed(3)}, WebGPU ${errors.webgpu.toFixed(3)}`);
      assert.ok(Math.max(errors.webgl, errors.webgpu) < MAX_RELATIVE_ERROR, JSON.stringify(errors));
    });
  }
});

test('the particles have the same bits as in the program', async (context) => {
  let comparedCount = 0;
  for (const path of paths) {
    if (await castsRays(path)) continue;
    // After a second, a short effect has no particles left to compare.
    let seconds = 1;
    let actual = await harness.call('computeHash', path, seconds);
    if (actual === EMPTY_HASH) {
      seconds = 0.125;
      actual = await harness.call('computeHash', path, seconds);
    }
    if (actual === undefined) continue;
    const { hash } = await runEmbra<{ hash: string }>('sim', getFile(path), '--time', `${seconds}`, '--fps', '16');
    assert.equal(actual, hash, path);
    if (hash !== EMPTY_HASH) comparedCount++;
  }
  context.diagnostic(`${comparedCount} effects were compared`);
  assert.ok(comparedCount >= 60, `only ${comparedCount} effects were compared`);
});
