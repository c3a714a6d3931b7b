/** Instantiates the runtime's WebAssembly module once, and gives access to its memory. */

import initialize from '../wasm/embra_web.js';

/** The runtime's `.wasm` file: its URL, its bytes or the compiled module. */
export type WasmSource = string | URL | BufferSource | WebAssembly.Module;

/** Typed arrays over the whole memory. */
export interface MemoryViews {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly words: Uint32Array<ArrayBuffer>;
  readonly floats: Float32Array<ArrayBuffer>;
}

let memory: WebAssembly.Memory;
let views: MemoryViews | undefined;
let pendingLoad: Promise<void> | undefined;

/** Loads the module from `source`, which defaults to the file in this package. A failed load can be retried. */
export function loadModule(source?: WasmSource): Promise<void> {
  pendingLoad ??= initialize(source === undefined ? undefined : { module_or_path: source }).then(
    (exports) => {
      memory = exports.memory;
    },
    (cause: unknown) => {
      pendingLoad = undefined;
      throw new Error('Embra cannot load its WebAssembly module', { cause });
    },
  );
  return pendingLoad;
}

/** Throws the error that a call has returned, if it has returned one. */
export function throwFailure(failure: unknown): void {
  if (failure !== undefined) throw failure;
}

/** Returns views that are valid until the next call into the module, which can grow the memory. */
export function getMemoryViews(): MemoryViews {
  if (views === undefined || views.bytes.byteLength === 0) {
    const { buffer } = memory;
    views = { bytes: new Uint8Array(buffer), words: new Uint32Array(buffer), floats: new Float32Array(buffer) };
  }
  return views;
}
