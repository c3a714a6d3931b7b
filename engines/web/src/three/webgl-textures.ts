/** Creates WebGL textures through three.js's cache of bindings. */

import type { GlHost } from './webgl-host.ts';

export interface TextureStorage {
  readonly unit: number;
  readonly format: number;
  readonly width: number;
  readonly height: number;
  readonly levelCount?: number;
  readonly filter?: number;
}

/** Binds `texture` to `unit`, and makes that unit active. */
export function selectTexture({ gl, state }: GlHost, texture: WebGLTexture, unit: number): void {
  state.bindTexture(gl.TEXTURE_2D, texture, gl.TEXTURE0 + unit);
  state.activeTexture(gl.TEXTURE0 + unit);
}

/** Creates a texture with undefined texels, and leaves it {@link selectTexture | selected}. */
export function createTexture(host: GlHost, storage: TextureStorage): WebGLTexture {
  const { gl } = host;
  const { unit, format, width, height, levelCount = 1, filter = gl.NEAREST } = storage;
  const texture = gl.createTexture();
  selectTexture(host, texture, unit);
  gl.texStorage2D(gl.TEXTURE_2D, levelCount, format, width, height);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  return texture;
}

/** Undoes the conversions that three.js has set for its last upload. */
export function resetUnpacking({ gl, state }: GlHost): void {
  state.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, false);
  state.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, false);
  state.pixelStorei(gl.UNPACK_ALIGNMENT, 4);
}
