import { Locked, Refusal } from "./api.js";
import { h, show } from "./dom.js";
import { errorNote } from "./widgets.js";

/**
 * The address of a page. Empty values are left out.
 * @param {string} page
 * @param {Record<string, string | number>} values
 */
export function addressOf(page, values = {}) {
  const pairs = Object.entries(values).filter(([, value]) => value !== "");
  const query = new URLSearchParams(pairs.map(([name, value]) => [name, String(value)]));
  return `#/${page}${pairs.length > 0 ? `?${query}` : ""}`;
}

/** One stay on a page. All that the page has started ends with it. */
export class Visit {
  #ending = new AbortController();
  /** How many answers the person is waiting for. */
  #awaited = 0;

  /**
   * @param {string} page
   * @param {Record<string, string>} values Those of its address.
   * @param {{locked: () => void, reached: (is: boolean) => void, busy: (is: boolean) => void}} frame
   */
  constructor(page, values, frame) {
    this.page = page;
    this.values = values;
    this.frame = frame;
    /** For the page to place: what the process has refused. */
    this.problem = h("div", { class: "stack" });
  }

  get signal() {
    return this.#ending.signal;
  }

  end() {
    this.#ending.abort();
  }

  /**
   * Changes the address without starting anew, so that it can be shared and gone back to.
   * @param {Record<string, string>} values
   */
  remember(values) {
    this.values = values;
    const address = addressOf(this.page, values);
    if (address !== location.hash) history.pushState(null, "", address);
  }

  /**
   * Runs some work that asks the process, and shows what goes wrong.
   * @param {() => Promise<unknown>} work
   * @param {Element} place Where a refusal is shown.
   */
  async attempt(work, place = this.problem) {
    try {
      await work();
      show(place);
      this.frame.reached(true);
    } catch (error) {
      if (error instanceof DOMException && error.name === "AbortError") return;
      if (error instanceof Locked) return this.frame.locked();
      this.frame.reached(error instanceof Refusal);
      if (error instanceof Refusal) show(place, errorNote(error.message));
      else console.error(error);
    }
  }

  /**
   * Attempts it now, and again after each pause while the tab is in sight. Slow work gets longer
   * pauses, so that a page never keeps a core busy. The function that it returns attempts it at once.
   * @param {number | (() => number)} pause Infinity for no repeats.
   * @param {(signal: AbortSignal) => Promise<unknown>} work Its signal ends a run that is overtaken.
   * @param {Element} [place]
   */
  repeat(pause, work, place) {
    let run = new AbortController();
    let timer = 0;
    const again = async (isAskedFor = true) => {
      clearTimeout(timer);
      run.abort();
      const own = (run = new AbortController());
      if (this.signal.aborted) return;
      const began = Date.now();
      if (isAskedFor) this.#wait(1);
      await this.attempt(() => work(own.signal), place);
      if (isAskedFor) this.#wait(-1);
      const wait = Math.max(typeof pause === "number" ? pause : pause(), 4 * (Date.now() - began));
      if (!own.signal.aborted && wait < Infinity) timer = setTimeout(whenSeen, wait);
    };
    const whenSeen = () => {
      if (document.hidden) timer = setTimeout(whenSeen, 500);
      else void again(false);
    };
    this.signal.addEventListener("abort", () => run.abort());
    void again();
    return () => again();
  }

  /** @param {number} change */
  #wait(change) {
    this.#awaited += change;
    if (!this.signal.aborted) this.frame.busy(this.#awaited > 0);
  }
}
