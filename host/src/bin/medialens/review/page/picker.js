// Choosing words on the page, with the pointer or with the arrow keys.

export class Picker {
  #stage;
  #onPick;
  /** @type {Element | undefined} Where the choice starts. */
  #anchor;
  /** @type {Element | undefined} Where it ends. */
  #head;

  /**
   * @param {HTMLElement} stage
   * @param {(text: string, click?: Event) => void} onPick
   */
  constructor(stage, onPick) {
    this.#stage = stage;
    this.#onPick = onPick;
    stage.addEventListener("mousedown", (event) => {
      // The focus stays in the field, so that Enter saves it. The scroll bars are left alone.
      if (event.target !== stage) event.preventDefault();
      if (event.button === 0) this.#choose(wordAt(event), event.shiftKey, event);
    });
    stage.addEventListener("mouseover", (event) => {
      if (event.buttons === 1 && this.#anchor) this.#choose(wordAt(event), true, event);
    });
  }

  /** Gives the arrow keys to the page, starting at the word nearest to what is lit. */
  start() {
    const { left, top } = (this.#stage.querySelector(".lit") ?? this.#stage).getBoundingClientRect();
    this.#stage.focus();
    this.#choose(nearest(this.#words(), left, top), false);
  }

  /** @param {KeyboardEvent} arrow */
  move({ key, shiftKey }) {
    this.#choose(this.#neighbour(key), shiftKey);
    this.#head?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  clear() {
    for (const word of this.#stage.querySelectorAll(".picked")) word.classList.remove("picked");
    [this.#anchor, this.#head] = [undefined, undefined];
  }

  /**
   * @param {Element | undefined} word
   * @param {boolean} extend
   * @param {Event} [click]
   */
  #choose(word, extend, click) {
    if (!word) return;
    const anchor = extend && this.#anchor?.isConnected ? this.#anchor : word;
    this.clear();
    [this.#anchor, this.#head] = [anchor, word];
    const words = this.#words();
    const ends = [words.indexOf(anchor), words.indexOf(word)];
    const chosen = words.slice(Math.min(...ends), Math.max(...ends) + 1);
    for (const one of chosen) one.classList.add("picked");
    this.#onPick(chosen.map((one) => one.textContent).join(" "), click);
  }

  /** @param {string} arrow */
  #neighbour(arrow) {
    const words = this.#words();
    if (!this.#head?.isConnected) return words[0];
    if (arrow === "ArrowLeft") return words[words.indexOf(this.#head) - 1];
    if (arrow === "ArrowRight") return words[words.indexOf(this.#head) + 1];
    const { left, top, height } = this.#head.getBoundingClientRect();
    const sign = arrow === "ArrowDown" ? 1 : -1;
    const beyond = words.filter((word) => (word.getBoundingClientRect().top - top) * sign > height / 2);
    return nearest(beyond, left, top);
  }

  #words() {
    return [...this.#stage.querySelectorAll(".word")];
  }
}

/** @param {Event} event */
function wordAt({ target }) {
  return target instanceof Element && target.matches(".word") ? target : undefined;
}

/**
 * A nearer line counts for more than a nearer column.
 * @param {Element[]} words
 * @param {number} x
 * @param {number} y
 */
function nearest(words, x, y) {
  const distances = words.map((word) => {
    const { left, top } = word.getBoundingClientRect();
    return Math.abs(left - x) + 4 * Math.abs(top - y);
  });
  return words[distances.indexOf(distances.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY))];
}
