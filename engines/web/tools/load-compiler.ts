/** Loads the built package's compiler under Node.js. */

import { readFile } from 'node:fs/promises';
import { Compiler } from 'embra/compiler';

export async function loadCompiler(): Promise<Compiler> {
  return Compiler.create({ wasm: await readFile(new URL(import.meta.resolve('embra/compiler.wasm'))) });
}
