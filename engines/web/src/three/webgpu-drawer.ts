/** Draws into the current pass of `WebGPURenderer`. */

import { LinearSRGBColorSpace } from 'three';
import { type Runtime, SceneDepth, View } from '../../wasm/embra_web.js';
import type { MemoryViews } from '../module.ts';
import { type BufferTarget, Commands, ROW_TEXTURE_WIDTH, STAGED_BUFFER, STATELESS_BLOCK_SIZE } from './commands.ts';
import type { Drawer, DrawerView } from './drawer.ts';
import { type BufferLayout, MaterialSet } from './material.ts';
import type { NodeRenderer, PassData, WebGpuBackend } from './three-internals.ts';
import { createBindGroup, type GpuMaterial, GpuMaterialFactory, type TargetFormat } from './webgpu-material.ts';
import { SceneCopy } from './webgpu-scene-copy.ts';

/** The number of vertex buffers that every device has. */
const VERTEX_SLOT_COUNT = 8;

/** What all views of one device share. */
interface SharedState {
  readonly renderer: NodeRenderer;
  readonly backend: WebGpuBackend;
  readonly factory: GpuMaterialFactory;
  readonly materials: MaterialSet<GpuMaterial>;
  /** That of the current pass. */
  target: TargetFormat | undefined;
}

interface ViewGroups {
  readonly view: GPUBindGroup;
  readonly stateless: GPUBindGroup;
  readonly sceneDepth: GPUTexture;
  readonly sceneColor: GPUTexture;
}

/** Makes three.js set its pipeline and bindings again. */
function invalidatePassState({ currentSets }: PassData): void {
  currentSets.pipeline = null;
  currentSets.index = null;
  currentSets.bindingGroups.fill(undefined);
  for (let slot = 0; slot < VERTEX_SLOT_COUNT; slot++) currentSets.attributes[slot] = undefined;
}

class GpuView implements DrawerView, BufferTarget {
  readonly encoder = new View();
  readonly #shared: SharedState;
  readonly #device: GPUDevice;
  readonly #commands = new Commands();
  readonly #buffers: (GPUBuffer | undefined)[] = [];
  /** A nested pass of another camera is submitted first, so views cannot share their copies. */
  readonly #sceneCopy: SceneCopy;
  readonly #rowDestination: GPUTexelCopyTextureInfo;
  readonly #rowLayout = { offset: 0, bytesPerRow: 0 };
  readonly #rowSize = { width: 0, height: 0 };
  readonly #dynamicOffsets = new Uint32Array(1);
  #groups: ViewGroups | undefined;

  constructor(shared: SharedState) {
    this.#shared = shared;
    this.#device = shared.backend.device;
    this.#sceneCopy = new SceneCopy(shared.backend);
    this.#rowDestination = { texture: this.#createRowTexture(1) };
  }

  resizeBuffer(index: number, size: number): void {
    if ((this.#buffers[index]?.size ?? 0) === size) return;
    this.#buffers[index]?.destroy();
    const usage = GPUBufferUsage.VERTEX | GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    this.#buffers[index] = size === 0 ? undefined : this.#device.createBuffer({ label: 'embra', size, usage });
    if (index === STAGED_BUFFER) this.#groups = undefined;
  }

  writeBuffer(index: number, offset: number, memory: MemoryViews, address: number, byteCount: number): void {
    this.#device.queue.writeBuffer(this.#getBuffer(index), offset, memory.bytes, address, byteCount);
  }

  writeRowTexture(memory: MemoryViews, wordIndex: number, width: number, height: number): void {
    const destination = this.#rowDestination;
    if (height > destination.texture.height) {
      destination.texture.destroy();
      destination.texture = this.#createRowTexture(2 * height);
      this.#groups = undefined;
    }
    this.#rowLayout.offset = 4 * wordIndex;
    this.#rowLayout.bytesPerRow = 16 * width;
    this.#rowSize.width = width;
    this.#rowSize.height = height;
    this.#device.queue.writeTexture(destination, memory.bytes, this.#rowLayout, this.#rowSize);
  }

  draw(address: number): void {
    const { renderer, backend, materials, target } = this.#shared;
    const commands = this.#commands;
    commands.begin(address, this);
    if (commands.drawCount === 0 || target === undefined) return;
    const context = renderer._currentRenderContext;
    const data = backend.get(context);
    let hasSceneColor = false;
    if (commands.readsSceneDepth) this.#sceneCopy.copyAttachment(context, 'depth');
    for (let index = 0; index < commands.drawCount; index++) {
      commands.selectDraw(index);
      const material = materials.get(commands.materialId);
      if (material === undefined) continue;
      // Distortion shows the opaque particles, which precede it.
      if (!hasSceneColor && material.layout.readsSceneColor) {
        hasSceneColor = true;
        this.#sceneCopy.copyAttachment(context, 'color');
      }
      const pass = data.currentPass as GPURenderPassEncoder;
      const groups = this.#getGroups();
      pass.setBindGroup(0, groups.view);
      pass.setPipeline(material.pipelines.getOrCreate(target));
      this.#drawInstances(pass, material, groups);
    }
    invalidatePassState(data);
  }

  dispose(): void {
    for (const buffer of this.#buffers) buffer?.destroy();
    this.#rowDestination.texture.destroy();
    this.#sceneCopy.dispose();
    this.encoder.free();
  }

  #getBuffer(index: number): GPUBuffer {
    return this.#buffers[index] as GPUBuffer;
  }

  #createRowTexture(height: number): GPUTexture {
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
    return this.#device.createTexture({
      label: 'embra rows',
      format: 'rgba32uint',
      size: [ROW_TEXTURE_WIDTH, height],
      usage,
    });
  }

  #getGroups(): ViewGroups {
    const { depth, color } = this.#sceneCopy;
    if (this.#groups?.sceneDepth === depth && this.#groups.sceneColor === color) return this.#groups;
    const device = this.#device;
    const commands = this.#commands;
    const { viewLayout, statelessLayout } = this.#shared.factory;
    const buffer = this.#getBuffer(STAGED_BUFFER);
    this.#groups = {
      view: createBindGroup(device, viewLayout, [
        { buffer, offset: commands.viewBlockOffset, size: commands.viewBlockSize },
        depth.createView(),
        color.createView(),
        device.createSampler({ magFilter: 'linear', minFilter: 'linear' }),
        { buffer, offset: commands.fogBlockOffset, size: commands.fogBlockSize },
      ]),
      stateless: createBindGroup(device, statelessLayout, [
        { buffer, size: STATELESS_BLOCK_SIZE },
        this.#rowDestination.texture.createView(),
      ]),
      sceneDepth: depth,
      sceneColor: color,
    };
    return this.#groups;
  }

  #drawInstances(pass: GPURenderPassEncoder, material: GpuMaterial, groups: ViewGroups): void {
    const commands = this.#commands;
    const { buffers, vertexCount } = material.layout;
    pass.setBindGroup(1, material.bindGroup);
    if (material.programGroup !== undefined) {
      this.#dynamicOffsets[0] = commands.statelessBlockOffset;
      pass.setBindGroup(2, material.programGroup);
      pass.setBindGroup(3, groups.stateless, this.#dynamicOffsets, 0, 1);
    }
    for (let slot = 0; slot < buffers.length; slot++) {
      const { stream, offset } = buffers[slot] as BufferLayout;
      if (stream === null) pass.setVertexBuffer(slot, material.vertices ?? null);
      else
        pass.setVertexBuffer(
          slot,
          this.#getBuffer(commands.getStreamBuffer(stream)),
          commands.getStreamOffset(stream) + offset,
        );
    }
    if (material.indices === undefined) {
      pass.draw(vertexCount, commands.instanceCount);
    } else {
      pass.setIndexBuffer(material.indices, 'uint32');
      pass.drawIndexed(vertexCount, commands.instanceCount);
    }
  }
}

