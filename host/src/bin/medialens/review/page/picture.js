// A page as a picture, with its words laid over it.

import { ask, messageOf, request } from "./api.js";
import { fill, make } from "./dom.js";

/** @import { Box, Word } from "./api.js" */
/** @import { View } from "./viewer.js" */

/**
 * @param {string} address
 * @param {string} query
 * @returns {Promise<View>}
 */
export async function loadPicture(address, query) {
  /** @type {Promise<{words: Word[], turns: number, problem?: string}>} */
  const reading = ask(`${address}/words?${query}`).catch((cause) => ({
    words: [],
    turns: 0,
    problem: messageOf(cause),
  }));
  const [image, { words, turns, problem }] = await Promise.all([loadImage(`${address}/picture?${query}`), reading]);
  const [width, height] = [image.naturalWidth, image.naturalHeight];
  const isSideways = turns % 2 === 1;
  image.classList.toggle("sideways", isSideways);
  image.style.rotate = `${turns * 90}deg`;

  const lit = make("div", { className: "lit" });
  const spans = words.flatMap(({ text, box }) => (box ? placed(make("span", { className: "word" }, text), box) : []));
  const sheet = fill(make("div", { className: "sheet" }), [image, ...spans]);
  sheet.style.aspectRatio = isSideways ? `${height} / ${width}` : `${width} / ${height}`;
  const remark = problem
    ? make("p", { className: "remark doubtful" }, `Its words cannot be clicked: ${problem}`)
    : null;
  return {
    element: make("div", {}, remark, sheet),
    light(evidence) {
      lit.remove();
      return evidence?.box && sheet.appendChild(placed(lit, evidence.box));
    },
  };
}

/**
 * It is fetched, since an `img` would not say why it failed.
 * @param {string} address
 */
export async function loadImage(address) {
  const src = URL.createObjectURL(await (await request(address)).blob());
  const image = make("img", { src, alt: "The page" });
  await image.decode().finally(() => URL.revokeObjectURL(src));
  return image;
}

/**
 * @param {HTMLElement} element
 * @param {Box} box
 */
function placed(element, [left, top, right, bottom]) {
  element.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${share * 100}%`).join(" ");
  return element;
}
