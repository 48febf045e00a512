// Keys, in the order in which they were pressed. One that comes while the page is busy waits, and
// then acts where the focus is by that time.

import { commandFor, isTyping, REPEATED, staysInValue } from "./keys.js";

/** @import { Place } from "./keys.js" */
/** @import { Queue } from "./queue.js" */

/** @type {Record<string, string>} */
const EDITS = { Backspace: "delete", Delete: "forwardDelete", Enter: "insertLineBreak" };

/**
 * @param {Queue} queue
 * @param {(command: string, event: KeyboardEvent) => unknown} run
 * @param {(event: Event) => void} prepareTyping It throws if the key must not go where the focus is.
 */
export function listenToKeys(queue, run, prepareTyping) {
  /** @param {KeyboardEvent} event */
  const act = (event) => {
    const command = commandHere(event);
    if (command) return run(command, event);
    if (!isTyping(event)) return undefined;
    prepareTyping(event);
    return type(event);
  };
  document.addEventListener("keydown", (event) => {
    if (event.isComposing || document.querySelector("dialog[open]")) return;
    const command = queue.isBusy ? (commandHere(event) ?? commandFor(event, "field")) : commandHere(event);
    const waits = isTyping(event) && (queue.isBusy || placeOfFocus() === "readings") && !isPress(event, queue);
    if (!command && !waits) return;
    event.preventDefault();
    if (event.repeat && command && (queue.isBusy || !REPEATED.has(command))) return;
    if (command === "search") queue.add(() => act(event));
    else queue.follow(() => act(event));
  });
  document.addEventListener("paste", (event) => {
    if (!queue.isBusy) return;
    const text = event.clipboardData?.getData("text") ?? "";
    event.preventDefault();
    queue.follow(() => {
      prepareTyping(event);
      document.execCommand("insertText", false, text);
    });
  });
}

/** @returns {Place} */
export function placeOfFocus() {
  const focused = document.activeElement;
  if (focused?.matches("#search")) return "search";
  if (focused?.matches("#stage")) return "page";
  if (focused?.matches("#message button")) return "readings";
  return focused?.matches("button, select, audio") ? "control" : "field";
}

/**
 * Whether it is the space bar on a button that is in sight.
 * @param {KeyboardEvent} event
 * @param {Queue} queue
 */
function isPress({ key, target }, queue) {
  return key === " " && target instanceof HTMLButtonElement && !queue.isBusy;
}

/** @param {KeyboardEvent} event */
function commandHere(event) {
  const focused = document.activeElement;
  if (focused instanceof HTMLTextAreaElement && !event.altKey && staysInValue(event.key, focused)) return undefined;
  return commandFor(event, placeOfFocus());
}

/**
 * Does what the browser would have done. `execCommand` alone keeps the undo of the search box.
 * @param {KeyboardEvent} event
 */
function type({ key, ctrlKey, metaKey, altKey }) {
  const control = document.activeElement;
  if (!(control instanceof HTMLTextAreaElement || control instanceof HTMLInputElement)) return;
  const [start, end] = [control.selectionStart ?? 0, control.selectionEnd ?? 0];
  const step = Number(start === end);
  const caret = { Home: 0, End: control.value.length, ArrowLeft: Math.max(0, start - step), ArrowRight: end + step }[
    key
  ];
  if (caret !== undefined) control.setSelectionRange(caret, caret);
  else if ((ctrlKey || metaKey) && !altKey) control.select();
  else document.execCommand(EDITS[key] ?? "insertText", false, key);
}
