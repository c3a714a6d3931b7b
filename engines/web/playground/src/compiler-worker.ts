/** Runs the compiler outside the page's thread. */

import { CompileError, Compiler, type Diagnostic, type Files, type Framing, type ImportedEffect } from 'embra/compiler';

export interface Preview {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly framing: Framing;
}

export interface CompileResult {
  /** Absent after an error. */
  readonly preview?: Preview;
  /** The warnings, or the error. */
  readonly diagnostics: readonly Diagnostic[];
}

const pendingCompiler = Compiler.create();

const methods = {
  async compile(path: string, files: Files): Promise<CompileResult> {
    const compiler = await pendingCompiler;
    try {
      const pack = await compiler.compile([path], files);
      return { preview: { bytes: pack.bytes, framing: compiler.computeFraming(pack) }, diagnostics: pack.warnings };
    } catch (error) {
      if (error instanceof CompileError) return { diagnostics: [error.diagnostic] };
      throw error;
    }
  },
  async importParticleDesigner(path: string, files: Files): Promise<ImportedEffect> {
    return (await pendingCompiler).importParticleDesigner(path, files);
  },
  /** Returns the source of each built-in effect, by name. */
  async getLibrary(): Promise<Map<string, string>> {
    const compiler = await pendingCompiler;
    const paths = compiler.listBuiltInPaths();
    return new Map(paths.map((path) => [path.replace('builtin:', ''), compiler.getBuiltInSource(path) ?? '']));
  },
  async getSchema(): Promise<unknown> {
    return (await pendingCompiler).getSchema();
  },
};

export type CompilerMethods = typeof methods;

export interface CompilerRequest {
  readonly method: keyof CompilerMethods;
  readonly parameters: unknown[];
}

/** `isReady` precedes the first result, once the compiler has been downloaded. */
export type CompilerResponse = { isReady: true } | { result: unknown } | { error: string };

function respond(response: CompilerResponse): void {
  postMessage(response);
}

addEventListener('message', async ({ data }: MessageEvent<CompilerRequest>) => {
  try {
    await pendingCompiler;
    respond({ isReady: true });
    respond({ result: await Reflect.apply(methods[data.method], methods, data.parameters) });
  } catch (error) {
    respond({ error: error instanceof Error ? error.message : String(error) });
  }
});
