/** Starts Chromium, with software rendering for WebGL2 and WebGPU, and runs the `embra` program. */

import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { promisify } from 'node:util';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';

const FLAGS = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--use-webgpu-adapter=swiftshader',
];
/** Software rendering is slow while other tests run. */
const TIMEOUT_MILLISECONDS = 120_000;
/** SwiftShader's advice on speed, and three.js's notices about its own choices. */
const IGNORED_MESSAGES = /GPU stall due to ReadPixels|KHR_parallel_shader_compile|running under WebGL2 backend/;

export function launchBrowser(flags = FLAGS): Promise<Browser> {
  const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: flags });
}

export interface WatchedPage {
  readonly page: Page;
  /** The console's errors and warnings, and uncaught exceptions. */
  readonly problems: string[];
  /** Asserts that there has been no problem since the last call. */
  assertNoProblems(): void;
}

export async function openPage(browser: Browser, options?: BrowserContextOptions): Promise<WatchedPage> {
  const page = await browser.newPage(options);
  const problems: string[] = [];
  page.setDefaultTimeout(TIMEOUT_MILLISECONDS);
  page.on('pageerror', (error) => problems.push(error.stack ?? error.message));
  page.on('console', (message) => {
    const isProblem = message.type() === 'error' || message.type() === 'warning';
    if (isProblem && !IGNORED_MESSAGES.test(message.text())) problems.push(message.text());
  });
  return { page, problems, assertNoProblems: () => assert.deepEqual(problems.splice(0), []) };
}

/** Runs the program in `EMBRA` with `--json`, and returns its report. */
export async function runEmbra<Report>(...parameters: string[]): Promise<Report> {
  const program = process.env.EMBRA;
  assert.ok(program, 'the tests need the path of the `embra` program in EMBRA: run scripts/test-web');
  return JSON.parse((await promisify(execFile)(program, [...parameters, '--json'])).stdout);
}
