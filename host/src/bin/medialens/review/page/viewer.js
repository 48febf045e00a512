// The record's document: which input and page are shown, how large, and what is lit on them.

import { ask, messageOf } from "./api.js";
import { fill, find, make } from "./dom.js";
import { loadPicture } from "./picture.js";
import { Player } from "./player.js";
import { shortNames } from "./search.js";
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
  /** @type {Form | undefined} */
  #form;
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
  /** @type {Promise<void> | undefined} */
  #loading;

  constructor() {
    this.#inputs.addEventListener("change", () => {
      this.#input = this.#inputs.selectedIndex;
      this.#page = this.#ownPages[0] ?? 1;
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
   * @param {Form} form
   */
  open(form) {
    const [before, { name, sources, main, pages }] = [this.#form, form];
    this.#form = form;
    if (before?.id === form.id && before.name === name) return;
    [this.#input, this.#page] = [main, pages[0] ?? 1];
    Object.assign(find("name", HTMLElement), { textContent: name, title: name });
    const options = shortNames(sources).map((source) => make("option", {}, source));
    fill(this.#inputs, options).hidden = sources.length < 2;
  }

  /** @param {Evidence | null} evidence */
  point(evidence) {
    this.#evidence = evidence;
    if (evidence?.page) {
      [this.#input, this.#page] = [Math.max(0, this.#form?.sources.indexOf(evidence.source ?? "") ?? 0), evidence.page];
    }
    this.#show();
  }

  /**
   * Where the input that is shown prints the value of a field.
   * @param {string} field
   * @returns {Promise<Evidence | null>}
   */
  placeOf(field) {
    return ask(`${this.#address}/place?${new URLSearchParams({ field })}`).catch(() => null);
  }

  /** The page that is shown, once it is. */
  async shown() {
    await this.#loading;
    return { source: this.#form?.sources[this.#input], page: this.#page };
  }

  /** @param {1 | -1} step */
  async turnPage(step) {
    await this.#loading;
    this.#page = this.#ownPages[this.#ownPages.indexOf(this.#page) + step] ?? this.#page;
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
    return `records/${this.#form?.id}/inputs/${this.#input}`;
  }

  get #wanted() {
    return `${this.#address} ${this.#page}`;
  }

  /** The others of a file that is split belong to other records. */
  get #ownPages() {
    const { main, pages = [] } = this.#form ?? {};
    return this.#input === main && pages.length ? pages : Array.from({ length: this.#pages }, (_, at) => at + 1);
  }

  #show() {
    if (this.#shown === this.#wanted && !this.#loading) return this.#mark();
    this.#loading ??= this.#loadWanted();
  }

  /** One page is loaded at a time, so those that a person passes quickly are never asked for. */
  async #loadWanted() {
    this.stage.ariaBusy = "true";
    do {
      this.#shown = this.#wanted;
      this.#view = await this.#load(this.#address, this.#page).catch(failure);
    } while (this.#shown !== this.#wanted);
    this.stage.replaceChildren(this.#view.element);
    this.stage.scrollTo(0, 0);
    [this.#loading, this.stage.ariaBusy] = [undefined, "false"];
    this.#mark();
  }

  /** Says which page this is, and lights the evidence if that is on it. */
  #mark() {
    const [own, shown] = [this.#ownPages, this.#form?.sources[this.#input]];
    this.#inputs.selectedIndex = this.#input;
    find("pager", HTMLElement).hidden = own.length < 2;
    find("page", HTMLElement).textContent = `${this.#page} / ${own.at(-1)}`;
    const split = find("split", HTMLButtonElement);
    split.hidden = !this.#form?.can_split || (own.length < 2 && this.#form.sources.length < 3);
    split.classList.toggle("is-idle", this.#page === own[0] && this.#input === this.#form?.main);

    const { page, source = shown } = this.#evidence ?? {};
    this.#reveal(this.#view?.light(page === this.#page && source === shown ? this.#evidence : null));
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
    const query = pages ? `page=${page}` : "";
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
  return { element: make("p", {}, `It cannot be shown. ${messageOf(error)}`), light: () => undefined };
}
