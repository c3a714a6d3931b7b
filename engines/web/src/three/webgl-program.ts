/** Compiles a pack's GLSL, and assigns its bindings. */

import { type GlHost, type GlPass, getOutputKey, writeOutputFunctions } from './webgl-host.ts';

/** The texture units. A material's slots follow the last. */
export const SCENE_DEPTH_UNIT = 0;
export const SCENE_COLOR_UNIT = 1;
export const ROW_TEXTURE_UNIT = 2;
export const FIRST_MATERIAL_UNIT = 3;

/** The binding points of the uniform blocks. three.js counts up from 0, and every device has 24. */
export const VIEW_BLOCK = 19;
export const MATERIAL_BLOCK = 20;
export const PROGRAM_BLOCK = 21;
export const STATELESS_BLOCK = 22;
export const FOG_BLOCK = 23;

const FOG_BINDING = 4;
const SCENE_DEPTH_BINDING = 1;

export interface GlProgram {
  readonly program: WebGLProgram;
  /** Set at the first use, since a query waits for the compiler. */
  state: 'compiling' | 'ready' | 'failed';
  exposureLocation: WebGLUniformLocation | null;
}

export interface GlslSources {
  readonly vertex: string;
  readonly fragment: string;
  readonly readsSceneColor: boolean;
}

function getTextureUnit(group: number, binding: number): number {
  if (group === 0) return binding === SCENE_DEPTH_BINDING ? SCENE_DEPTH_UNIT : SCENE_COLOR_UNIT;
  // A material's textures and samplers alternate from binding 1.
  return group === 1 ? FIRST_MATERIAL_UNIT + (binding - 1) / 2 : ROW_TEXTURE_UNIT;
}

/** Finds each block and sampler by the WGSL group and binding in its name. The program must be in use. */
function assignBindings(gl: WebGL2RenderingContext, program: WebGLProgram): void {
  const indices = [...Array(gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS)).keys()];
  const blockIndices: number[] = gl.getActiveUniforms(program, indices, gl.UNIFORM_BLOCK_INDEX);
  for (const [index, blockIndex] of blockIndices.entries()) {
    const name = gl.getActiveUniform(program, index)?.name ?? '';
    const match = /_group_(\d+)_binding_(\d+)/.exec(name);
    if (match === null) continue;
    const group = Number(match[1]);
    const binding = Number(match[2]);
    if (blockIndex < 0) gl.uniform1i(gl.getUniformLocation(program, name), getTextureUnit(group, binding));
    else gl.uniformBlockBinding(program, blockIndex, binding === FOG_BINDING ? FOG_BLOCK : VIEW_BLOCK + group);
  }
}

/** Marks `entry` as failed, and reports why, unless it has linked. */
function checkLinkStatus(gl: WebGL2RenderingContext, entry: GlProgram): void {
  const { program } = entry;
  if (gl.getProgramParameter(program, gl.LINK_STATUS)) return;
  entry.state = 'failed';
  const logs = gl.getAttachedShaders(program)?.map((shader) => gl.getShaderInfoLog(shader)) ?? [];
  if (!gl.isContextLost()) console.error('Embra cannot compile a shader:', gl.getProgramInfoLog(program), ...logs);
}

/** One shader, with a program for each encoding of the output that it has been used with. */
export class ProgramVariants {
  readonly #host: GlHost;
  readonly #sources: GlslSources;
  readonly #programs = new Map<number, GlProgram>();

  constructor(host: GlHost, sources: GlslSources) {
    this.#host = host;
    this.#sources = sources;
  }

  /** Starts to compile the program for `pass`, unless that has been done. */
  compile(pass: GlPass): GlProgram {
    return this.#programs.get(getOutputKey(pass)) ?? this.#createProgram(pass);
  }

  #createProgram(pass: GlPass): GlProgram {
    const { gl } = this.#host;
    const { vertex, fragment, readsSceneColor } = this.#sources;
    const program = gl.createProgram();
    const attachShader = (type: number, source: string): void => {
      const shader = gl.createShader(type);
      if (shader === null) return;
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      gl.deleteShader(shader);
    };
    attachShader(gl.VERTEX_SHADER, vertex);
    attachShader(gl.FRAGMENT_SHADER, fragment + writeOutputFunctions(pass, readsSceneColor));
    gl.linkProgram(program);
    const created: GlProgram = { program, state: 'compiling', exposureLocation: null };
    this.#programs.set(getOutputKey(pass), created);
    return created;
  }

  /** Makes the program for `pass` current. Returns false if it has failed to compile. */
  use(pass: GlPass): boolean {
    const { gl, state } = this.#host;
    const entry = this.compile(pass);
    const { program } = entry;
    if (entry.state === 'compiling') checkLinkStatus(gl, entry);
    if (entry.state === 'failed') return false;
    state.useProgram(program);
    if (entry.state === 'compiling') {
      entry.state = 'ready';
      entry.exposureLocation = gl.getUniformLocation(program, 'toneMappingExposure');
      assignBindings(gl, program);
    }
    if (entry.exposureLocation !== null) gl.uniform1f(entry.exposureLocation, pass.exposure);
    return true;
  }

  dispose(): void {
    for (const { program } of this.#programs.values()) this.#host.gl.deleteProgram(program);
  }
}
