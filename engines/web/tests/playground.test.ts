/** Drives the built playground as a user does. */

import assert from 'node:assert/strict';
import { mkdir, readFile } from 'node:fs/promises';
import { after, type TestContext, test } from 'node:test';
import { deflateRawSync, gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import type { BrowserContextOptions, Page } from 'playwright-core';
import { PNG } from 'pngjs';
import { build, preview } from 'vite';
import { launchBrowser, openPage } from './browser.ts';

const OUTPUT_DIRECTORY = `${import.meta.dirname}/../test-results`;
const DESKTOP = { width: 1100, height: 600 };
const PHONE = { width: 390, height: 800 };
/** One still square that covers the center of the view. */
const SQUARE = `version = 1
preview.ground = false
params.red = { default = 1, min = 0, max = 1 }
[[emitter]]
bursts = [{ count = 1 }]
speed = 0
size = 1
lifetime = 2
color = "rgba(vec3(red, 0, 1 - red), 1)"
[emitter.draw]
texture = "builtin:square"
`;
const ENDLESS_SHADER = `material.output.alpha = "endless"
material.node.endless = { type = "wgsl", inputs = { x = "uv.x" }, code = "var y = x; while y >= 0.0 { y = fract(y); } return y;" }
`;
const PEX = `<particleEmitterConfig><maxParticles value="100"/><duration value="-1"/><particleLifeSpan value="2"/>
  <speed value="50"/><startParticleSize value="10"/><startColor red="1" alpha="1"/></particleEmitterConfig>`;

await mkdir(OUTPUT_DIRECTORY, { recursive: true });
await build({ logLevel: 'warn' });
const server = await preview({ preview: { port: 0 } });
const address = server.resolvedUrls?.local[0] ?? '';
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), server.close()]));

function createFragment(text: string, name = 'linked'): string {
  return `#${new URLSearchParams({ name, effect: deflateRawSync(text).toString('base64url') })}`;
}

/** Opens the playground, paused and at a phone's size unless `options` differ. It must log no error, and make no outside request. */
async function openPlayground(context: TestContext, fragment: string, options?: BrowserContextOptions): Promise<Page> {
  const permissions = ['clipboard-read', 'clipboard-write'];
  const watched = await openPage(browser, { viewport: PHONE, reducedMotion: 'reduce', permissions, ...options });
  const { page, problems } = watched;
  page.on('request', (request) => {
    if (
      !request
        .url()
        .replace(/^blob:/, '')
        .startsWith(address)
    )
      problems.push(`a request for ${request.url()}`);
  });
  context.after(async () => {
    await page.close();
    watched.assertNoProblems();
  });
  await page.goto(address + fragment);
  return page;
}

/** Opens `text` from a link, with the editor in place of the gallery, whose cards are slow in software. */
async function openEffect(context: TestContext, text: string, name?: string): Promise<Page> {
  const page = await openPlayground(context, createFragment(text, name));
  await page.addStyleTag({ content: '#cards { display: none }' });
  await page.locator('#file-name', { hasNotText: 'fire.fx.toml' }).getByText('.fx.toml').waitFor({ state: 'attached' });
  await page.getByRole('button', { name: 'Code' }).click();
  await page.locator('#status', { hasNotText: 'Compiling' }).waitFor();
  return page;
}

/** Waits until the view's center has only the channel at `channelIndex`. */
async function waitForColor(page: Page, channelIndex: number): Promise<void> {
  let color: number[] = [];
  for (let attempt = 0; attempt < 100; attempt++) {
    const { data, width, height } = PNG.sync.read(await page.locator('#canvas').screenshot());
    const start = 4 * (Math.floor(height / 2) * width + Math.floor(width / 2));
    color = [...data.subarray(start, start + 3)];
    if (color.every((value, index) => (index === channelIndex ? value > 200 : value < 80))) return;
    await page.waitForTimeout(100);
  }
  assert.fail(`expected only channel ${channelIndex}, got ${color}`);
}

async function appendText(page: Page, text: string): Promise<void> {
  await page.getByLabel('Effect file').focus();
  await page.keyboard.press('Control+End');
  await page.keyboard.insertText(text);
}

async function download(page: Page, buttonName: string): Promise<{ name: string; bytes: Buffer }> {
  const [file] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: buttonName }).click(),
  ]);
  return { name: file.suggestedFilename(), bytes: await readFile(await file.path()) };
}

async function dropFiles(page: Page, files: Record<string, Uint8Array>): Promise<void> {
  const entries = Object.entries(files).map(([name, bytes]) => ({ name, bytes: [...bytes] }));
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const { name, bytes } of entries) transfer.items.add(new File([Uint8Array.from(bytes)], name));
    return transfer;
  }, entries);
  await page.dispatchEvent('#canvas', 'drop', { dataTransfer });
}

test('the gallery is live, and the view orbits, scrubs and changes its background by keyboard', async (context) => {
  const page = await openPlayground(context, '', { viewport: DESKTOP, reducedMotion: 'no-preference' });
  const card = page.getByRole('button', { name: 'Showcase' });
  const readCard = (): Promise<string> =>
    card.locator('canvas').evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  const images = new Set<string>();
  await page.getByText('A campfire').first().waitFor();
  await page.getByLabel('Pause').press('Enter');
  // The first image can be the empty canvas.
  while (images.size < 3) images.add(await readCard());
  await page.screenshot({ path: `${OUTPUT_DIRECTORY}/desktop.png` });
  await page.getByRole('button', { name: 'Explosion', exact: true }).press('Enter');
  await page.locator('#status', { hasText: 'No problems' }).waitFor();
  await page.addStyleTag({ content: '#cards { display: none }' });

  const views = new Set<string>();
  const steps = [
    () => page.getByLabel('Time', { exact: true }).fill('0.3'),
    () => page.getByLabel('Time', { exact: true }).press('PageUp'),
    () => page.locator('#canvas').press('ArrowUp'),
    () => page.getByLabel('Night').press('ArrowRight'),
  ];
  for (const [index, step] of steps.entries()) {
    await step();
    await page.locator('#canvas').blur();
    views.add((await page.locator('#canvas').screenshot()).toString('base64'));
    assert.equal(views.size, index + 1, `step ${index} did not change the view`);
  }
  await page.setViewportSize(PHONE);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
});

