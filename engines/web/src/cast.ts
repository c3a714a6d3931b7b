/** Controls one cast of a skill. */

import type { CastLabels, Runtime } from '../wasm/embra_web.js';
import type { RuntimeHolder } from './instance.ts';
import type { OwnerSet } from './owners.ts';
import { type ColorValue, components, type ParamValue, type Point, writeComponents, writePoint } from './values.ts';

/** The inputs of one phase of a cast. */
export interface TriggerOptions<Node> extends CastLabels {
  /** The target. */
  on?: Node;
  /** The aim point, which defaults to the position of the target, or else of the caster. */
  aim?: Point;
  /** The normal of the surface that was hit. */
  normal?: Point;
  /** Multiplies the color of the cues. */
  tint?: ColorValue;
  /** Each is set in every cue whose effect has that parameter. */
  params?: Readonly<Record<string, ParamValue>>;
}

/** The inputs of a cast, which reach all its cues. */
export interface CastOptions<Node> extends TriggerOptions<Node> {
  /** The caster. */
  by?: Node;
}

/** Passes `value`, if there is one, to the next play, cast or trigger of `runtime`. */
export function pushValue(runtime: Runtime, name: string, value: ParamValue | undefined): void {
  if (value !== undefined) runtime.push_value(name, components, writeComponents(value, name));
}

/** Discards any earlier values, and passes `tint` and `params` as {@link pushValue} does. */
export function pushParams(runtime: Runtime, { tint, params }: Pick<TriggerOptions<unknown>, 'tint' | 'params'>): void {
  runtime.clear_values();
  pushValue(runtime, '.tint', tint);
  for (const name in params) pushValue(runtime, name, params[name]);
}

export function pushCastValues<Node>(runtime: Runtime, options: TriggerOptions<Node>): void {
  pushParams(runtime, options);
  pushValue(runtime, '.aim', options.aim);
  pushValue(runtime, '.normal', options.normal);
}

/** A running skill. Call {@link end} or {@link cancel} when it is over. Removing its caster cancels it. */
export class Cast<Node> {
  /** Equals the `castId` of this cast's events. */
  readonly id: bigint;
  readonly #holder: RuntimeHolder;
  readonly #owners: OwnerSet<Node>;

  /** @internal */
  constructor(holder: RuntimeHolder, owners: OwnerSet<Node>, id: bigint) {
    this.#holder = holder;
    this.#owners = owners;
    this.id = id;
  }

  get isOpen(): boolean {
    return this.#holder.runtime?.is_open(this.id) ?? false;
  }

  /** Plays the skill's `execute` cues. */
  execute(options?: TriggerOptions<Node>): void {
    this.trigger('execute', options);
  }

  /** Plays the cues of `phase`, if the skill has it. `options` apply to this phase alone. */
  trigger(phase: string, options: TriggerOptions<Node> = {}): void {
    const { runtime } = this.#holder;
    if (runtime === undefined) return;
    pushCastValues(runtime, options);
    runtime.trigger(this.id, phase, this.#owners.getId(options.on), options);
  }

  /** Sets the parameter `name` in the cues that are playing, and in later ones. */
  set(name: string, value: ParamValue): void {
    this.#holder.runtime?.set_scope_param(this.id, name, components, writeComponents(value, name));
  }

  /** Turns beams and homing projectiles to `target`. */
  retarget(target: Node): void {
    this.#holder.runtime?.retarget(this.id, this.#owners.getId(target), components);
  }

  /** Turns beams and homing projectiles to `point`. */
  aimAt(point: Point): void {
    this.#holder.runtime?.retarget(this.id, undefined, writePoint(point, 'point'));
  }

  /** Plays the `end` cues, and ends the cues that last as long as the cast. */
  end(): void {
    this.#holder.runtime?.end_scope(this.id);
  }

  /** Like {@link end}, for an interrupted skill: plays the `cancel` cues, and no cue that is still delayed. */
  cancel(): void {
    this.#holder.runtime?.cancel_scope(this.id);
  }
}
