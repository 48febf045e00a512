// The buttons for the edits that the program offers.

import { commandButton } from "./dom.js";

/** @import { Edit, Offer } from "./api.js" */

/** @typedef {{id: number, revision: number, field?: string}} Place */

/** @type {Record<string, string>} */
const KEYS = { accept_check: "Alt A", exclude: "Alt L", include: "Alt L", keep_duplicate: "Alt K" };

/**
 * The argument of the command `take`. A click may wait its turn, so it says which form it was made on.
 * @param {Edit} edit
 * @param {Place} place
 */
export function addressed(edit, { id, revision, field }) {
  return JSON.stringify({ id, edit: { ...edit, field, revision } });
}

/**
 * Those without a key of their own are numbered.
 * @param {Offer[]} offers
 * @param {Place} place
 */
export function offerButtons(offers, place) {
  return offers.map(({ label, edit }, at) => {
    const argument = addressed(edit, place);
    const button = commandButton(
      { command: "take", argument },
      label,
      KEYS[edit.action] ?? (at < 9 ? `Alt ${at + 1}` : ""),
    );
    button.value = KEYS[edit.action] ? edit.action : String(at + 1);
    return button;
  });
}

/**
 * What the first button in the first of these elements would do that has this number or this action.
 * @param {(Element | null | undefined)[]} elements
 * @param {string} key
 * @returns {string | undefined}
 */
export function offered(elements, key) {
  const buttons = elements.flatMap((it) => [...(it?.querySelectorAll("button") ?? [])]);
  return buttons.find((button) => button.value === key)?.dataset.argument;
}
