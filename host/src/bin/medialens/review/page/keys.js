// The keys. The focus is nearly always in a field, so no plain letter is one.

import { fill, find, make } from "./dom.js";

/**
 * What the keys are called and do, and the command for each chord. A letter with Alt goes by its
 * place on the keyboard, since on a Mac it types another character.
 * @type {[label: string, purpose: string, commands: Record<string, string>][]}
 */
const KEYS = [
  ["Enter", "Accept or save the value, and go to the next doubt", { Enter: "confirm" }],
  ["↑ ↓, Tab", "Go to another field", { ArrowUp: "previousField", ArrowDown: "nextField" }],
  ["Alt ↑ ↓", "Go to another record", { "Alt ArrowUp": "previousRecord", "Alt ArrowDown": "nextRecord" }],
  ["Esc", "Drop what you have typed", { Escape: "revert" }],
  ["Shift Enter", "Start a new line in a value", {}],
  ["Alt R", "Take the runner-up", { "Alt KeyR": "takeRunnerUp" }],
  ["Alt W", "Pick words on the page with the arrows; Shift takes more", { "Alt KeyW": "pick" }],
  ["Alt N, Alt X", "Add a row, or remove this one", { "Alt KeyN": "addRow", "Alt KeyX": "removeRow" }],
  ["Ctrl Z", "Undo", { "Ctrl z": "undo" }],
  ["Ctrl K", "Search", { "Ctrl k": "search" }],
  ["Alt , .", "Turn the page", { "Alt Comma": "previousPage", "Alt Period": "nextPage" }],
  [
    "Alt I, O, 0",
    "Zoom in, out, and to fit",
    { "Alt KeyI": "zoomIn", "Alt KeyO": "zoomOut", "Alt Digit0": "zoomToFit" },
  ],
  ["Alt P", "Play or pause a recording", { "Alt KeyP": "play" }],
  ["F1", "Show these keys", { F1: "help" }],
];

const COMMANDS = new Map(KEYS.flatMap(([, , commands]) => Object.entries(commands)));

/**
 * The command that a key stands for where it was pressed, if any.
 * @param {KeyboardEvent} event
 */
export function commandFor(event) {
  const { target, key, code, altKey, ctrlKey, metaKey, shiftKey } = event;
  // Ctrl with Alt is AltGr, which types.
  if (event.defaultPrevented || event.isComposing || shiftKey || (altKey && ctrlKey)) return undefined;
  if (document.querySelector("dialog[open]")) return undefined;
  if (altKey) return COMMANDS.get(`Alt ${code}`);
  if (ctrlKey || metaKey) return COMMANDS.get(`Ctrl ${key.toLowerCase()}`);
  if (target instanceof HTMLInputElement) return { Enter: "openFound", Escape: "refocus" }[key];
  const hasOwnKeys = target instanceof Element && target.matches("button, select, audio");
  const isInLines = target instanceof HTMLTextAreaElement && key.startsWith("Arrow") && target.value.includes("\n");
  return hasOwnKeys || isInLines ? undefined : COMMANDS.get(key);
}

export function showKeys() {
  const entries = KEYS.flatMap(([label, purpose]) => [make("dt", {}, label), make("dd", {}, purpose)]);
  fill(find("keys", HTMLElement), entries);
  find("help", HTMLDialogElement).showModal();
}
