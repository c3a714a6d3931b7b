/** Creates the WebGL resources of materials. */

import {
  BackSide,
  CustomBlending,
  DoubleSide,
  DstColorFactor,
  Material,
  NoBlending,
  OneFactor,
  OneMinusSrcAlphaFactor,
} from 'three';
import type { MaterialDescription } from '../../wasm/embra_web.js';
import {
  type AttributeLayout,
  type CleanUp,
  countMipLevels,
  type MaterialLayout,
  SharedResources,
  type TextureLayout,
} from './material.ts';
import type { GlHost } from './webgl-host.ts';
import { FIRST_MATERIAL_UNIT, ProgramVariants } from './webgl-program.ts';
import { createTexture, resetUnpacking } from './webgl-textures.ts';

const GL = WebGL2RenderingContext;
const TEXTURE_FORMATS = { rgba8unorm: GL.RGBA8, 'rgba8unorm-srgb': GL.SRGB8_ALPHA8, rgba16float: GL.RGBA16F };

export interface GlMaterial {
  readonly layout: MaterialLayout;
  readonly programs: ProgramVariants;
  /** Has the blending, the depth test and the culling, for three.js's cache of that state. */
  readonly renderState: Material;
  readonly vertexArray: WebGLVertexArrayObject;
  readonly isIndexed: boolean;
  readonly uniforms: WebGLBuffer | null;
  readonly programUniforms: WebGLBuffer | null;
  /** By slot. */
  readonly textures: readonly WebGLTexture[];
  readonly samplers: readonly WebGLSampler[];
}

/** Points `attribute` at `offset` in the bound array buffer. */
export function setAttributePointer(
  gl: WebGL2RenderingContext,
  attribute: AttributeLayout,
  stride: number,
  offset: number,
): void {
  const { location, componentCount, scalarType } = attribute;
  if (scalarType === 'uint32') {
    gl.vertexAttribIPointer(location, componentCount, GL.UNSIGNED_INT, stride, offset + attribute.offset);
  } else {
    const type = scalarType === 'float16' ? GL.HALF_FLOAT : GL.FLOAT;
    gl.vertexAttribPointer(location, componentCount, type, false, stride, offset + attribute.offset);
  }
}

function createRenderState({ blending, writesDepth, cullsFront }: MaterialLayout): Material {
  const state = new Material();
  state.transparent = blending !== 'none';
  state.blending = state.transparent ? CustomBlending : NoBlending;
  state.blendSrc = blending === 'multiply' ? DstColorFactor : OneFactor;
  state.blendDst = OneMinusSrcAlphaFactor;
  state.blendSrcAlpha = OneFactor;
  state.blendDstAlpha = OneMinusSrcAlphaFactor;
  state.depthWrite = writesDepth;
  state.side = cullsFront ? BackSide : DoubleSide;
  return state;
}

export class GlMaterialFactory {
  readonly #host: GlHost;
  readonly #programs = new SharedResources<string, ProgramVariants>((programs) => programs.dispose());
  readonly #textures = new SharedResources<number, WebGLTexture>((texture) => this.#host.gl.deleteTexture(texture));
  readonly #samplers = new SharedResources<string, WebGLSampler>((sampler) => this.#host.gl.deleteSampler(sampler));

  constructor(host: GlHost) {
    this.#host = host;
  }

  /** Leaves the material's vertex array bound. */
  createMaterial(description: MaterialDescription, layout: MaterialLayout, cleanUp: CleanUp): GlMaterial {
    const { gl } = this.#host;
    const createBuffer = (target: number, bytes: Uint8Array | undefined): WebGLBuffer | null => {
      if (bytes === undefined) return null;
      const buffer = gl.createBuffer();
      cleanUp.push(() => gl.deleteBuffer(buffer));
      gl.bindBuffer(target, buffer);
      gl.bufferData(target, bytes, GL.STATIC_DRAW);
      return buffer;
    };
    const vertexArray = gl.createVertexArray();
    cleanUp.push(() => gl.deleteVertexArray(vertexArray));
    gl.bindVertexArray(vertexArray);
    createBuffer(GL.ARRAY_BUFFER, description.get_vertices());
    for (const { stream, stride, attributes } of layout.buffers) {
      for (const attribute of attributes) {
        gl.enableVertexAttribArray(attribute.location);
        if (stream === null) setAttributePointer(gl, attribute, stride, 0);
        else gl.vertexAttribDivisor(attribute.location, 1);
      }
    }
    const sources = {
      vertex: description.get_vertex_glsl(),
      fragment: description.get_fragment_glsl(),
      readsSceneColor: layout.readsSceneColor,
    };
    const createPrograms = (): ProgramVariants => new ProgramVariants(this.#host, sources);
    return {
      layout,
      programs: this.#programs.acquire(sources.vertex + sources.fragment, cleanUp, createPrograms),
      renderState: createRenderState(layout),
      vertexArray,
      isIndexed: createBuffer(GL.ELEMENT_ARRAY_BUFFER, description.get_indices()) !== null,
      uniforms: createBuffer(GL.UNIFORM_BUFFER, description.get_uniforms()),
      programUniforms: createBuffer(GL.UNIFORM_BUFFER, description.get_program_uniforms()),
      textures: layout.textures.map((texture, slot) =>
        this.#textures.acquire(texture.key, cleanUp, () => this.#uploadTexture(description, texture, slot)),
      ),
      samplers: layout.textures.map((texture) =>
        this.#samplers.acquire(`${texture.repeats} ${texture.isLinear}`, cleanUp, () => this.#createSampler(texture)),
      ),
    };
  }

  #uploadTexture(description: MaterialDescription, { format, size }: TextureLayout, slot: number): WebGLTexture {
    const { gl } = this.#host;
    const texture = createTexture(this.#host, {
      unit: FIRST_MATERIAL_UNIT,
      format: TEXTURE_FORMATS[format],
      width: size[0],
      height: size[1],
      levelCount: countMipLevels(size),
    });
    resetUnpacking(this.#host);
    const isFloat = format === 'rgba16float';
    description.write_texture(slot, {
      writeRows(level, y, width, height, bytes) {
        const texels = isFloat ? new Uint16Array(bytes.slice().buffer) : bytes;
        gl.texSubImage2D(
          GL.TEXTURE_2D,
          level,
          0,
          y,
          width,
          height,
          GL.RGBA,
          isFloat ? GL.HALF_FLOAT : GL.UNSIGNED_BYTE,
          texels,
        );
      },
    });
    return texture;
  }

  #createSampler({ repeats, isLinear }: TextureLayout): WebGLSampler {
    const { gl } = this.#host;
    const sampler = gl.createSampler();
    gl.samplerParameteri(sampler, GL.TEXTURE_MIN_FILTER, GL.LINEAR_MIPMAP_LINEAR);
    gl.samplerParameteri(sampler, GL.TEXTURE_MAG_FILTER, isLinear ? GL.LINEAR : GL.NEAREST);
    gl.samplerParameteri(sampler, GL.TEXTURE_WRAP_S, repeats[0] ? GL.REPEAT : GL.CLAMP_TO_EDGE);
    gl.samplerParameteri(sampler, GL.TEXTURE_WRAP_T, repeats[1] ? GL.REPEAT : GL.CLAMP_TO_EDGE);
    return sampler;
  }
}
