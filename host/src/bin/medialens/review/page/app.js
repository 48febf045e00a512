// Joins the parts of the page. Keys and buttons both come down to the commands here.

import { ask } from "./api.js";
import { find } from "./dom.js";
import { Editor } from "./editor.js";
import { commandFor, showKeys } from "./keys.js";
import { List } from "./list.js";
import { Picker } from "./picker.js";
import { complain, followOutput } from "./status.js";
import { Viewer } from "./viewer.js";

const ZOOM_STEP = 1.25;

const list = new List(await ask("records"));
const viewer = new Viewer();
const editor = new Editor(list, viewer);
const picker = new Picker(viewer.stage, (text) => editor.put(text, true));

/** @type {Record<string, (argument?: string) => unknown>} */
const commands = {
  open: (index) => editor.open(Number(index)),
  openFound: () => editor.open(list.first()),
  previousRecord: () => editor.open(list.neighbour(-1)),
  nextRecord: () => editor.open(list.neighbour(1)),
  moveTo: (pointer = "") => editor.moveTo(pointer),
  previousField: () => editor.step(-1),
  nextField: () => editor.step(1),
  refocus: () => editor.refocus(),
  confirm: () => editor.confirm(),
  revert: () => editor.revert(),
  undo: () => editor.undo(),
  takeRunnerUp: (pointer) => editor.takeRunnerUp(pointer),
  addRow: (pointer) => editor.addRow(pointer),
  removeRow: (pointer) => editor.removeRow(pointer),
  choose: (text = "") => editor.put(text, false),
  write: (text = "") => editor.write(text),
  pick: () => picker.start(),
  search: () => list.search.select(),
  previousPage: () => viewer.turnPage(-1),
  nextPage: () => viewer.turnPage(1),
  zoomIn: () => viewer.zoomBy(ZOOM_STEP),
  zoomOut: () => viewer.zoomBy(1 / ZOOM_STEP),
  zoomToFit: () => viewer.zoomToFit(),
  play: () => viewer.player.toggle(),
  help: showKeys,
  async finish() {
    await editor.save();
    await ask("finish", {});
    find("over", HTMLDialogElement).showModal();
  },
};

let queue = Promise.resolve();
let waiting = 0;

/**
 * Commands run one after another, however fast the keys come.
 * @param {string} command
 * @param {string} [argument]
 */
function run(command, argument) {
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue.then(async () => {
    try {
      await commands[command]?.(argument);
    } catch (error) {
      editor.refocus();
      complain(error);
    }
    if (!editor.hasUnsaved) picker.clear();
    waiting -= 1;
    document.body.ariaBusy = String(waiting > 0);
  });
}

/** @param {Event} event */
function buttonOf({ target }) {
  const button = target instanceof Element ? target.closest("[data-command]") : null;
  return button instanceof HTMLElement ? button.dataset : undefined;
}

document.addEventListener("keydown", (event) => {
  const command = commandFor(event);
  if (!command) return;
  event.preventDefault();
  // A key that is held down must neither accept what nobody has seen, nor run on when it is let go.
  if (!event.repeat || (command !== "confirm" && waiting === 0)) run(command);
});
// A button leaves the focus in the field that it is about.
document.addEventListener("mousedown", (event) => buttonOf(event) && event.preventDefault());
document.addEventListener("click", (event) => {
  const { command, argument } = buttonOf(event) ?? {};
  if (command) run(command, argument);
});
// What is typed while the form is being drawn anew waits for that, or it would lose its first digit.
document.addEventListener("keydown", (event) => {
  const { key, altKey, ctrlKey, metaKey, target } = event;
  if (waiting === 0 || key.length > 1 || altKey || ctrlKey || metaKey || target === list.search) return;
  event.preventDefault();
  run("write", key);
});
document.addEventListener("input", ({ target }) => editor.noteTyping(target, false));
document.addEventListener("focusin", ({ target }) => {
  const pointer = editor.otherField(target);
  if (pointer !== undefined) run("moveTo", pointer);
});
window.addEventListener("beforeunload", (event) => editor.hasUnsaved && event.preventDefault());

run("openFound");
followOutput();
