/** Draws with WebGL2, and leaves three.js's cache of the context's state valid. */

import { type ColorSpace, LinearSRGBColorSpace, SRGBColorSpace } from 'three';
import { type Runtime, SceneDepth, View } from '../../wasm/embra_web.js';
import type { MemoryViews } from '../module.ts';
import { type BufferTarget, Commands, ROW_TEXTURE_WIDTH, STAGED_BUFFER, STATELESS_BLOCK_SIZE } from './commands.ts';
import type { Drawer, DrawerView } from './drawer.ts';
import { type AttributeLayout, type BufferLayout, MaterialSet } from './material.ts';
import { type GlHost, GlPass, getOutputKey } from './webgl-host.ts';
import { type GlMaterial, GlMaterialFactory, setAttributePointer } from './webgl-material.ts';
import * as bindings from './webgl-program.ts';
import { SceneCopy } from './webgl-scene-copy.ts';
import { createTexture, resetUnpacking, selectTexture } from './webgl-textures.ts';

const GL = WebGL2RenderingContext;
const FIRST_ATTACHMENT = [GL.COLOR_ATTACHMENT0];

/** What all views of one context share. */
interface SharedState {
  readonly host: GlHost;
  readonly pass: GlPass;
  readonly materials: MaterialSet<GlMaterial>;
  readonly sceneCopy: SceneCopy;
}

class GlView implements DrawerView, BufferTarget {
  readonly encoder = new View();
  readonly #shared: SharedState;
  readonly #commands = new Commands();
  readonly #buffers: WebGLBuffer[] = [];
  readonly #bufferSizes: number[] = [];
  #rowTexture: WebGLTexture;
  #rowTextureHeight = 1;

  constructor(shared: SharedState) {
    this.#shared = shared;
    this.#rowTexture = this.#createRowTexture();
  }

