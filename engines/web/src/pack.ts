/** Describes and downloads packs. */

/** A parameter of an effect. */
export interface ParamInfo {
  readonly name: string;
  readonly type: 'number' | 'vector' | 'color';
  /** One, three or four components. */
  readonly default: readonly number[];
  readonly min: number | null;
  readonly max: number | null;
  readonly help: string;
}

/** An effect in a pack. */
export interface EffectInfo {
  /** The path to play the effect by. Its file name up to the first dot also works. */
  readonly name: string;
  readonly description: string;
  readonly isLooping: boolean;
  readonly params: readonly ParamInfo[];
}

/** A loaded pack. */
export interface Pack {
  readonly effects: readonly EffectInfo[];
  /** Unloads the pack, and ends the instances of its effects. Does nothing if the pack has been replaced. */
  dispose(): void;
}

/** The progress of a download, in bytes. */
export interface LoadProgress {
  readonly loaded: number;
  /** Unknown if the server compresses the response, or gives no length. */
  readonly total: number | undefined;
}

export interface LoadOptions {
  /** Aborts the download. */
  signal?: AbortSignal;
  /** Called after each chunk. */
  onProgress?: (progress: LoadProgress) => void;
}

/** The first two bytes of a gzip file. */
const GZIP_SIGNATURE = [0x1f, 0x8b];

/** Returns the pack at `url`, which is a gzip file if `embra cook --web` wrote it. */
export async function downloadPack(url: string | URL, options: LoadOptions): Promise<Uint8Array> {
  const bytes = await downloadBytes(url, options);
  if (GZIP_SIGNATURE.some((byte, index) => bytes[index] !== byte)) return bytes;
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  const buffer = await new Response(stream).arrayBuffer().catch((cause: unknown) => {
    throw new Error(`${url}: the pack is damaged or incomplete. Cook it again`, { cause });
  });
  options.signal?.throwIfAborted();
  return new Uint8Array(buffer);
}

async function downloadBytes(url: string | URL, { signal, onProgress }: LoadOptions): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(url, { signal });
  if (!response.ok || response.body === null) throw new Error(`${url}: the server answered ${response.status}`);
  const length = response.headers.has('Content-Encoding') ? null : response.headers.get('Content-Length');
  const total = length === null ? undefined : Number(length);
  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      loaded += chunk.length;
      onProgress?.({ loaded, total });
      controller.enqueue(chunk);
    },
  });
  const body = new Response(response.body.pipeThrough(counter, { signal }));
  // A failed body rejects with a generic error, which would hide an abort.
  return new Uint8Array(await body.arrayBuffer().finally(() => signal?.throwIfAborted()));
}
