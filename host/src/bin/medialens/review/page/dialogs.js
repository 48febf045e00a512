// The keys, and the ways in which a review ends.

import { ask } from "./api.js";
import { count, fill, find, make } from "./dom.js";
import { KEYS } from "./keys.js";

/** @import { Report } from "./api.js" */

/** @type {"open" | "finishing" | "unwritten" | "unreachable" | "over"} */
let state = "open";

export function showKeys() {
  const entries = KEYS.flatMap(([label, purpose]) => [make("dt", {}, label), make("dd", {}, purpose)]);
  fill(find("keys", HTMLElement), entries);
  find("help", HTMLDialogElement).showModal();
}

/** Waits for the output, and names what is not in it. */
export async function finish(anyway = false) {
  show("finishing", "Finishing…", paragraph("Your last decisions are being written."));
  /** @type {Report | undefined} */
  const report = await ask("finish", { anyway }).catch(() => undefined);
  if (!report) return showUnreachable();
  const { output, missing, open } = report;
  const written = make("p", { className: output.has_failed ? "remark bad" : "" }, output.text);
  if (output.has_failed && !anyway) {
    const choices = make(
      "div",
      { className: "choices" },
      make("button", { className: "primary", onclick: () => finish() }, "Try again"),
      make("button", { onclick: close }, "Go back"),
      make("button", { onclick: () => finish(true) }, "Finish without it"),
    );
    return show("unwritten", "Your decisions are not in the output yet", written, choices);
  }
  const lines = missing.map((it) => make("li", {}, it));
  return show(
    "over",
    "The review is over",
    written,
    output.has_failed && paragraph("Your decisions are saved, and the same command writes them when it is run again."),
    open > 0 && paragraph(`${count(open, "doubt")} ${open === 1 ? "is" : "are"} left, and marked in the output.`),
    missing.length > 0 && make("h3", {}, "Not in the output"),
    missing.length > 0 && fill(make("ul", {}), lines),
    paragraph("You can close this tab."),
  );
}

/**
 * Tells the person if the program has gone, or is back. It says whether to go on asking.
 * @param {boolean} isReachable
 */
export function showReachable(isReachable) {
  if (!isReachable && (state === "open" || state === "unwritten")) showUnreachable();
  if (isReachable && state === "unreachable") close();
  return state !== "over";
}

function showUnreachable() {
  const why = "It was finished elsewhere, or medialens has stopped. What was saved is kept.";
  show("unreachable", "The review has ended", paragraph(why), paragraph("Run the same command again to go on."));
}

/**
 * @param {typeof state} next
 * @param {string} title
 * @param {(Node | false)[]} content
 */
function show(next, title, ...content) {
  const dialog = find("ending", HTMLDialogElement);
  state = next;
  dialog.replaceChildren(make("div", {}, make("h2", {}, title), ...content));
  dialog.showModal();
  dialog.querySelector("button")?.focus();
}

function close() {
  state = "open";
  find("ending", HTMLDialogElement).close();
}

/** @param {string} text */
function paragraph(text) {
  return make("p", {}, text);
}