  resizeBuffer(index: number, byteCount: number): void {
    if (this.#bufferSizes[index] === byteCount) return;
    const { gl } = this.#shared.host;
    this.#bufferSizes[index] = byteCount;
    this.#buffers[index] ??= gl.createBuffer();
    gl.bindBuffer(GL.ARRAY_BUFFER, this.#getBuffer(index));
    gl.bufferData(GL.ARRAY_BUFFER, byteCount, GL.DYNAMIC_DRAW);
  }

  writeBuffer(index: number, offset: number, memory: MemoryViews, address: number, byteCount: number): void {
    const { gl } = this.#shared.host;
    gl.bindBuffer(GL.ARRAY_BUFFER, this.#getBuffer(index));
    gl.bufferSubData(GL.ARRAY_BUFFER, offset, memory.bytes, address, byteCount);
  }

  writeRowTexture(memory: MemoryViews, wordIndex: number, width: number, height: number): void {
    const { host } = this.#shared;
    if (height > this.#rowTextureHeight) {
      host.gl.deleteTexture(this.#rowTexture);
      this.#rowTextureHeight = 2 * height;
      this.#rowTexture = this.#createRowTexture();
    }
    selectTexture(host, this.#rowTexture, bindings.ROW_TEXTURE_UNIT);
    resetUnpacking(host);
    host.gl.texSubImage2D(
      GL.TEXTURE_2D,
      0,
      0,
      0,
      width,
      height,
      GL.RGBA_INTEGER,
      GL.UNSIGNED_INT,
      memory.words,
      wordIndex,
    );
  }

  draw(address: number): void {
    const { host, pass, materials, sceneCopy } = this.#shared;
    const { gl, state } = host;
    const commands = this.#commands;
    commands.begin(address, this);
    if (commands.drawCount === 0) return;

    sceneCopy.bindDepth(pass, commands.readsSceneDepth);
    state.bindTexture(GL.TEXTURE_2D, this.#rowTexture, GL.TEXTURE0 + bindings.ROW_TEXTURE_UNIT);
    this.#bindBlock(bindings.VIEW_BLOCK, commands.viewBlockOffset, commands.viewBlockSize);
    this.#bindBlock(bindings.FOG_BLOCK, commands.fogBlockOffset, commands.fogBlockSize);
    if (pass.colorAttachmentCount > 1) gl.drawBuffers(FIRST_ATTACHMENT);
    const vertexArray: WebGLVertexArrayObject | null = gl.getParameter(GL.VERTEX_ARRAY_BINDING);
    let samplerCount = 0;
    let hasSceneColor = false;
    let boundMaterial: GlMaterial | undefined;
    for (let index = 0; index < commands.drawCount; index++) {
      commands.selectDraw(index);
      const material = materials.get(commands.materialId);
      // Distortion shows the opaque particles, which precede it.
      if (!hasSceneColor && material?.layout.readsSceneColor) {
        hasSceneColor = true;
        sceneCopy.bindColor(pass);
      }
      if (material === undefined || (material !== boundMaterial && !this.#bindMaterial(material))) continue;
      boundMaterial = material;
      samplerCount = Math.max(samplerCount, material.samplers.length);
      this.#drawInstances(material);
    }

    // three.js uses no samplers, and assumes that its vertex array is still bound.
    for (let slot = 0; slot < samplerCount; slot++) gl.bindSampler(bindings.FIRST_MATERIAL_UNIT + slot, null);
    gl.bindVertexArray(vertexArray);
    if (pass.colorAttachmentCount > 1) {
      gl.drawBuffers(Array.from({ length: pass.colorAttachmentCount }, (_, index) => GL.COLOR_ATTACHMENT0 + index));
    }
  }

  dispose(): void {
    const { gl } = this.#shared.host;
    for (const buffer of this.#buffers) gl.deleteBuffer(buffer);
    gl.deleteTexture(this.#rowTexture);
    this.encoder.free();
  }

  #getBuffer(index: number): WebGLBuffer {
    return this.#buffers[index] as WebGLBuffer;
  }

  #createRowTexture(): WebGLTexture {
    const unit = bindings.ROW_TEXTURE_UNIT;
    const height = this.#rowTextureHeight;
    return createTexture(this.#shared.host, { unit, format: GL.RGBA32UI, width: ROW_TEXTURE_WIDTH, height });
  }

  #bindBlock(bindingPoint: number, offset: number, byteCount: number): void {
    const buffer = this.#getBuffer(STAGED_BUFFER);
    this.#shared.host.gl.bindBufferRange(GL.UNIFORM_BUFFER, bindingPoint, buffer, offset, byteCount);
  }

  /** Returns false if the material's shader has failed to compile. */
  #bindMaterial(material: GlMaterial): boolean {
    const { gl, state } = this.#shared.host;
    if (!material.programs.use(this.#shared.pass)) return false;
    state.setMaterial(material.renderState, false, 0);
    gl.bindVertexArray(material.vertexArray);
    gl.bindBufferBase(GL.UNIFORM_BUFFER, bindings.MATERIAL_BLOCK, material.uniforms);
    if (material.programUniforms !== null) {
      gl.bindBufferBase(GL.UNIFORM_BUFFER, bindings.PROGRAM_BLOCK, material.programUniforms);
    }
    for (let slot = 0; slot < material.textures.length; slot++) {
      const unit = bindings.FIRST_MATERIAL_UNIT + slot;
      state.bindTexture(GL.TEXTURE_2D, material.textures[slot] as WebGLTexture, GL.TEXTURE0 + unit);
      gl.bindSampler(unit, material.samplers[slot] as WebGLSampler);
    }
    return true;
  }

  #drawInstances({ layout, programUniforms, isIndexed }: GlMaterial): void {
    const { gl } = this.#shared.host;
    const commands = this.#commands;
    if (programUniforms !== null) {
      this.#bindBlock(bindings.STATELESS_BLOCK, commands.statelessBlockOffset, STATELESS_BLOCK_SIZE);
    }
    // WebGL2 has no base instance, so the pointers select the draw's records.
    for (let bufferIndex = 0; bufferIndex < layout.buffers.length; bufferIndex++) {
      const { stream, offset, stride, attributes } = layout.buffers[bufferIndex] as BufferLayout;
      if (stream === null) continue;
      gl.bindBuffer(GL.ARRAY_BUFFER, this.#getBuffer(commands.getStreamBuffer(stream)));
      for (let index = 0; index < attributes.length; index++) {
        setAttributePointer(
          gl,
          attributes[index] as AttributeLayout,
          stride,
          commands.getStreamOffset(stream) + offset,
        );
      }
    }
    const mode = layout.isTriangleStrip ? GL.TRIANGLE_STRIP : GL.TRIANGLES;
    if (isIndexed) gl.drawElementsInstanced(mode, layout.vertexCount, GL.UNSIGNED_INT, 0, commands.instanceCount);
    else gl.drawArraysInstanced(mode, 0, layout.vertexCount, commands.instanceCount);
  }
}

export class GlDrawer implements Drawer {
  isLost = false;
  readonly #shared: SharedState;
  readonly #listeners = new AbortController();
  /** The {@link getOutputKey} of each pass for which all programs have been created. */
  readonly #compiledOutputs = new Set<number>();

  constructor(host: GlHost) {
    const factory = new GlMaterialFactory(host);
    const materials = new MaterialSet(factory.createMaterial.bind(factory));
    this.#shared = { host, pass: new GlPass(), materials, sceneCopy: new SceneCopy(host) };
    const markLost = (): void => {
      this.isLost = true;
    };
    host.gl.canvas.addEventListener('webglcontextlost', markLost, { signal: this.#listeners.signal });
  }

  get colorSpace(): ColorSpace {
    return this.#shared.pass.encodesSrgb ? SRGBColorSpace : LinearSRGBColorSpace;
  }

  prepare(runtime: Runtime): SceneDepth | undefined {
    const { host, pass, materials, sceneCopy } = this.#shared;
    if (host.gl.isContextLost()) return undefined;
    host.readPass(pass);
    const vertexArray: WebGLVertexArrayObject | null = host.gl.getParameter(GL.VERTEX_ARRAY_BINDING);
    if (materials.synchronize(runtime)) {
      host.gl.bindVertexArray(vertexArray);
      this.#compiledOutputs.clear();
    }
    if (!this.#compiledOutputs.has(getOutputKey(pass))) {
      this.#compiledOutputs.add(getOutputKey(pass));
      for (const { programs } of materials.list()) programs.compile(pass);
    }
    // The shaders assume a clip depth from -1 to 1, and a reversed one runs from 1 to 0.
    return sceneCopy.canCopyDepth() && !pass.isDepthReversed ? SceneDepth.Standard : SceneDepth.Absent;
  }

  createView(): DrawerView {
    return new GlView(this.#shared);
  }

  dispose(): void {
    this.#listeners.abort();
    this.#shared.materials.dispose();
    this.#shared.sceneCopy.dispose();
  }
}
