/** The events of an update. */

import type { EventSink } from '../wasm/embra_web.js';
import { END, type EndReason, type Instance } from './instance.ts';
import type { OwnerSet } from './owners.ts';

type Triple = [number, number, number];

/** A cue that is not particles. Embra plays no audio and moves no camera: that is the listener's work. */
export type Signal =
  | { kind: 'sound'; name: string; volume: number; pitch: number }
  | { kind: 'cameraShake'; amplitude: number; frequency: number; radius: number | null }
  | { kind: 'hitStop'; timeScale: number }
  | { kind: 'flash'; color: [number, number, number, number] }
  | { kind: 'rumble'; low: number; high: number }
  | { kind: 'custom'; name: string; text: string; values: { name: string; value: number[] }[] };

interface SignalData {
  signal: Signal;
  position: Triple;
  /** The seconds since the signal's start. */
  age: number;
  duration: number | null;
  /** The seconds over which to fade the signal after its stop. */
  fadeOut: number;
  /** Whether a `signalstop` follows. */
  isSustained: boolean;
}

interface ProjectileData {
  position: Triple;
  /** The seconds until the arrival, if the target does not move. */
  remainingSeconds: number | null;
}

interface Participants<Node> {
  caster: Node | undefined;
  castTarget: Node | undefined;
}

export interface SignalEvent<Node> extends SignalData, Participants<Node> {
  /** Equal in the start and the stop of one signal. */
  signalId: bigint;
  /** The node that the signal is attached to. */
  owner: Node | undefined;
}

export interface ProjectileEvent<Node> extends ProjectileData, Participants<Node> {
  /** The `id` of the projectile's cast, while that is open. */
  castId: bigint | undefined;
}

/** The data of each type of event. */
export interface EventMap<Node> {
  /** An instance from `play` is no longer drawn. */
  end: { instance: Instance; reason: EndReason };
  /** An entry of an emitter's `events`. A cue has no `instance`. */
  particle: { instance: Instance | undefined; name: string; position: Triple; velocity: Triple; normal: Triple };
  signalstart: SignalEvent<Node>;
  signalstop: SignalEvent<Node>;
  launch: ProjectileEvent<Node>;
  arrive: ProjectileEvent<Node>;
  /** Something played, but probably not as intended. */
  warning: { message: string };
  /** A command was rejected. */
  error: { message: string };
}

export type EffectEvent<Node> = {
  [Type in keyof EventMap<Node>]: { type: Type } & EventMap<Node>[Type];
}[keyof EventMap<Node>];

function readTriple(floats: Float32Array, start: number): Triple {
  return [floats[start] ?? 0, floats[start + 1] ?? 0, floats[start + 2] ?? 0];
}

/** Collects the events of an update, so that their listeners can call the runtime. */
export class EventQueue<Node> implements EventSink {
  readonly events: EffectEvent<Node>[] = [];
  /** The instances that have not ended, by handle. */
  readonly instances = new Map<bigint, Instance>();
  readonly #owners: OwnerSet<Node>;

  constructor(owners: OwnerSet<Node>) {
    this.#owners = owners;
  }

  addEnd(handle: bigint, reasonName: string): void {
    const instance = this.instances.get(handle);
    if (instance === undefined) return;
    const reason = reasonName as EndReason;
    this.instances.delete(handle);
    instance[END](reason);
    this.events.push({ type: 'end', instance, reason });
  }

  addParticle(handle: bigint, name: string, vectors: Float32Array): void {
    this.events.push({
      type: 'particle',
      instance: this.instances.get(handle),
      name,
      position: readTriple(vectors, 0),
      velocity: readTriple(vectors, 3),
      normal: readTriple(vectors, 6),
    });
  }

  addSignal(type: 'signalstart' | 'signalstop', signalId: bigint, json: string, owners: BigUint64Array): void {
    const data: SignalData = JSON.parse(json);
    this.events.push({ type, signalId, owner: this.#owners.getNode(owners[2]), ...data, ...this.#findNodes(owners) });
  }

  addProjectile(type: 'launch' | 'arrive', scope: bigint, json: string, owners: BigUint64Array): void {
    const data: ProjectileData = JSON.parse(json);
    this.events.push({ type, castId: scope === 0n ? undefined : scope, ...data, ...this.#findNodes(owners) });
  }

  addMessage(type: 'warning' | 'error', message: string): void {
    this.events.push({ type, message });
  }

  #findNodes(owners: BigUint64Array): Participants<Node> {
    return { caster: this.#owners.getNode(owners[0]), castTarget: this.#owners.getNode(owners[1]) };
  }
}
