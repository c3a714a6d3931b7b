/** Serves `page/`, and calls the functions of its modules. */

import type { Browser } from 'playwright-core';
import { createServer } from 'vite';
import { launchBrowser, openPage, type WatchedPage } from './browser.ts';
import type { PageFunctions } from './page/main.ts';

export interface Harness extends WatchedPage {
  readonly browser: Browser;
  call<Name extends keyof PageFunctions>(
    name: Name,
    ...parameters: Parameters<PageFunctions[Name]>
  ): Promise<Awaited<ReturnType<PageFunctions[Name]>>>;
  close(): Promise<void>;
}

export async function startHarness(): Promise<Harness> {
  const server = await createServer({
    configFile: false,
    root: `${import.meta.dirname}/page`,
    // The golden effects use every module and renderer, and a custom shader.
    publicDir: `${import.meta.dirname}/../../../crates/embra-wgpu/tests/golden/effects`,
    logLevel: 'error',
    // Isolation gives the benchmarks a precise clock. The package's own test runs without it.
    server: {
      hmr: false,
      watch: null,
      fs: { strict: false },
      headers: { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' },
    },
  });
  await server.listen(0);
  const browser = await launchBrowser();
  const watched = await openPage(browser);
  await watched.page.goto(server.resolvedUrls?.local[0] ?? '');
  await watched.page.waitForFunction(() => 'pageFunctions' in globalThis);
  return {
    ...watched,
    browser,
    call: (name, ...parameters) =>
      watched.page.evaluate((call) => Reflect.get(globalThis, 'pageFunctions')[call.name](...call.parameters), {
        name,
        parameters: parameters as unknown[],
      }),
    async close() {
      await browser.close();
      await server.close();
    },
  };
}
