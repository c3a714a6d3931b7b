/** Interrupts a pass of `WebGPURenderer` to copy its depth and color, for soft particles, decals and distortion. */

import type { RenderContext, WebGpuBackend } from './three-internals.ts';
import { createBindGroup, createLayout } from './webgpu-material.ts';

const DEPTH_COPY_FORMAT = 'r32float';

interface DepthCopier {
  readonly layout: GPUBindGroupLayout;
  readonly pipeline: GPURenderPipeline;
}

/** A depth texture cannot be copied to a single-sampled one, so a triangle reads its first sample. */
function createDepthCopier(device: GPUDevice, multisampled: boolean): DepthCopier {
  const module = device.createShaderModule({
    code: `
      @group(0) @binding(0) var depth: ${multisampled ? 'texture_multisampled_2d' : 'texture_2d'}<f32>;
      @vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
          return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
      }
      @fragment fn fragment(@builtin(position) pixel: vec4f) -> @location(0) f32 {
          return textureLoad(depth, vec2i(pixel.xy), 0).r;
      }`,
  });
  const layout = createLayout(device, [{ texture: { sampleType: 'unfilterable-float', multisampled } }]);
  const pipeline = device.createRenderPipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    vertex: { module },
    fragment: { module, targets: [{ format: DEPTH_COPY_FORMAT }] },
  });
  return { layout, pipeline };
}

export class SceneCopy {
  depth: GPUTexture;
  color: GPUTexture;
  readonly #backend: WebGpuBackend;
  /** For a single-sampled source, and for a multisampled one. */
  readonly #copiers: readonly [DepthCopier, DepthCopier];
  readonly #depthGroups = new WeakMap<GPUTexture, GPUBindGroup>();
  #depthPass: GPURenderPassDescriptor | undefined;

  constructor(backend: WebGpuBackend) {
    this.#backend = backend;
    this.#copiers = [createDepthCopier(backend.device, false), createDepthCopier(backend.device, true)];
    this.depth = this.#createTexture(DEPTH_COPY_FORMAT, 1, 1);
    this.color = this.#createTexture('rgba8unorm', 1, 1);
  }

  /** Ends the pass of `context`, copies, and starts a pass that continues it. This can replace the textures. */
  copyAttachment(context: RenderContext, kind: 'depth' | 'color'): void {
    const backend = this.#backend;
    const data = backend.get(context);
    data.currentPass?.end();
    if (kind === 'depth') this.#copyDepth(data.encoder, context);
    else this.#copyColor(data.encoder, context);
    const { descriptor } = data;
    for (const attachment of descriptor.colorAttachments) if (attachment) attachment.loadOp = 'load';
    if (descriptor.depthStencilAttachment && context.depth) descriptor.depthStencilAttachment.depthLoadOp = 'load';
    if (descriptor.depthStencilAttachment && context.stencil) descriptor.depthStencilAttachment.stencilLoadOp = 'load';
    backend._continueTimestampQuery(descriptor);
    data.currentPass = data.encoder.beginRenderPass(descriptor);
    backend._resetRenderContextData(data);
    if (context.viewport) backend.updateViewport(context);
    if (context.scissor) backend.updateScissor(context);
  }

  dispose(): void {
    this.depth.destroy();
    this.color.destroy();
  }

  #createTexture(format: GPUTextureFormat, width: number, height: number): GPUTexture {
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT;
    return this.#backend.device.createTexture({ label: 'embra scene', format, size: [width, height], usage });
  }

  /** Returns `texture`, or a replacement if its format or its size differs. */
  #fitTexture(texture: GPUTexture, format: GPUTextureFormat, width: number, height: number): GPUTexture {
    if (texture.format === format && texture.width === width && texture.height === height) return texture;
    // A draw earlier in this frame can still use `texture`, so it is left to the garbage collector.
    this.#depthPass = undefined;
    return this.#createTexture(format, width, height);
  }

  #copyDepth(encoder: GPUCommandEncoder, context: RenderContext): void {
    const backend = this.#backend;
    const source =
      context.depthTexture === null
        ? backend.textureUtils.getDepthBuffer(context.depth, context.stencil)
        : backend.get(context.depthTexture).texture;
    const { layout, pipeline } = this.#copiers[source.sampleCount > 1 ? 1 : 0];
    const group =
      this.#depthGroups.get(source) ??
      createBindGroup(backend.device, layout, [source.createView({ aspect: 'depth-only' })]);
    this.#depthGroups.set(source, group);
    this.depth = this.#fitTexture(this.depth, DEPTH_COPY_FORMAT, source.width, source.height);
    this.#depthPass ??= { colorAttachments: [{ view: this.depth.createView(), loadOp: 'clear', storeOp: 'store' }] };
    const pass = encoder.beginRenderPass(this.#depthPass);
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.draw(3);
    pass.end();
  }

  /** The shaders address the color by the viewport. */
  #copyColor(encoder: GPUCommandEncoder, context: RenderContext): void {
    const attachment = context.textures?.[0];
    const source = attachment ? this.#backend.get(attachment).texture : this.#backend.context.getCurrentTexture();
    const viewport = context.viewport ? context.viewportValue : undefined;
    const origin = { x: Math.max(viewport?.x ?? 0, 0), y: Math.max(viewport?.y ?? 0, 0) };
    const width = Math.min(viewport?.z ?? Infinity, source.width - origin.x);
    const height = Math.min(viewport?.w ?? Infinity, source.height - origin.y);
    if (width < 1 || height < 1) return;
    this.color = this.#fitTexture(this.color, source.format, width, height);
    encoder.copyTextureToTexture({ texture: source, origin }, { texture: this.color }, { width, height });
  }
}
