// A recording's sound. A long one comes in pieces, of which the page holds one.

import { request } from "./api.js";
import { find } from "./dom.js";
import { complain } from "./status.js";

export class Player {
  #audio = find("player", HTMLAudioElement);
  #address = "";
  /** When the piece starts in the recording. */
  #start = 0;
  /** Pieces are loaded in the order in which they were asked for. */
  #loaded = Promise.resolve();

  constructor() {
    // A little past the end is in the next piece, or else the last one comes again and stays still.
    this.#audio.addEventListener("ended", () => this.playFrom(this.#start + this.#audio.duration + 0.01));
  }

  /** @param {string} address */
  open(address) {
    this.#address = address;
    this.#audio.hidden = false;
    this.#then(() => this.#load(0));
  }

  close() {
    this.#address = "";
    this.#audio.hidden = true;
    this.#audio.pause();
  }

  toggle() {
    if (this.#address && this.#audio.paused) this.#audio.play();
    else this.#audio.pause();
  }

  /** @param {number} seconds */
  playFrom(seconds) {
    const isInPiece = () => seconds >= this.#start && seconds < this.#start + this.#audio.duration;
    this.#then(async () => {
      if (!isInPiece()) await this.#load(seconds);
      if (!this.#address || !isInPiece()) return;
      this.#audio.currentTime = seconds - this.#start;
      // A browser plays nothing before the first key or click.
      await this.#audio.play().catch(() => {});
    });
  }

  /** @param {() => Promise<void>} step */
  #then(step) {
    this.#loaded = this.#loaded.then(() => (this.#address ? step() : undefined)).catch(complain);
  }

  /** @param {number} seconds */
  async #load(seconds) {
    const response = await request(`${this.#address}/sound?at_s=${seconds}`);
    URL.revokeObjectURL(this.#audio.src);
    this.#audio.src = URL.createObjectURL(await response.blob());
    this.#start = Number(response.headers.get("medialens-start-s"));
    await new Promise((resolve, reject) => {
      this.#audio.onloadedmetadata = resolve;
      this.#audio.onerror = () => reject(new Error("the browser cannot play this recording"));
    });
  }
}
