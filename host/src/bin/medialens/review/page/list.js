// The list of records. Only the rows in sight exist, so their number does not matter.

import { count, fill, find, make } from "./dom.js";
import { byNeed, withNewRecords } from "./order.js";
import { matcher, searchText, shortNames } from "./search.js";

/** @import { Summary } from "./api.js" */

const ROW_HEIGHT = 50;

/** @type {Partial<Record<Summary["state"], [className: string, text: string]>>} */
const BADGES = {
  failed: ["bad", "failed"],
  duplicate: ["doubtful", "duplicate"],
  checked: ["good", "checked"],
  excluded: ["plain", "left out"],
};

export class List {
  search = find("search", HTMLInputElement);
  #scroller = find("list", HTMLElement);
  #rows = find("rows", HTMLElement);
  /** @type {Map<number, Summary & {searched: string}>} */
  #all = new Map();
  /** @type {Map<number, string | undefined>} */
  #titles = new Map();
  /** @type {number[]} As it was at the start: rows do not move under a person. */
  #order = [];
  /** @type {number[]} Those of them that the search finds. */
  #shown = [];
  #current = -1;

  constructor() {
    this.search.addEventListener("input", () => {
      this.#filter([]);
      this.#scroller.scrollTop = 0;
    });
    this.#scroller.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.select(this.#current)).observe(this.#scroller);
  }

  /**
   * @param {number[]} ids Of all records, as the output has them.
   * @param {Summary[]} changed
   */
  update(ids, changed) {
    const isRenamed = changed.some((it) => this.#all.get(it.id)?.name !== it.name);
    for (const summary of changed)
      this.#all.set(summary.id, { ...summary, searched: `${searchText(summary)} ${BADGES[summary.state]?.[1] ?? ""}` });
    const all = ids.flatMap((id) => this.#all.get(id) ?? []);
    this.#order = this.#order.length ? withNewRecords(this.#order, ids) : byNeed(all);
    if (isRenamed) this.#titles = new Map(shortNames(all.map((it) => it.name)).map((it, at) => [ids[at] ?? -1, it]));
    find("progress", HTMLElement).textContent = progress(all);
    this.#filter(this.#shown);
  }

  /** @param {number} id */
  summary(id) {
    return this.#order.includes(id) ? this.#all.get(id) : undefined;
  }

  /** @param {number} id */
  select(id) {
    this.#current = id;
    const top = this.#shown.indexOf(id) * ROW_HEIGHT;
    const lowest = top + ROW_HEIGHT - this.#scroller.clientHeight;
    if (top >= 0) this.#scroller.scrollTop = Math.min(top, Math.max(lowest, this.#scroller.scrollTop));
    this.#draw();
  }

  first() {
    return this.#shown.at(0);
  }

  /** @param {1 | -1} step */
  neighbour(step) {
    return this.#shown[this.#shown.indexOf(this.#current) + step];
  }

  /** The next record with work in it. Failed ones that were passed over do not come round again. */
  nextOpen() {
    const hasDoubts = (/** @type {number} */ id) => id !== this.#current && this.#all.get(id)?.doubts;
    const later = this.#shown.slice(this.#shown.indexOf(this.#current) + 1);
    return later.find((id) => hasDoubts(id) || this.#all.get(id)?.state === "failed") ?? this.#shown.find(hasDoubts);
  }

  /** @param {number[]} staying These are shown though an edit has taken them out of the search. */
  #filter(staying) {
    const [matches, stays] = [matcher(this.search.value), new Set(staying)];
    this.#shown = this.#order.filter((id) => stays.has(id) || matches(this.#all.get(id)?.searched ?? ""));
    this.#draw();
  }

  #draw() {
    this.#rows.style.height = `${this.#shown.length * ROW_HEIGHT}px`;
    const from = Math.max(0, Math.floor(this.#scroller.scrollTop / ROW_HEIGHT) - 5);
    const to = from + Math.ceil(this.#scroller.clientHeight / ROW_HEIGHT) + 10;
    const visible = this.#shown.slice(from, to).flatMap((id) => this.#all.get(id) ?? []);
    const rows = visible.map((summary, at) => this.#row(summary, from + at));
    fill(this.#rows, rows.length ? rows : [make("p", {}, "No record matches.")]);
  }

  /**
   * @param {Summary} summary
   * @param {number} position
   */
  #row({ id, name, state, doubts, values, error }, position) {
    const [tone, text] = BADGES[state] ?? ["doubtful", doubts ? String(doubts) : ""];
    const row = make(
      "div",
      { className: "record", title: name, ariaCurrent: String(id === this.#current) },
      make("b", {}, this.#titles.get(id) ?? name),
      text !== "" && make("span", { className: `badge ${tone}` }, text),
      make("small", {}, error ?? values.slice(0, 120)),
    );
    Object.assign(row.dataset, { command: "open", argument: id });
    Object.assign(row.style, { top: `${position * ROW_HEIGHT}px`, height: `${ROW_HEIGHT - 2}px` });
    return row;
  }
}

/** @param {Summary[]} all */
function progress(all) {
  const doubts = all.reduce((sum, it) => sum + it.doubts, 0);
  const others = /** @type {const} */ (["failed", "excluded"]).flatMap((state) => {
    const number = all.filter((it) => it.state === state).length;
    return number ? `${number} ${BADGES[state]?.[1]}` : [];
  });
  return [
    count(all.length, "record"),
    doubts ? `${count(doubts, "doubt")} to check` : "no doubts left",
    ...others,
  ].join(" · ");
}
