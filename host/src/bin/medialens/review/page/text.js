// A page as text. A long one is quick, since a block is split into words only when that is needed.

import { ask } from "./api.js";
import { fill, make } from "./dom.js";

/** @import { Evidence } from "./api.js" */
/** @import { View } from "./viewer.js" */

const BLOCK_LINES = 200;

/**
 * @param {string} address
 * @param {string} query
 * @returns {Promise<View>}
 */
export async function loadText(address, query) {
  /** @type {string} */
  const text = await ask(`${address}/text${query}`);
  const lines = text.trimEnd().split("\n");
  const blocks = Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, at) => {
    const own = lines.slice(at * BLOCK_LINES, (at + 1) * BLOCK_LINES);
    const element = make("div", { onpointerenter: () => split() }, `${own.join("\n")}\n`);
    const split = () => (element.childElementCount ? element : fill(element, own.map(drawLine)));
    return { element, split };
  });
  blocks[0]?.split();
  const element = fill(
    make("div", { className: "text" }),
    blocks.map((block) => block.element),
  );
  const keys = lines.map(key);
  return {
    element,
    light(evidence) {
      element.querySelector(".lit")?.classList.remove("lit");
      const at = evidence ? locate(keys, evidence) : -1;
      const line = blocks[Math.floor(at / BLOCK_LINES)]?.split().children[at % BLOCK_LINES];
      line?.classList.add("lit");
      return line instanceof HTMLElement ? line : undefined;
    },
  };
}

/** @param {string} line */
function drawLine(line) {
  const pieces = line.split(/(\S+)/).map((piece, at) => (at % 2 ? make("span", { className: "word" }, piece) : piece));
  return fill(make("div", { className: "line" }), pieces);
}

/**
 * The line that evidence cites, or -1. Blank lines and the marks of a table shift the numbers, so
 * this goes by what the line says, and by its number only among several that say the same.
 * @param {string[]} keys
 * @param {Evidence} evidence
 */
function locate(keys, { text = "", line = 1 }) {
  const wanted = key(text);
  const matching = (/** @type {(own: string) => boolean} */ test) => keys.flatMap((own, at) => (test(own) ? at : []));
  const same = wanted ? matching((own) => own === wanted) : [];
  const found = same.length || !wanted ? same : matching((own) => own.includes(wanted));
  return found.sort((a, b) => Math.abs(a + 1 - line) - Math.abs(b + 1 - line))[0] ?? -1;
}

/** @param {string} line */
function key(line) {
  return line.replace(/[^\p{L}\p{N}]/gu, "");
}
