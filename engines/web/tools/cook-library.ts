/** Writes a pack for each built-in effect, and the module `embra/effects/NAME` that exports its URL. */

import { mkdir, rm, writeFile } from 'node:fs/promises';
import { gzipSync } from 'node:zlib';
import { loadCompiler } from './load-compiler.ts';

const compiler = await loadCompiler();
const directory = new URL('../effects/', import.meta.url);
await rm(directory, { recursive: true, force: true });
await mkdir(directory);
for (const path of compiler.listBuiltInPaths()) {
  const name = path.replace('builtin:', '');
  const { bytes } = await compiler.compile([path]);
  await writeFile(new URL(`${name}.embra`, directory), gzipSync(bytes));
  await writeFile(
    new URL(`${name}.js`, directory),
    `export default new URL('./${name}.embra', import.meta.url).href;\n`,
  );
  const declaration = `/** The URL of the pack with the effect \`${path}\`. */\ndeclare const url: string;\nexport default url;\n`;
  await writeFile(new URL(`${name}.d.ts`, directory), declaration);
}
