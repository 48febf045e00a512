// Follows what happens elsewhere: other tabs' decisions, what lessons improve, and the output.

import { ask } from "./api.js";
import { showReachable } from "./dialogs.js";
import { count, find } from "./dom.js";

/** @import { Changes } from "./api.js" */
/** @import { List } from "./list.js" */

const POLL_MS = 400;

export class Follower {
  #list;
  /** @type {number | undefined} */
  #revision;

  /** @param {List} list */
  constructor(list) {
    this.#list = list;
  }

  async update() {
    /** @type {Changes} */
    const { revision, order, summaries, improved, doubted, output } = await ask(
      this.#revision === undefined ? "changes" : `changes?since=${this.#revision}`,
    );
    // A later answer may have come first.
    if (revision < (this.#revision ?? 0)) return;
    this.#revision = revision;
    if (order) this.#list.update(order, summaries);
    const effects = [
      improved > 0 && `improved ${count(improved, "other record")}`,
      doubted > 0 && `put ${count(doubted, "other record")} in doubt`,
    ].filter(Boolean);
    const textContent = effects.length ? `Your decisions ${effects.join(" and ")}.` : "";
    Object.assign(find("improved", HTMLElement), { textContent, className: doubted ? "doubtful" : "good" });
    Object.assign(find("output", HTMLElement), {
      textContent: output.text,
      className: output.has_failed ? "bad" : "plain",
    });
  }

  /**
   * Asks again and again, since a browser allows too few connections for each tab to hold one open.
   * @param {() => void} onUpdate
   */
  async follow(onUpdate) {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      const isReachable = await this.update().then(
        () => true,
        () => false,
      );
      if (!showReachable(isReachable)) return;
      if (isReachable) onUpdate();
    }
  }
}
