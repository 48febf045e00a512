// The list of records. Only the rows in sight exist, so their number does not matter.

import { count, fill, find, make } from "./dom.js";

/** @import { Summary } from "./api.js" */

const ROW_HEIGHT = 50;

export class List {
  search = find("search", HTMLInputElement);
  #scroller = find("list", HTMLElement);
  #rows = find("rows", HTMLElement);
  /** In the order of the run. */
  #all;
  /** Failed and doubtful ones first, as they were at the start: rows do not move under a person. */
  #order;
  /** Those of them that the search finds. */
  #shown;
  #current = -1;

  /** @param {Summary[]} summaries */
  constructor(summaries) {
    const rank = (/** @type {Summary} */ it) => (it.doubts ? 0 : it.error ? 1 : 2);
    this.#all = summaries;
    this.#order = summaries.toSorted((a, b) => rank(a) - rank(b)).map((it) => it.index);
    this.#shown = this.#order;
    this.search.addEventListener("input", () => this.#filter());
    this.#scroller.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.#scroller);
    this.update([]);
  }

  /** @param {Summary[]} changed */
  update(changed) {
    for (const summary of changed) this.#all[summary.index] = summary;
    const doubts = this.#all.reduce((sum, it) => sum + it.doubts, 0);
    const failed = this.#all.filter((it) => it.error).length;
    const parts = [count(this.#all.length, "record"), doubts ? `${count(doubts, "value")} to check` : "no doubts left"];
    find("progress", HTMLElement).textContent = [...parts, ...(failed ? [`${failed} failed`] : [])].join(" · ");
    this.#draw();
  }

  /** @param {number} index */
  select(index) {
    this.#current = index;
    const top = this.#shown.indexOf(index) * ROW_HEIGHT;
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
    const at = this.#shown.indexOf(this.#current);
    const later = this.#shown.slice(at + 1).find((index) => this.#all[index]?.doubts || this.#all[index]?.error);
    return later ?? this.#shown.find((index) => index !== this.#current && this.#all[index]?.doubts);
  }

  #filter() {
    const terms = fold(this.search.value).split(/\s+/);
    const matches = this.#all.map(({ name, values, error }) => {
      const text = fold(`${name} ${values} ${error ?? ""}`);
      return terms.every((term) => text.includes(term));
    });
    this.#shown = this.#order.filter((index) => matches[index]);
    this.#scroller.scrollTop = 0;
    this.#draw();
  }

  #draw() {
    this.#rows.style.height = `${this.#shown.length * ROW_HEIGHT}px`;
    const from = Math.max(0, Math.floor(this.#scroller.scrollTop / ROW_HEIGHT) - 5);
    const to = from + Math.ceil(this.#scroller.clientHeight / ROW_HEIGHT) + 10;
    const visible = this.#shown.slice(from, to).flatMap((index) => this.#all[index] ?? []);
    const rows = visible.map((summary, at) => this.#row(summary, from + at));
    fill(this.#rows, rows.length ? rows : [make("p", {}, "No record matches.")]);
  }

  /**
   * @param {Summary} summary
   * @param {number} position
   */
  #row(summary, position) {
    const { index, name, values, error } = summary;
    const row = make(
      "div",
      { className: "record", title: name, ariaCurrent: String(index === this.#current) },
      make("b", {}, name.split("/").at(-1) || name),
      badge(summary),
      make("small", {}, error ?? values.slice(0, 120)),
    );
    Object.assign(row.dataset, { command: "open", argument: index });
    Object.assign(row.style, { top: `${position * ROW_HEIGHT}px`, height: `${ROW_HEIGHT - 2}px` });
    return row;
  }
}

/** @param {Summary} summary */
function badge({ error, doubts, is_corrected, is_duplicate }) {
  if (error) return make("span", { className: "badge bad" }, "failed");
  if (doubts) return make("span", { className: "badge doubtful" }, String(doubts));
  if (is_duplicate) return make("span", { className: "badge plain" }, "duplicate");
  return is_corrected && make("span", { className: "badge good" }, "checked");
}

/**
 * Without case and accents.
 * @param {string} text
 */
function fold(text) {
  return text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
}
