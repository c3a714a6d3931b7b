/** Keeps the runtime's owners at the transforms of a scene graph's nodes. */

import type { Runtime } from '../wasm/embra_web.js';

/** Reads the nodes that effects are attached to. */
export interface SceneGraph<Node> {
  /** Returns the current column-major world transform of `node`. */
  getWorldMatrix(node: Node): ArrayLike<number>;
  /** Returns the bone or descendant `name` of `node`. */
  findSocket(node: Node, name: string): Node | undefined;
  isVisible(node: Node): boolean;
  /** A node that is not in the scene at an update counts as removed. */
  isInScene(node: Node): boolean;
}

interface Socket<Node> {
  readonly name: string;
  readonly node: Node | undefined;
}

interface Owner<Node> {
  readonly id: bigint;
  readonly node: Node;
  readonly sockets: Socket<Node>[];
}

const ownerMatrix = new Float32Array(16);
const socketMatrix = new Float32Array(16);

export class OwnerSet<Node> {
  readonly #runtime: Runtime;
  readonly #graph: SceneGraph<Node> | undefined;
  readonly #owners: Owner<Node>[] = [];
  readonly #ids = new Map<Node, bigint>();
  /** Keeps a removed node until the events of that update have been read. */
  readonly #nodes = new Map<bigint, Node>();
  readonly #removedIds: bigint[] = [];

  constructor(runtime: Runtime, graph: SceneGraph<Node> | undefined) {
    this.#runtime = runtime;
    this.#graph = graph;
  }

  /** Returns the owner of `node`, and adds one if it has none. */
  getId(node: Node | undefined): bigint | undefined {
    if (node === undefined) return undefined;
    if (this.#graph === undefined) throw new Error('playing on a node needs the option `sceneGraph`');
    let id = this.#ids.get(node);
    if (id === undefined) {
      ownerMatrix.set(this.#graph.getWorldMatrix(node));
      id = this.#runtime.add_owner(ownerMatrix);
      this.#owners.push({ id, node, sockets: [] });
      this.#ids.set(node, id);
      this.#nodes.set(id, node);
    }
    return id;
  }

  getNode(id: bigint | undefined): Node | undefined {
    return id === undefined ? undefined : this.#nodes.get(id);
  }

  /** Copies the transforms, and removes the owners whose nodes have left the scene. */
  synchronize(): void {
    while (this.#removedIds.length > 0) this.#nodes.delete(this.#removedIds.pop() as bigint);
    const graph = this.#graph;
    if (graph === undefined) return;
    let keptCount = 0;
    for (let index = 0; index < this.#owners.length; index++) {
      const owner = this.#owners[index] as Owner<Node>;
      // A one-shot that is played just before a removal needs its socket's last transform.
      this.#copyTransforms(owner, graph);
      if (graph.isInScene(owner.node)) {
        this.#owners[keptCount++] = owner;
      } else {
        this.#runtime.remove_owner(owner.id);
        this.#ids.delete(owner.node);
        this.#removedIds.push(owner.id);
      }
    }
    this.#owners.length = keptCount;
  }

  /** Forgets all owners, which the runtime has removed. */
  clear(): void {
    this.#owners.length = 0;
    this.#ids.clear();
    this.#nodes.clear();
  }

  #copyTransforms({ id, node, sockets }: Owner<Node>, graph: SceneGraph<Node>): void {
    ownerMatrix.set(graph.getWorldMatrix(node));
    const socketCount = this.#runtime.update_owner(id, ownerMatrix, graph.isVisible(node));
    while (sockets.length < socketCount) {
      const name = this.#runtime.get_socket_name(id, sockets.length) ?? '';
      const socket = { name, node: name === '' ? undefined : graph.findSocket(node, name) };
      if (name !== '' && socket.node === undefined) this.#runtime.mark_socket_missing(id, name);
      sockets.push(socket);
    }
    for (let index = 0; index < sockets.length; index++) {
      const socket = sockets[index] as Socket<Node>;
      if (socket.node === undefined) continue;
      socketMatrix.set(graph.getWorldMatrix(socket.node));
      this.#runtime.set_socket(id, socket.name, ownerMatrix, socketMatrix);
    }
  }
}
