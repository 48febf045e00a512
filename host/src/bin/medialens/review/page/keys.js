// What a key means where the focus is. That is nearly always a field, so no plain letter is a command.

/**
 * @typedef {Pick<KeyboardEvent, "key" | "code" | "altKey" | "ctrlKey" | "metaKey" | "shiftKey">} Stroke
 * @typedef {"field" | "page" | "readings" | "search" | "control"} Place
 */

/**
 * What the keys are called and do, and the command for each chord. A letter with Alt goes by its
 * place on the keyboard, since on a Mac it types another character.
 * @type {[label: string, purpose: string, commands: Record<string, string>][]}
 */
export const KEYS = [
  ["Enter", "Accept or save the value, and go to the next doubt", {}],
  ["↑ ↓, Tab", "Go to another field", {}],
  ["Alt ↑ ↓", "Go to another record", { "Alt ArrowUp": "previousRecord", "Alt ArrowDown": "nextRecord" }],
  ["Esc", "Drop what you have typed", {}],
  ["Shift Enter", "Start a new line in a value", {}],
  ["Alt R, Alt 1 to 9", "Take the other reading, or the choice with that number", { "Alt KeyR": "takeOther" }],
  ["Alt W", "Pick words on the page with the arrows; Shift takes more", { "Alt KeyW": "pick" }],
  ["Alt N, Alt X", "Add a row, or remove this one", { "Alt KeyN": "addRow", "Alt KeyX": "removeRow" }],
  ["Alt A", "Accept that a check fails", { "Alt KeyA": "acceptCheck" }],
  [
    "Alt S, Alt J",
    "Split at the page shown, or join to the record before",
    { "Alt KeyS": "split", "Alt KeyJ": "join" },
  ],
  ["Alt T", "Change the document's type", { "Alt KeyT": "changeType" }],
  ["Alt L, Alt K", "Leave out or put back, and keep a duplicate", { "Alt KeyL": "leaveOut", "Alt KeyK": "keep" }],
  ["Ctrl Z, Ctrl Y", "Undo, and redo", { "Ctrl z": "undo", "Ctrl y": "redo", "Ctrl Shift z": "redo" }],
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

const CHORDS = new Map(KEYS.flatMap(([, , commands]) => Object.entries(commands)));
const IN_FIELDS = { Enter: "confirm", Escape: "revert", Tab: "tab", "Shift Tab": "tabBack" };
const ARROWS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];

/** @type {Record<Place, Record<string, string>>} */
const BY_PLACE = {
  field: { ...IN_FIELDS, ArrowUp: "previousField", ArrowDown: "nextField" },
  page: {
    ...IN_FIELDS,
    ...Object.fromEntries(ARROWS.flatMap((arrow) => [arrow, `Shift ${arrow}`]).map((it) => [it, "movePick"])),
  },
  readings: {
    ...Object.fromEntries(ARROWS.map((arrow) => [arrow, "moveReading"])),
    Enter: "takeReading",
    Escape: "refocus",
  },
  search: { Enter: "openFound", Escape: "refocus" },
  control: { Escape: "refocus" },
};

/** All that is done from the search box. Nothing there changes a record. */
const FROM_SEARCH = ["previousRecord", "nextRecord", "search", "help"];

/** What goes on while its key is held. Anything else would act on what nobody has seen. */
export const REPEATED = new Set(
  "previousField nextField tab tabBack previousRecord nextRecord movePick previousPage nextPage zoomIn zoomOut".split(
    " ",
  ),
);

/**
 * @param {Stroke} stroke
 * @param {Place} place
 * @returns {string | undefined}
 */
export function commandFor(stroke, place) {
  const chord = chordOf(stroke);
  const command = /^Alt Digit[1-9]$/.test(chord) ? "takeNumbered" : CHORDS.get(chord);
  if (place === "search" && command && !FROM_SEARCH.includes(command)) return undefined;
  return BY_PLACE[place][chord] ?? command;
}

/**
 * Whether it changes text or moves the caret.
 * @param {Stroke} stroke
 */
export function isTyping(stroke) {
  return /^((Shift )?(.|Backspace|Delete)|Home|End|ArrowLeft|ArrowRight|Shift Enter|Ctrl a)$/u.test(chordOf(stroke));
}

/**
 * Whether ↑ or ↓ would only move the caret to another line of a value.
 * @param {string} key
 * @param {{value: string, selectionStart: number, selectionEnd: number}} control
 */
export function staysInValue(key, { value, selectionStart, selectionEnd }) {
  if (key === "ArrowUp") return value.slice(0, selectionStart).includes("\n");
  return key === "ArrowDown" && value.slice(selectionEnd).includes("\n");
}

/** @param {Stroke} stroke */
function chordOf({ key, code, altKey, ctrlKey, metaKey, shiftKey }) {
  const shift = shiftKey ? "Shift " : "";
  // Ctrl with Alt is AltGr, which types.
  if (altKey && !ctrlKey) return `Alt ${shift}${code}`;
  return (ctrlKey || metaKey) && !altKey ? `Ctrl ${shift}${key.toLowerCase()}` : shift + key;
}