export class GpuDrawer implements Drawer {
  isLost = false;
  readonly colorSpace = LinearSRGBColorSpace;
  readonly #shared: SharedState;
  readonly #targets: TargetFormat[] = [];
  /** The targets for which all pipelines have been created. */
  readonly #compiledTargets = new Set<TargetFormat>();

  constructor(renderer: NodeRenderer, backend: WebGpuBackend) {
    const factory = new GpuMaterialFactory(backend.device);
    const materials = new MaterialSet(factory.createMaterial.bind(factory));
    this.#shared = { renderer, backend, factory, materials, target: undefined };
    void backend.device.lost.then(() => {
      this.isLost = true;
    });
  }

  prepare(runtime: Runtime): SceneDepth | undefined {
    const { renderer, backend, materials } = this.#shared;
    const context = renderer._currentRenderContext;
    // `compileAsync` and render bundles have no pass, and a depth pass has no color.
    if (!backend.get(context).currentPass || context.textures?.length === 0) return undefined;
    const target = this.#findTarget();
    this.#shared.target = target;
    if (materials.synchronize(runtime)) this.#compiledTargets.clear();
    if (!this.#compiledTargets.has(target)) {
      this.#compiledTargets.add(target);
      for (const { pipelines } of materials.list()) pipelines.getOrCreate(target);
    }
    if (target.depth === undefined) return SceneDepth.Absent;
    return target.isDepthReversed ? SceneDepth.Reversed : SceneDepth.Standard;
  }

  createView(): DrawerView {
    return new GpuView(this.#shared);
  }

  dispose(): void {
    this.#shared.materials.dispose();
  }

  /** Returns the one object for the format of the current pass. */
  #findTarget(): TargetFormat {
    const { renderer, backend } = this.#shared;
    const context = renderer._currentRenderContext;
    const { utils } = backend;
    const color = utils.getCurrentColorFormat(context) as GPUTextureFormat;
    const depth = utils.getCurrentDepthStencilFormat(context);
    const sampleCount = utils.getSampleCountRenderContext(context);
    const colorCount = context.textures?.length ?? 1;
    for (let index = 0; index < this.#targets.length; index++) {
      const target = this.#targets[index] as TargetFormat;
      let isEqual = target.depth === depth && target.sampleCount === sampleCount && target.colors.length === colorCount;
      for (let slot = 0; isEqual && slot < colorCount; slot++) {
        const texture = context.textures?.[slot];
        isEqual = target.colors[slot] === (texture ? utils.getTextureFormatGPU(texture) : color);
      }
      if (isEqual) return target;
    }
    const colors = context.textures?.map((texture) => utils.getTextureFormatGPU(texture)) ?? [color];
    const target = { colors, depth, sampleCount, isDepthReversed: renderer.reversedDepthBuffer };
    this.#targets.push(target);
    return target;
  }
}
