/** Puts an effect's text in the fragment of a link, which no server receives. */

const MAX_TEXT_BYTES = 1 << 18;
const FORMAT = 'deflate-raw';

export interface LinkedEffect {
  readonly name: string;
  readonly text: string;
}

export async function createLink({ name, text }: LinkedEffect): Promise<string> {
  const blob = new Blob([text]);
  if (blob.size > MAX_TEXT_BYTES) throw new Error(`A link holds at most ${MAX_TEXT_BYTES / 1024} KiB of text.`);
  const compressed = await new Response(blob.stream().pipeThrough(new CompressionStream(FORMAT))).bytes();
  const effect = compressed.toBase64({ alphabet: 'base64url', omitPadding: true });
  return new URL(`#${new URLSearchParams({ name, effect })}`, location.href).href;
}

/** Returns the effect in `fragment`, if there is one. */
export async function parseLink(fragment: string): Promise<LinkedEffect | undefined> {
  const parameters = new URLSearchParams(fragment.slice(1));
  const effect = parameters.get('effect');
  if (effect === null) return undefined;
  let byteCount = 0;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      byteCount += chunk.length;
      if (byteCount > MAX_TEXT_BYTES) controller.error(new RangeError('the text is too long'));
      else controller.enqueue(chunk);
    },
  });
  try {
    const compressed = new Blob([Uint8Array.fromBase64(effect, { alphabet: 'base64url' })]).stream();
    const text = await new Response(
      compressed.pipeThrough(new DecompressionStream(FORMAT)).pipeThrough(limiter),
    ).text();
    return { name: parameters.get('name') ?? '', text };
  } catch (cause) {
    const reason =
      byteCount > MAX_TEXT_BYTES ? `holds over ${MAX_TEXT_BYTES / 1024} KiB of text` : 'is incomplete or damaged';
    throw new Error(`The link ${reason}.`, { cause });
  }
}