test('edits show as they are typed, a broken one keeps the effect, and work survives a reload', async (context) => {
  const page = await openEffect(context, SQUARE);
  await waitForColor(page, 0);
  await page.getByRole('button', { name: 'Parameters' }).click();
  await page.getByLabel('red').press('Home');
  await waitForColor(page, 2);

  await page.getByRole('button', { name: 'Code' }).click();
  await appendText(page, 'intensty = 1');
  await page.locator('#status', { hasText: /linked\.fx\.toml:12:1.*did you mean `intensity`/s }).waitFor();
  assert.equal(await page.locator('.cm-lintRange-error').textContent(), 'intensty');
  await waitForColor(page, 2);

  await page.keyboard.press('Shift+Home');
  await page.keyboard.type('ble');
  await page.getByRole('option', { name: /^blend/ }).click();
  await page.keyboard.press('Control+Space');
  await page.getByRole('option', { name: /additive/ }).click();
  await page.locator('#status', { hasText: 'No problems' }).waitFor();
  await page.reload();
  await page.getByRole('button', { name: 'Code' }).click();
  await page.getByText('"additive"').waitFor();
  await waitForColor(page, 0);
});

test('dropped files play, and can be downloaded and shared', async (context) => {
  const page = await openEffect(context, SQUARE);
  const texture = PNG.sync.write(Object.assign(new PNG({ width: 1, height: 1 }), { data: Buffer.of(0, 255, 0, 255) }));
  const text = SQUARE.replace('builtin:square', 'textures/绿.png').replace(/color = .*\n/, '');
  await dropFiles(page, { '火花.FX.toml': Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`), '绿.png': texture });
  await waitForColor(page, 1);

  await page.getByRole('button', { name: 'Export' }).click();
  const files = unzipSync((await download(page, 'Download effect')).bytes);
  assert.deepEqual(Object.keys(files).sort(), ['textures/绿.png', '火花.fx.toml']);
  assert.equal(Buffer.from(files['火花.fx.toml'] ?? []).toString(), text);
  const pack = await download(page, 'Download pack');
  assert.equal(pack.name, '火花.embra');
  assert.equal(gunzipSync(pack.bytes).toString('latin1', 0, 8), 'EMBRAPAK');
  const readClipboard = (): Promise<string> => page.evaluate(() => navigator.clipboard.readText());
  for (const engine of ['three.js', 'Godot', 'Bevy']) {
    await page.getByLabel(`Copy for ${engine}`).click();
    await page.getByLabel(`Copy for ${engine}`).getByText('Copied').waitFor();
    assert.match(await readClipboard(), /火花\.(embra|fx\.toml)/);
  }
  await page.keyboard.press('Escape');

  await dropFiles(page, { 'spray.pex': Buffer.from(PEX) });
  await page.getByRole('heading', { name: 'Spray' }).waitFor();
  await page.getByText(/^\d\d+ particles$/).waitFor();
  await page.getByRole('button', { name: 'Share' }).click();
  await page.getByText('The link is copied').waitFor();
  const visitor = await openPlayground(context, new URL(await readClipboard()).hash);
  await visitor.getByRole('heading', { name: 'Spray' }).waitFor();
});

test('the text of a link stays text, and a link can neither fetch nor hang', async (context) => {
  const markup = '<img src=x onerror=alert(1)>';
  const page = await openEffect(context, SQUARE.replace('\n', `\ndescription = "${markup}"\n`), markup);
  assert.equal(await page.locator('#description').textContent(), markup);
  assert.equal(await page.locator('main img').count(), 0);

  const openLink = (fragment: string): Promise<unknown> => page.goto(address + fragment);
  await openLink(createFragment(SQUARE.replace('builtin:square', `${address}icon.png`)));
  await page.locator('#status.error', { hasText: 'icon.png' }).waitFor();
  assert.deepEqual(await page.evaluate(() => performance.getEntriesByName(`${location.origin}/icon.png`)), []);
  await openLink(createFragment(' '.repeat(1 << 24)));
  await page.getByText('The link holds over 256 KiB').waitFor();
  await openLink(createFragment(SQUARE).slice(0, -20));
  await page.getByText('The link is incomplete').waitFor();
  await openLink(createFragment(`${SQUARE}${ENDLESS_SHADER}`));
  await page.getByText('has shader code of its own').waitFor();
  await openLink(createFragment('version = 1\n[[emitter]]\nbursts = [{ count = 400000 }]\nsize = 0.0001'));
  const count = await page.getByText(/^[\d,]{3,} particles$/).textContent();
  assert.ok(Number.parseInt(count?.replace(',', '') ?? '', 10) <= 50_000, `it shows ${count}`);
});

test('without WebGL2, the page says so', async () => {
  const plainBrowser = await launchBrowser(['--disable-3d-apis']);
  const { page } = await openPage(plainBrowser);
  await page.goto(address);
  await page.getByText('The playground needs WebGL2').waitFor();
  await plainBrowser.close();
});
