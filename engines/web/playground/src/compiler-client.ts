/** Calls the compiler's worker, one request at a time, and replaces a worker that fails or takes too long. */

import type { CompilerMethods, CompilerRequest, CompilerResponse } from './compiler-worker.ts';

const TIMEOUT_SECONDS = 15;

export class CompilerClient {
  #worker: Worker | undefined;
  #lastCall: Promise<unknown> = Promise.resolve();

  call<Method extends keyof CompilerMethods>(
    method: Method,
    ...parameters: Parameters<CompilerMethods[Method]>
  ): ReturnType<CompilerMethods[Method]> {
    const send = (): Promise<unknown> => this.#send({ method, parameters });
    this.#lastCall = this.#lastCall.then(send, send);
    return this.#lastCall as ReturnType<CompilerMethods[Method]>;
  }

  async #send(request: CompilerRequest): Promise<unknown> {
    this.#worker ??= new Worker(new URL('./compiler-worker.ts', import.meta.url), { type: 'module' });
    const worker = this.#worker;
    const { promise, resolve, reject } = Promise.withResolvers<unknown>();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const fail = (message: string): void => {
      worker.terminate();
      this.#worker = undefined;
      reject(new Error(message));
    };
    worker.onerror = () => fail('The compiler could not be started.');
    worker.onmessage = ({ data }: MessageEvent<CompilerResponse>) => {
      const timeoutMessage = `The effect took over ${TIMEOUT_SECONDS} s to compile and measure. Try fewer particles.`;
      if ('isReady' in data) timer = setTimeout(() => fail(timeoutMessage), 1000 * TIMEOUT_SECONDS);
      else if ('error' in data) fail(data.error);
      else resolve(data.result);
    };
    worker.postMessage(request);
    return promise.finally(() => clearTimeout(timer));
  }
}
