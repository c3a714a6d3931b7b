/** Describes the current pass of the two three.js renderers that draw with WebGL2. */

import {
  ACESFilmicToneMapping,
  AgXToneMapping,
  CineonToneMapping,
  ColorManagement,
  CustomToneMapping,
  LinearToneMapping,
  NeutralToneMapping,
  NoToneMapping,
  ReinhardToneMapping,
  ShaderChunk,
  SRGBTransfer,
  type ToneMapping,
  Vector4,
  type WebGLRenderer,
} from 'three';
import type { GlState, NodeRenderer, WebGlFallbackBackend } from './three-internals.ts';

/** The target of the pass that is being drawn. */
export class GlPass {
  width = 0;
  height = 0;
  /** From the bottom left corner. */
  readonly viewport = new Vector4();
  colorAttachmentCount = 1;
  isDepthReversed = false;
  toneMapping: ToneMapping = NoToneMapping;
  exposure = 1;
  encodesSrgb = false;
}

export interface GlHost {
  readonly gl: WebGL2RenderingContext;
  readonly state: GlState;
  readPass(pass: GlPass): void;
}

export function createWebGlRendererHost(renderer: WebGLRenderer): GlHost {
  const gl = renderer.getContext() as WebGL2RenderingContext;
  return {
    gl,
    state: renderer.state as unknown as GlState,
    readPass(pass) {
      const target = renderer.getRenderTarget();
      pass.width = target?.width ?? gl.drawingBufferWidth;
      pass.height = target?.height ?? gl.drawingBufferHeight;
      renderer.getCurrentViewport(pass.viewport);
      pass.colorAttachmentCount = target?.textures.length ?? 1;
      pass.isDepthReversed = renderer.state.buffers.depth.getReversed();
      // Like three.js's own materials, particles write linear color to any target that is not displayed.
      const isDisplayed = target === null || 'isXRRenderTarget' in target;
      const colorSpace = target?.texture.colorSpace ?? renderer.outputColorSpace;
      pass.toneMapping = isDisplayed ? renderer.toneMapping : NoToneMapping;
      pass.exposure = renderer.toneMappingExposure;
      pass.encodesSrgb = isDisplayed && ColorManagement.getTransfer(colorSpace) === SRGBTransfer;
    },
  };
}

/** `WebGPURenderer` converts its linear target for the display in a later pass. */
export function createFallbackHost(renderer: NodeRenderer, { gl, state }: WebGlFallbackBackend): GlHost {
  return {
    gl,
    state,
    readPass(pass) {
      const { width, height, textures, viewport, viewportValue } = renderer._currentRenderContext;
      pass.width = width;
      pass.height = height;
      if (viewport) pass.viewport.copy(viewportValue).setY(height - viewportValue.w - viewportValue.y);
      else pass.viewport.set(0, 0, width, height);
      pass.colorAttachmentCount = textures?.length ?? 1;
      pass.isDepthReversed = renderer.reversedDepthBuffer;
    },
  };
}

const TONE_MAPPING_FUNCTIONS = new Map<ToneMapping, string>([
  [LinearToneMapping, 'LinearToneMapping'],
  [ReinhardToneMapping, 'ReinhardToneMapping'],
  [CineonToneMapping, 'CineonToneMapping'],
  [ACESFilmicToneMapping, 'ACESFilmicToneMapping'],
  [AgXToneMapping, 'AgXToneMapping'],
  [NeutralToneMapping, 'NeutralToneMapping'],
  [CustomToneMapping, 'CustomToneMapping'],
]);

/** Returns a number that is equal for passes with the same {@link writeOutputFunctions}. */
export function getOutputKey(pass: GlPass): number {
  return 2 * pass.toneMapping + Number(pass.encodesSrgb);
}

/** Returns the functions that a pack's fragment shader leaves to the host. The scene's color is tone mapped already. */
export function writeOutputFunctions(pass: GlPass, readsSceneColor: boolean): string {
  const toneMapping = readsSceneColor ? undefined : TONE_MAPPING_FUNCTIONS.get(pass.toneMapping);
  const mapped = `vec4(${toneMapping ?? ''}(color), 1.0)`;
  return `
${toneMapping === undefined ? '' : ShaderChunk.tonemapping_pars_fragment}
${ShaderChunk.colorspace_pars_fragment}
vec3 encode_srgb(vec3 color) { return ${pass.encodesSrgb ? 'sRGBTransferOETF' : ''}(${mapped}).rgb; }
vec3 decode_from_target(vec3 color) { return ${pass.encodesSrgb ? 'sRGBTransferEOTF' : ''}(vec4(color, 1.0)).rgb; }
`;
}
