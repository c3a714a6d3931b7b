/** Copies the depth and the color of the current framebuffer, for soft particles, decals and distortion. */

import type { GlHost, GlPass } from './webgl-host.ts';
import { SCENE_COLOR_UNIT, SCENE_DEPTH_UNIT } from './webgl-program.ts';
import { createTexture, selectTexture, type TextureStorage } from './webgl-textures.ts';

const GL = WebGL2RenderingContext;

/** A texture that is replaced when its storage changes. */
class ResizableTexture {
  texture: WebGLTexture | null = null;
  #storage: TextureStorage | undefined;

  /** Returns whether the texture has been replaced. */
  ensureStorage(host: GlHost, unit: number, format: number, width: number, height: number): boolean {
    const storage = this.#storage;
    if (storage?.format === format && storage.width === width && storage.height === height) return false;
    host.gl.deleteTexture(this.texture);
    this.#storage = { unit, format, width, height, filter: unit === SCENE_COLOR_UNIT ? GL.LINEAR : GL.NEAREST };
    this.texture = createTexture(host, this.#storage);
    return true;
  }
}

/** A copy of one attachment. A blit needs equal formats, and WebGL does not tell the canvas's, so each is tried. */
class AttachmentCopy {
  readonly target = new ResizableTexture();
  readonly framebuffer: WebGLFramebuffer;
  readonly #host: GlHost;
  readonly #isDepth: boolean;
  /** By source framebuffer, or by the context for the canvas. `null` if no format works. */
  readonly #formats = new WeakMap<object, number | null>();

  constructor(host: GlHost, kind: 'depth' | 'color') {
    this.#host = host;
    this.#isDepth = kind === 'depth';
    this.framebuffer = host.gl.createFramebuffer();
  }

  canCopy(source: WebGLFramebuffer | null): boolean {
    return this.#formats.get(source ?? this.#host.gl) !== null;
  }

  /** Copies from `source`, which is the read framebuffer. */
  copy(source: WebGLFramebuffer | null, pass: GlPass): void {
    const { gl } = this.#host;
    const format = this.#formats.get(source ?? gl);
    if (format === undefined) this.#formats.set(source ?? gl, this.#findFormat(source === null, pass));
    else if (format !== null) this.#blit(format, pass);
  }

  dispose(): void {
    this.#host.gl.deleteTexture(this.target.texture);
    this.#host.gl.deleteFramebuffer(this.framebuffer);
  }

  #findFormat(isCanvas: boolean, pass: GlPass): number | null {
    const { gl } = this.#host;
    const depthFormats = [GL.DEPTH_COMPONENT24, GL.DEPTH24_STENCIL8, GL.DEPTH_COMPONENT32F, GL.DEPTH32F_STENCIL8];
    const colorFormats = [GL.RGBA16F, GL.RGBA8, GL.SRGB8_ALPHA8];
    const formats = this.#isDepth ? [...depthFormats, GL.DEPTH_COMPONENT16] : colorFormats;
    // The second format is the usual one of a canvas.
    const candidates = isCanvas ? [formats[1] as number, ...formats] : formats;
    gl.getError();
    const isAccepted = (format: number): boolean => {
      this.#blit(format, pass);
      return gl.getError() === GL.NO_ERROR;
    };
    return candidates.find(isAccepted) ?? null;
  }

  #blit(format: number, { width, height }: GlPass): void {
    const { gl } = this.#host;
    const unit = this.#isDepth ? SCENE_DEPTH_UNIT : SCENE_COLOR_UNIT;
    gl.bindFramebuffer(GL.DRAW_FRAMEBUFFER, this.framebuffer);
    if (this.target.ensureStorage(this.#host, unit, format, width, height)) {
      const attachment = this.#isDepth ? GL.DEPTH_ATTACHMENT : GL.COLOR_ATTACHMENT0;
      gl.framebufferTexture2D(GL.DRAW_FRAMEBUFFER, attachment, GL.TEXTURE_2D, this.target.texture, 0);
    }
    const mask = this.#isDepth ? GL.DEPTH_BUFFER_BIT : GL.COLOR_BUFFER_BIT;
    gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, mask, GL.NEAREST);
  }

  getFormat(source: WebGLFramebuffer | null): number | undefined {
    return this.#formats.get(source ?? this.#host.gl) ?? undefined;
  }
}

export class SceneCopy {
  readonly #host: GlHost;
  readonly #depth: AttachmentCopy;
  readonly #color: AttachmentCopy;
  /** The shaders address the color by the viewport, and a multisampled blit cannot move a rectangle. */
  readonly #viewportColor = new ResizableTexture();

  constructor(host: GlHost) {
    this.#host = host;
    this.#depth = new AttachmentCopy(host, 'depth');
    this.#color = new AttachmentCopy(host, 'color');
  }

  /** Returns false if an earlier copy of the current framebuffer's depth has failed. */
  canCopyDepth(): boolean {
    return this.#depth.canCopy(this.#host.gl.getParameter(GL.DRAW_FRAMEBUFFER_BINDING));
  }

  /** Binds a copy of the depth to its unit if `isNeeded`, and otherwise no texture. */
  bindDepth(pass: GlPass, isNeeded: boolean): void {
    if (isNeeded) this.#copyAttachment(pass, SCENE_DEPTH_UNIT);
    else this.#host.state.bindTexture(GL.TEXTURE_2D, null, GL.TEXTURE0 + SCENE_DEPTH_UNIT);
  }

  /** Binds a copy of the color to its unit. */
  bindColor(pass: GlPass): void {
    this.#copyAttachment(pass, SCENE_COLOR_UNIT);
  }

  dispose(): void {
    this.#depth.dispose();
    this.#color.dispose();
    this.#host.gl.deleteTexture(this.#viewportColor.texture);
  }

  #copyAttachment(pass: GlPass, unit: number): void {
    const { gl, state } = this.#host;
    const source: WebGLFramebuffer | null = gl.getParameter(GL.DRAW_FRAMEBUFFER_BINDING);
    const readFramebuffer: WebGLFramebuffer | null = gl.getParameter(GL.READ_FRAMEBUFFER_BINDING);
    gl.bindFramebuffer(GL.READ_FRAMEBUFFER, source);
    if (unit === SCENE_DEPTH_UNIT) this.#depth.copy(source, pass);
    const texture = unit === SCENE_DEPTH_UNIT ? this.#depth.target.texture : this.#copyColor(source, pass);
    gl.bindFramebuffer(GL.DRAW_FRAMEBUFFER, source);
    gl.bindFramebuffer(GL.READ_FRAMEBUFFER, readFramebuffer);
    state.bindTexture(GL.TEXTURE_2D, texture, GL.TEXTURE0 + unit);
  }

  #copyColor(source: WebGLFramebuffer | null, pass: GlPass): WebGLTexture | null {
    const { gl } = this.#host;
    const { x, y, z: width, w: height } = pass.viewport;
    this.#color.copy(source, pass);
    const format = this.#color.getFormat(source);
    if (format === undefined || (width === pass.width && height === pass.height)) return this.#color.target.texture;
    this.#viewportColor.ensureStorage(this.#host, SCENE_COLOR_UNIT, format, width, height);
    selectTexture(this.#host, this.#viewportColor.texture as WebGLTexture, SCENE_COLOR_UNIT);
    gl.bindFramebuffer(GL.READ_FRAMEBUFFER, this.#color.framebuffer);
    gl.copyTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, x, y, width, height);
    return this.#viewportColor.texture;
  }
}
