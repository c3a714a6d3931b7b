/** Creates the WebGPU resources and pipelines of materials. */

import type { MaterialDescription } from '../../wasm/embra_web.js';
import { type CleanUp, countMipLevels, type MaterialLayout, SharedResources, type TextureLayout } from './material.ts';

/** The attachments of a pass. */
export interface TargetFormat {
  /** Particles write only the first. */
  readonly colors: readonly GPUTextureFormat[];
  readonly depth: GPUTextureFormat | undefined;
  readonly sampleCount: number;
  readonly isDepthReversed: boolean;
}

export interface GpuMaterial {
  readonly layout: MaterialLayout;
  readonly pipelines: PipelineVariants;
  readonly bindGroup: GPUBindGroup;
  /** Set for stateless particles. */
  readonly programGroup: GPUBindGroup | undefined;
  readonly vertices: GPUBuffer | undefined;
  readonly indices: GPUBuffer | undefined;
}

type BindingLayout = Omit<GPUBindGroupLayoutEntry, 'binding' | 'visibility'>;

/** Creates a layout with `types` at consecutive bindings from 0. */
export function createLayout(device: GPUDevice, types: readonly BindingLayout[]): GPUBindGroupLayout {
  const visibility = GPUShaderStage.VERTEX | GPUShaderStage.FRAGMENT;
  return device.createBindGroupLayout({ entries: types.map((type, binding) => ({ binding, visibility, ...type })) });
}

/** Creates a bind group with `resources` at consecutive bindings from 0. */
export function createBindGroup(
  device: GPUDevice,
  layout: GPUBindGroupLayout,
  resources: readonly GPUBindingResource[],
): GPUBindGroup {
  return device.createBindGroup({ layout, entries: resources.map((resource, binding) => ({ binding, resource })) });
}

/** One shader, with a pipeline for each target that it has been used with. */
class PipelineVariants {
  readonly #device: GPUDevice;
  readonly #module: GPUShaderModule;
  readonly #bindingLayout: GPUPipelineLayout;
  readonly #layout: MaterialLayout;
  readonly #pipelines = new Map<TargetFormat, GPURenderPipeline>();

  constructor(device: GPUDevice, code: string, bindGroupLayouts: GPUBindGroupLayout[], layout: MaterialLayout) {
    this.#device = device;
    this.#module = device.createShaderModule({ label: 'embra', code });
    this.#bindingLayout = device.createPipelineLayout({ bindGroupLayouts });
    this.#layout = layout;
  }

  getOrCreate(target: TargetFormat): GPURenderPipeline {
    const pipeline = this.#pipelines.get(target) ?? this.#createPipeline(target);
    this.#pipelines.set(target, pipeline);
    return pipeline;
  }

  #createPipeline({ colors, depth, sampleCount, isDepthReversed }: TargetFormat): GPURenderPipeline {
    const module = this.#module;
    const { buffers, blending, isTriangleStrip, cullsFront, writesDepth } = this.#layout;
    const over: GPUBlendComponent = { srcFactor: 'one', dstFactor: 'one-minus-src-alpha' };
    const color: GPUBlendComponent = blending === 'multiply' ? { ...over, srcFactor: 'dst' } : over;
    const blend = blending === 'none' ? undefined : { color, alpha: over };
    const depthCompare = isDepthReversed ? 'greater-equal' : 'less-equal';
    return this.#device.createRenderPipeline({
      label: 'embra',
      layout: this.#bindingLayout,
      vertex: {
        module,
        buffers: buffers.map(({ stream, stride, attributes }) => ({
          arrayStride: stride,
          stepMode: stream === null ? 'vertex' : 'instance',
          attributes: attributes.map(({ location, offset, scalarType, componentCount }) => ({
            shaderLocation: location,
            offset,
            format: `${scalarType}x${componentCount}` as GPUVertexFormat,
          })),
        })),
      },
      fragment: {
        module,
        targets: colors.map((format, index) => (index === 0 ? { format, blend } : { format, writeMask: 0 })),
      },
      primitive: {
        topology: isTriangleStrip ? 'triangle-strip' : 'triangle-list',
        cullMode: cullsFront ? 'front' : 'none',
      },
      depthStencil: depth === undefined ? undefined : { format: depth, depthWriteEnabled: writesDepth, depthCompare },
      multisample: { count: sampleCount },
    });
  }
}

