/** Measures the time that passes while the page is hidden, when browsers run no animation frames. */

/**
 * A game that plays effects in a hidden page is still running, so their time must pass too. Otherwise they would all
 * start when the page returns. A game that plays none may be paused, and its effects wait.
 */
export class HiddenTime {
  /** The `performance.now()` up to which time has been taken, once something has played in the hidden page. */
  #takenUntil: number | undefined;

  /** Call this before a play. Returns the seconds to skip first. */
  takeBeforePlay(): number {
    if (globalThis.document?.hidden !== true) return this.takeRemainder();
    const seconds = this.takeRemainder();
    this.#takenUntil = performance.now();
    return seconds;
  }

  /** Call this before an update. Returns the seconds since the last play in a hidden page, or 0. */
  takeRemainder(): number {
    const start = this.#takenUntil;
    if (start === undefined) return 0;
    this.#takenUntil = undefined;
    return (performance.now() - start) / 1000;
  }
}
