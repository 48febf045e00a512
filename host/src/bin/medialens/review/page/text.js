// A page as text. A long one is quick, since a block is split into words only when that is needed.

import { ask } from "./api.js";
import { fill, make } from "./dom.js";
import { locator } from "./lines.js";
import { loadImage } from "./picture.js";

/** @import { View } from "./viewer.js" */

const BLOCK_LINES = 200;
const MAX_PICTURES = 12;

/**
 * @param {string} address
 * @param {string} query
 * @returns {Promise<View>}
 */
export async function loadText(address, query) {
  /** @type {{text: string, pictures: number}} */
  const { text, pictures } = await ask(`${address}/text?${query}`);
  const indices = Array.from({ length: Math.min(pictures, MAX_PICTURES) }, (_, index) => index);
  const images = await Promise.all(indices.map((index) => loadImage(`${address}/picture?index=${index}&${query}`)));
  const lines = text.trimEnd().split("\n");
  const blocks = Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, at) => {
    const own = lines.slice(at * BLOCK_LINES, (at + 1) * BLOCK_LINES);
    const element = make("div", { onpointerenter: () => split() }, `${own.join("\n")}\n`);
    const split = () => (element.childElementCount ? element : fill(element, own.map(drawLine)));
    return { element, split };
  });
  blocks[0]?.split();
  const element = fill(make("div", { className: "text" }), [...images, ...blocks.map((block) => block.element)]);
  const locate = locator(lines);
  return {
    element,
    light(evidence) {
      element.querySelector(".lit")?.classList.remove("lit");
      const at = evidence ? locate(evidence) : -1;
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
