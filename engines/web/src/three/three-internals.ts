/**
 * The members of three.js's renderers that Embra uses and that their published types omit. The package's
 * `peerDependencies` name the releases on which the tests have checked them.
 */

import type { Material, Texture, Vector4 } from 'three';

/** The cache of WebGL state, in `WebGLRenderer` and in the fallback of `WebGPURenderer`. */
export interface GlState {
  useProgram(program: WebGLProgram): unknown;
  setMaterial(material: Material, isFrontFaceClockwise: boolean, clippingPlaneCount: number): void;
  activeTexture(unit: number): void;
  bindTexture(target: number, texture: WebGLTexture | null, unit: number): void;
  pixelStorei(name: number, value: number | boolean): void;
}

/** One pass of `WebGPURenderer`. */
export interface RenderContext {
  /** The color attachments, or `null` for the canvas. */
  textures: Texture[] | null;
  depthTexture: Texture | null;
  depth: boolean;
  stencil: boolean;
  width: number;
  height: number;
  viewport: boolean;
  viewportValue: Vector4;
  scissor: boolean;
}

export interface PassData {
  encoder: GPUCommandEncoder;
  currentPass: GPURenderPassEncoder | null;
  descriptor: GPURenderPassDescriptor;
  currentSets: {
    attributes: Record<number, unknown>;
    bindingGroups: unknown[];
    pipeline: unknown;
    index: unknown;
  };
}

export interface WebGpuBackend {
  isWebGPUBackend: true;
  device: GPUDevice;
  context: GPUCanvasContext;
  utils: {
    getCurrentColorFormat(context: RenderContext): GPUTextureFormat | null;
    getCurrentDepthStencilFormat(context: RenderContext): GPUTextureFormat | undefined;
    getTextureFormatGPU(texture: Texture): GPUTextureFormat;
    getSampleCountRenderContext(context: RenderContext): number;
  };
  textureUtils: { getDepthBuffer(hasDepth: boolean, hasStencil: boolean): GPUTexture };
  get(context: RenderContext): PassData;
  get(texture: Texture): { texture: GPUTexture };
  updateViewport(context: RenderContext): void;
  updateScissor(context: RenderContext): void;
  _continueTimestampQuery(descriptor: GPURenderPassDescriptor): void;
  _resetRenderContextData(data: PassData): void;
}

export interface WebGlFallbackBackend {
  isWebGPUBackend?: undefined;
  gl: WebGL2RenderingContext;
  state: GlState;
}

/** `WebGPURenderer`. */
export interface NodeRenderer {
  backend: WebGpuBackend | WebGlFallbackBackend;
  reversedDepthBuffer: boolean;
  _currentRenderContext: RenderContext;
}
