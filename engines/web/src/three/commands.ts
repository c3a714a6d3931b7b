/** Reads the words that `commands.rs` writes for one view. */

import { getMemoryViews, type MemoryViews } from '../module.ts';

/** The buffer that holds the uniform blocks. */
export const STAGED_BUFFER = 0;
/** The size of a stateless draw's uniform block, in bytes. */
export const STATELESS_BLOCK_SIZE = 256;
/** The width of the row texture, in texels. */
export const ROW_TEXTURE_WIDTH = 1024;

const HEADER_WORDS = 11;
const UPLOAD_WORDS = 4;
const DRAW_WORDS = 9;

/** Receives the buffers and the uploads of a view. */
export interface BufferTarget {
  /** Replaces the buffer at `index` if its size is not `byteCount`. A size of 0 frees it. */
  resizeBuffer(index: number, byteCount: number): void;
  writeBuffer(index: number, offset: number, memory: MemoryViews, address: number, byteCount: number): void;
  /** `wordIndex` is the start of `width` times `height` texels in `memory.words`. */
  writeRowTexture(memory: MemoryViews, wordIndex: number, width: number, height: number): void;
}

/** A cursor over the commands. It is valid until the next call into the runtime. */
export class Commands {
  #words: Uint32Array = new Uint32Array();
  #headerIndex = 0;
  #firstDrawIndex = 0;
  #drawIndex = 0;

  /** Reads the commands at `address`, and runs their uploads on `target`. */
  begin(address: number, target: BufferTarget): void {
    const memory = getMemoryViews();
    this.#words = memory.words;
    this.#headerIndex = address >>> 2;
    let index = this.#headerIndex + HEADER_WORDS;
    for (let buffer = 0; buffer < this.#readHeader(0); buffer++) target.resizeBuffer(buffer, this.#read(index++));
    for (let upload = 0; upload < this.#readHeader(1); upload++, index += UPLOAD_WORDS) {
      target.writeBuffer(
        this.#read(index),
        this.#read(index + 1),
        memory,
        this.#read(index + 2),
        this.#read(index + 3),
      );
    }
    if (this.#readHeader(10) > 0) {
      target.writeRowTexture(memory, this.#readHeader(8) >>> 2, this.#readHeader(9), this.#readHeader(10));
    }
    this.#firstDrawIndex = index;
  }

  get drawCount(): number {
    return this.#readHeader(2);
  }

  get readsSceneDepth(): boolean {
    return this.#readHeader(3) !== 0;
  }

  get viewBlockOffset(): number {
    return this.#readHeader(4);
  }

  get viewBlockSize(): number {
    return this.#readHeader(5);
  }

  get fogBlockOffset(): number {
    return this.#readHeader(6);
  }

  get fogBlockSize(): number {
    return this.#readHeader(7);
  }

  /** Selects the draw that the following members describe. */
  selectDraw(index: number): void {
    this.#drawIndex = this.#firstDrawIndex + index * DRAW_WORDS;
  }

  get materialId(): number {
    return this.#read(this.#drawIndex);
  }

  get instanceCount(): number {
    return this.#read(this.#drawIndex + 1);
  }

  get statelessBlockOffset(): number {
    return this.#read(this.#drawIndex + 2);
  }

  getStreamBuffer(stream: number): number {
    return this.#read(this.#drawIndex + 3 + 2 * stream);
  }

  getStreamOffset(stream: number): number {
    return this.#read(this.#drawIndex + 4 + 2 * stream);
  }

  #readHeader(word: number): number {
    return this.#read(this.#headerIndex + word);
  }

  #read(index: number): number {
    return this.#words[index] as number;
  }
}
