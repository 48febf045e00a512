// What the page says beside the fields: the checks, a message, and how far the output has followed.

import { ask, messageOf, Refusal } from "./api.js";
import { commandButton, fill, find, make, sentence } from "./dom.js";

/** @import { Check, Output } from "./api.js" */

const POLL_MS = 250;
const LOOKS = {
  passed: { className: "good", sign: "✓" },
  failed: { className: "bad", sign: "✕" },
  skipped: { className: "plain", sign: "–" },
};

let poll = 0;

/** @param {Check[]} checks */
export function showChecks(checks) {
  const items = checks.map(({ rule, status }) => {
    const { className, sign } = LOOKS[status];
    return make("li", { className, title: status }, `${sign} ${rule}`);
  });
  fill(find("checks", HTMLElement), items);
}

/** @param {string} text */
export function say(text) {
  fill(find("message", HTMLElement), [text]).className = "";
}

/** @param {unknown} error */
export function complain(error) {
  const readings = error instanceof Refusal ? error.readings : [];
  const buttons = readings.map((argument) => commandButton("chip", { command: "choose", argument }, argument));
  fill(find("message", HTMLElement), [sentence(messageOf(error)), ...buttons]).className = "is-refusal";
}

/** Asks until the output has every decision. */
export async function followOutput() {
  /** @type {Output} */
  const { name, is_behind, error } = await ask("output").catch((cause) => ({ error: messageOf(cause) }));
  const state = is_behind ? `Saved · writing ${name}…` : `${name} is up to date`;
  Object.assign(find("output", HTMLElement), { textContent: error ?? state, className: error ? "bad" : "plain" });
  clearTimeout(poll);
  if (is_behind) poll = setTimeout(followOutput, POLL_MS);
}