export type { PipelineVariants };

export class GpuMaterialFactory {
  /** Group 0: the view, the scene's depth, its color and a sampler, and the fog. */
  readonly viewLayout: GPUBindGroupLayout;
  /** Group 3: a stateless draw's uniform block, and the row texture. */
  readonly statelessLayout: GPUBindGroupLayout;
  readonly #programLayout: GPUBindGroupLayout;
  readonly #device: GPUDevice;
  readonly #pipelines = new SharedResources<string, PipelineVariants>(() => {});
  readonly #textures = new SharedResources<number, GPUTexture>((texture) => texture.destroy());

  constructor(device: GPUDevice) {
    const block = { buffer: {} };
    const depth: BindingLayout = { texture: { sampleType: 'unfilterable-float' } };
    this.#device = device;
    this.viewLayout = createLayout(device, [block, depth, { texture: {} }, { sampler: {} }, block]);
    this.statelessLayout = createLayout(device, [
      { buffer: { hasDynamicOffset: true } },
      { texture: { sampleType: 'uint' } },
    ]);
    this.#programLayout = createLayout(device, [block]);
  }

  createMaterial(description: MaterialDescription, layout: MaterialLayout, cleanUp: CleanUp): GpuMaterial {
    const device = this.#device;
    const createBuffer = (bytes: Uint8Array | undefined, usage: number): GPUBuffer | undefined => {
      if (bytes === undefined) return undefined;
      const buffer = device.createBuffer({ size: bytes.length, usage: usage | GPUBufferUsage.COPY_DST });
      cleanUp.push(() => buffer.destroy());
      device.queue.writeBuffer(buffer, 0, bytes as Uint8Array<ArrayBuffer>);
      return buffer;
    };
    const uniforms = createBuffer(description.get_uniforms(), GPUBufferUsage.UNIFORM) as GPUBuffer;
    const program = createBuffer(description.get_program_uniforms(), GPUBufferUsage.UNIFORM);
    const slotTypes = layout.textures.flatMap((): BindingLayout[] => [{ texture: {} }, { sampler: {} }]);
    const materialLayout = createLayout(device, [{ buffer: {} }, ...slotTypes]);
    const slotResources = layout.textures.flatMap((texture, slot) => [
      this.#textures.acquire(texture.key, cleanUp, () => this.#uploadTexture(description, texture, slot)).createView(),
      this.#createSampler(texture),
    ]);
    const groupLayouts = [this.viewLayout, materialLayout];
    if (program !== undefined) groupLayouts.push(this.#programLayout, this.statelessLayout);
    const code = description.get_wgsl();
    const createPipelines = (): PipelineVariants => new PipelineVariants(device, code, groupLayouts, layout);
    return {
      layout,
      pipelines: this.#pipelines.acquire(
        code + JSON.stringify({ ...layout, textures: 0, vertexCount: 0 }),
        cleanUp,
        createPipelines,
      ),
      bindGroup: createBindGroup(device, materialLayout, [{ buffer: uniforms }, ...slotResources]),
      programGroup: program && createBindGroup(device, this.#programLayout, [{ buffer: program }]),
      vertices: createBuffer(description.get_vertices(), GPUBufferUsage.VERTEX),
      indices: createBuffer(description.get_indices(), GPUBufferUsage.INDEX),
    };
  }

  #uploadTexture(description: MaterialDescription, { format, size }: TextureLayout, slot: number): GPUTexture {
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
    const texture = this.#device.createTexture({ format, size: [...size], mipLevelCount: countMipLevels(size), usage });
    const { queue } = this.#device;
    description.write_texture(slot, {
      writeRows(mipLevel, y, width, height, bytes) {
        const texels = bytes as Uint8Array<ArrayBuffer>;
        queue.writeTexture({ texture, mipLevel, origin: { y } }, texels, { bytesPerRow: bytes.length / height }, [
          width,
          height,
        ]);
      },
    });
    return texture;
  }

  #createSampler({ repeats, isLinear }: TextureLayout): GPUSampler {
    return this.#device.createSampler({
      addressModeU: repeats[0] ? 'repeat' : 'clamp-to-edge',
      addressModeV: repeats[1] ? 'repeat' : 'clamp-to-edge',
      magFilter: isLinear ? 'linear' : 'nearest',
      minFilter: 'linear',
      mipmapFilter: 'linear',
    });
  }
}
