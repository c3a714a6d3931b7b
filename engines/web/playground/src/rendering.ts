/** The renderer settings and the backgrounds that the viewport and the gallery share. */

import { Color, CustomToneMapping, HalfFloatType, ShaderChunk, WebGLRenderer } from 'three';

// The tone curve of Embra's editor, in which a bright orange turns yellow. In three.js's curves it turns pink.
ShaderChunk.tonemapping_pars_fragment = ShaderChunk.tonemapping_pars_fragment.replace(
  'vec3 CustomToneMapping( vec3 color ) { return color; }',
  `vec3 CustomToneMapping(vec3 color) {
    color += 0.035 * max(max(color.r, max(color.g, color.b)) - 1.0, 0.0);
    vec3 excess = max(color - 0.7, 0.0);
    return min(color, 0.7) + 0.3 * excess / (excess + 0.3);
  }`,
);

/** The linear colors that `embra render` has too. */
export const BACKGROUNDS = {
  Night: new Color(0.004, 0.0044, 0.007),
  Dusk: new Color(0.035, 0.045, 0.08),
  Gray: new Color(0.18, 0.18, 0.18),
  Day: new Color(0.38, 0.52, 0.7),
};

/** Blends in linear light, which is how the effects were made. */
export function createRenderer(canvas: HTMLCanvasElement | OffscreenCanvas): WebGLRenderer {
  const renderer = new WebGLRenderer({ canvas, outputBufferType: HalfFloatType });
  renderer.toneMapping = CustomToneMapping;
  return renderer;
}
