// The record's document: which input and page are shown, how large, and what is lit on them.

import { ask, messageOf } from "./api.js";
import { fill, find, make, sentence } from "./dom.js";
import { loadPicture } from "./picture.js";
import { Player } from "./player.js";
import { loadText } from "./text.js";

/** @import { Evidence, Form, Outline } from "./api.js" */

/**
 * One page. Its words are elements of the class `word`.
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(evidence: Evidence | null) => HTMLElement | undefined} light Gives what it has lit.
 */

const [MIN_ZOOM, MAX_ZOOM] = [0.3, 8];

export class Viewer {
  stage = find("stage", HTMLElement);
  player = new Player();
  #inputs = find("inputs", HTMLSelectElement);
  #record = -1;
  /** @type {string[]} */
  #sources = [];
  #input = 0;
  #page = 1;
  #pages = 1;
  #zoom = 1;
  /** @type {Evidence | null} */
  #evidence = null;
  /** @type {View | undefined} */
  #view;
  /** Which page that is. */
  #shown = "";
  #isLoading = false;

  constructor() {
    this.#inputs.addEventListener("change", () => {
      [this.#input, this.#page] = [this.#inputs.selectedIndex, 1];
      this.#show();
    });
    this.stage.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY / 300));
    });
  }

  /**
   * Nothing is loaded before `point` has said where to look.
   * @param {number} record
   * @param {Form} form
   */
  open(record, { name, sources, page }) {
    if (record === this.#record) return;
    [this.#record, this.#sources, this.#input, this.#page] = [record, sources, 0, page ?? 1];
    Object.assign(find("name", HTMLElement), { textContent: name, title: name });
    fill(
      this.#inputs,
      sources.map((source) => make("option", {}, source)),
    ).hidden = sources.length < 2;
  }

  /** @param {Evidence | null} evidence */
  point(evidence) {
    this.#evidence = evidence;
    if (evidence?.page) {
      [this.#input, this.#page] = [Math.max(0, this.#sources.indexOf(evidence.source ?? "")), evidence.page];
    }
    this.#show();
  }

  /** @param {1 | -1} step */
  turnPage(step) {
    this.#page = Math.min(this.#pages, Math.max(1, this.#page + step));
    this.#show();
  }

  /** @param {number} factor */
  zoomBy(factor) {
    const { stage } = this;
    const across = (stage.scrollLeft + stage.clientWidth / 2) / stage.scrollWidth;
    const down = (stage.scrollTop + stage.clientHeight / 2) / stage.scrollHeight;
    this.#zoom = Math.min(MAX_ZOOM, Math.max(MIN_ZOOM, this.#zoom * factor));
    stage.style.setProperty("--zoom", String(this.#zoom));
    stage.scrollTo(
      across * stage.scrollWidth - stage.clientWidth / 2,
      down * stage.scrollHeight - stage.clientHeight / 2,
    );
    find("zoom", HTMLElement).textContent = `${Math.round(this.#zoom * 100)}%`;
    this.#reveal(stage.querySelector(".lit"));
  }

  zoomToFit() {
    this.zoomBy(1 / this.#zoom);
  }

  get #address() {
    return `records/${this.#record}/inputs/${this.#input}`;
  }

  get #wanted() {
    return `${this.#address} ${this.#page}`;
  }

  /** One page is loaded at a time, so those that a person passes quickly are never asked for. */
  async #show() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    while (this.#shown !== this.#wanted) {
      this.stage.ariaBusy = "true";
      this.#shown = this.#wanted;
      this.#view = await this.#load(this.#address, this.#page).catch(failure);
      this.stage.replaceChildren(this.#view.element);
      this.stage.scrollTo(0, 0);
    }
    [this.#isLoading, this.stage.ariaBusy, this.#inputs.selectedIndex] = [false, "false", this.#input];
    find("pager", HTMLElement).hidden = this.#pages < 2;
    find("page", HTMLElement).textContent = `${this.#page} / ${this.#pages}`;

    const { page, source = this.#sources[this.#input] } = this.#evidence ?? {};
    const here = page === this.#page && source === this.#sources[this.#input] ? this.#evidence : null;
    this.#reveal(this.#view?.light(here));
    if (this.#evidence?.time_s !== undefined) this.player.playFrom(this.#evidence.time_s);
  }

  /**
   * @param {string} address
   * @param {number} page
   * @returns {Promise<View>}
   */
  async #load(address, page) {
    this.#pages = 1;
    this.player.close();
    /** @type {Outline} */
    const { view, pages } = await ask(address);
    this.#pages = pages ?? 1;
    const query = pages ? `?page=${page}` : "";
    if (view === "recording") this.player.open(address);
    return view === "picture" ? loadPicture(address, query) : loadText(address, query);
  }

  /**
   * Scrolls to an element, unless it is well in sight.
   * @param {Element | null | undefined} element
   */
  #reveal(element) {
    if (!element) return;
    const [it, frame] = [element.getBoundingClientRect(), this.stage.getBoundingClientRect()];
    const isInSight = it.top > frame.top + 40 && it.bottom < frame.bottom - 40;
    if (isInSight && it.left >= frame.left && it.right <= frame.right) return;
    element.scrollIntoView({ block: "center", inline: "center" });
  }
}

/**
 * @param {unknown} error
 * @returns {View}
 */
function failure(error) {
  return { element: make("p", {}, sentence(`it cannot be shown: ${messageOf(error)}`)), light: () => undefined };
}
