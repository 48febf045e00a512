// What the page says beside the fields: the notices about the record, and a message.

import { messageOf } from "./api.js";
import { fill, find, make } from "./dom.js";
import { offerButtons } from "./offers.js";

/** @import { Form, Notice } from "./api.js" */

/**
 * @param {Notice[]} notices
 * @param {Form} [form] Without it they are about what is being typed, and offer nothing yet.
 */
export function showNotices(notices, form) {
  const drawn = notices.map(({ tone, text, offers }) =>
    make("div", { className: `notice ${tone}` }, make("p", {}, text), ...(form ? offerButtons(offers, form) : [])),
  );
  fill(find("notices", HTMLElement), drawn);
}

/** @param {string} text */
export function say(text) {
  fill(find("message", HTMLElement), [text]).className = "";
}

/**
 * @param {unknown} error
 * @param {HTMLElement[]} buttons
 */
export function complain(error, buttons = []) {
  fill(find("message", HTMLElement), [make("p", {}, messageOf(error)), ...buttons]).className = "is-refusal";
}

/**
 * Moves the focus among the readings of what was refused.
 * @param {1 | -1} step
 */
export function focusReading(step) {
  const buttons = [...find("message", HTMLElement).querySelectorAll("button")];
  const at = buttons.findIndex((it) => it.matches(":focus"));
  buttons.at((at + step) % buttons.length)?.focus();
}
