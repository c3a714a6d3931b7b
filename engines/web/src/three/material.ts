/** Keeps a graphics context's copy of every loaded material. */

import type { MaterialDescription, Runtime } from '../../wasm/embra_web.js';

export interface AttributeLayout {
  readonly location: number;
  readonly offset: number;
  readonly scalarType: 'float32' | 'float16' | 'uint32';
  readonly componentCount: number;
}

export interface BufferLayout {
  /** The index of a draw's stream, which has one record for each instance, or `null` for the mesh's vertices. */
  readonly stream: number | null;
  /** The bytes to skip in the stream. */
  readonly offset: number;
  readonly stride: number;
  readonly attributes: readonly AttributeLayout[];
}

export interface TextureLayout {
  /** Equal for the same texels, among the materials that are loaded. */
  readonly key: number;
  readonly format: 'rgba8unorm' | 'rgba8unorm-srgb' | 'rgba16float';
  readonly size: readonly [number, number];
  readonly repeats: readonly [boolean, boolean];
  readonly isLinear: boolean;
}

export interface MaterialLayout {
  readonly buffers: readonly BufferLayout[];
  /** By slot. */
  readonly textures: readonly TextureLayout[];
  readonly blending: 'none' | 'premultiplied' | 'multiply';
  /** The vertices of each instance, or the indices of a mesh. */
  readonly vertexCount: number;
  readonly isTriangleStrip: boolean;
  readonly cullsFront: boolean;
  readonly writesDepth: boolean;
  readonly readsSceneColor: boolean;
}

/** Returns the number of levels in a full mip chain. */
export function countMipLevels([width, height]: readonly [number, number]): number {
  return 32 - Math.clz32(Math.max(width, height));
}

/** Shares resources between the materials that have equal keys, and frees each with its last user. */
export class SharedResources<Key, Resource> {
  readonly #entries = new Map<Key, { resource: Resource; userCount: number }>();
  readonly #free: (resource: Resource) => void;

  constructor(free: (resource: Resource) => void) {
    this.#free = free;
  }

  /** Returns the resource of `key`, which `stack` releases. */
  acquire(key: Key, stack: CleanUp, create: () => Resource): Resource {
    const entry = this.#entries.get(key) ?? { resource: create(), userCount: 0 };
    this.#entries.set(key, entry);
    entry.userCount++;
    stack.push(() => {
      if (--entry.userCount > 0) return;
      this.#entries.delete(key);
      this.#free(entry.resource);
    });
    return entry.resource;
  }
}

/** The functions that free a material's resources. */
export type CleanUp = (() => void)[];

type MaterialFactory<Material> = (
  description: MaterialDescription,
  layout: MaterialLayout,
  cleanUp: CleanUp,
) => Material;

export class MaterialSet<Material> {
  readonly #entries = new Map<number, { material: Material; cleanUp: CleanUp }>();
  readonly #create: MaterialFactory<Material>;
  #revision = 0;

  constructor(create: MaterialFactory<Material>) {
    this.#create = create;
  }

  /** Creates the materials that `runtime` has loaded, and frees those that it has unloaded. Returns whether any changed. */
  synchronize(runtime: Runtime): boolean {
    const revision = runtime.get_material_revision();
    if (revision === this.#revision) return false;
    this.#revision = revision;
    this.#matchMaterials(runtime);
    return true;
  }

  /** A function with a closure allocates in each call, so this is separate from the check in each frame. */
  #matchMaterials(runtime: Runtime): void {
    const ids = new Set(runtime.list_material_ids());
    const removedIds = [...this.#entries.keys()].filter((id) => !ids.has(id));
    for (const id of ids) {
      const description = this.#entries.has(id) ? undefined : runtime.describe_material(id);
      if (description === undefined) continue;
      const cleanUp: CleanUp = [];
      const material = this.#create(description, JSON.parse(description.get_layout()), cleanUp);
      this.#entries.set(id, { material, cleanUp });
      description.free();
    }
    // Freeing last lets a replaced material keep its programs.
    for (const id of removedIds) this.#remove(id);
  }

  get(id: number): Material | undefined {
    return this.#entries.get(id)?.material;
  }

  list(): Material[] {
    return Array.from(this.#entries.values(), (entry) => entry.material);
  }

  dispose(): void {
    for (const id of this.#entries.keys()) this.#remove(id);
  }

  #remove(id: number): void {
    for (const free of this.#entries.get(id)?.cleanUp ?? []) free();
    this.#entries.delete(id);
  }
}
