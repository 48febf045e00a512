// Joins the parts of the page. Keys and buttons both come down to the commands here.

import { Follower } from "./changes.js";
import { finish, showKeys } from "./dialogs.js";
import { find } from "./dom.js";
import { Editor, TooSoon } from "./editor.js";
import { listenToKeys, placeOfFocus } from "./keyboard.js";
import { List } from "./list.js";
import { offered } from "./offers.js";
import { Picker } from "./picker.js";
import { Queue } from "./queue.js";
import { OpenRecord, TYPE_FIELD } from "./record.js";
import { focusReading, say } from "./status.js";
import { Viewer } from "./viewer.js";

/** @import { Edit } from "./api.js" */

const ZOOM_STEP = 1.25;

const [list, viewer] = [new List(), new Viewer()];
const [follower, record] = [new Follower(list), new OpenRecord(viewer)];
const editor = new Editor(record, list, () => follower.update());
const queue = new Queue(showBusy, showFailure);
const picker = new Picker(viewer.stage, (text, click) => {
  if (click) queue.follow(() => record.put(text, true));
  else record.put(text, true);
});
const [message, notices] = [find("message", HTMLElement), find("notices", HTMLElement)];

/** @type {Record<string, (event: Event, argument?: string) => unknown>} */
const commands = {
  open: (_, id) => editor.open(Number(id)),
  openFound: () => editor.open(list.first()),
  previousRecord: () => editor.open(list.neighbour(-1)),
  nextRecord: () => editor.open(list.neighbour(1)),
  previousField: () => editor.step(-1),
  nextField: () => editor.step(1),
  tabBack: async () => (await editor.step(-1)) || list.search.focus(),
  tab: async () => (await editor.step(1)) || (notices.querySelector("button") ?? find("confirm", HTMLElement)).focus(),
  refocus: () => record.focus(),
  revert: () => editor.reload(),
  async confirm(event) {
    if (!record.typed && viewer.stage.ariaBusy === "true" && record.current?.field.reasons.length) {
      throw new TooSoon("Its page is not shown yet, so look at that first.");
    }
    await editor.confirm(event);
  },
  undo: () => editor.undo(),
  redo: () => editor.redo(),
  addRow: (_, pointer) => editor.addRow(pointer),
  removeRow(event) {
    const field = record.current?.row?.pointer;
    return field ? take(event, { action: "remove", field }) : say("Go to a field of the row first.");
  },
  take: takeOffer,
  takeOther: (event) =>
    takeOffer(event, record.current?.field.offers.length ? offered([record.current.why], "1") : undefined),
  takeNumbered(event) {
    const number = event instanceof KeyboardEvent ? event.code.slice(-1) : "";
    return takeOffer(event, offered([message, record.current?.why, notices], number));
  },
  takeReading: (event) => takeOffer(event, document.activeElement?.getAttribute("data-argument") ?? undefined),
  moveReading: (event) => focusReading(event instanceof KeyboardEvent && /Up|Left/.test(event.key) ? -1 : 1),
  acceptCheck: (event) => takeOffer(event, offered([notices], "accept_check")),
  keep: (event) => takeOffer(event, offered([notices], "keep_duplicate")),
  leaveOut: (event) => take(event, { action: offered([notices], "include") ? "include" : "exclude" }),
  split: async (event) => take(event, { action: "split", ...(await viewer.shown()) }),
  join: (event) => take(event, { action: "join" }),
  changeType: () => (find("type", HTMLElement).hidden ? say("This record has no type.") : editor.moveTo(TYPE_FIELD)),
  async pick() {
    await viewer.shown();
    picker.start();
  },
  movePick: (event) => event instanceof KeyboardEvent && picker.move(event),
  search() {
    list.search.focus();
    list.search.select();
  },
  previousPage: () => viewer.turnPage(-1),
  nextPage: () => viewer.turnPage(1),
  zoomIn: () => viewer.zoomBy(ZOOM_STEP),
  zoomOut: () => viewer.zoomBy(1 / ZOOM_STEP),
  zoomToFit: () => viewer.zoomToFit(),
  play: () => viewer.player.toggle(),
  help: showKeys,
  async finish() {
    const dropped = await editor.leave();
    return dropped ? say(dropped) : finish();
  },
};

/**
 * @param {Event} event
 * @param {Edit} edit
 */
function take(event, edit) {
  editor.checkSeen(event, "record");
  return editor.take(edit);
}

/**
 * @param {Event} event
 * @param {string | undefined} offer
 */
function takeOffer(event, offer) {
  editor.checkSeen(event, "value");
  /** @type {{id?: number, edit?: Edit}} */
  const { id, edit } = JSON.parse(offer ?? "{}");
  return edit && id === record.form?.id ? take(event, edit) : say("There is no such choice here.");
}

/** @param {boolean} isBusy */
function showBusy(isBusy) {
  document.body.ariaBusy = String(isBusy);
  if (!isBusy && !record.typed) picker.clear();
}

/** @param {unknown} error */
function showFailure(error) {
  // The readings that have not been looked at must stay.
  if (error instanceof TooSoon && message.querySelector("button")) return;
  record.showRefusal(error);
  if (placeOfFocus() === "search") return;
  record.focus();
  focusReading(1);
}

/** Draws the open record again if it has changed elsewhere, unless the person is typing in it. */
function keepCurrent() {
  const isBehind = record.form && !record.typed && list.summary(record.form.id)?.revision !== record.form.revision;
  if (queue.isBusy || !isBehind) return;
  queue.follow(() => editor.reload());
}

/** @param {Event} event */
function buttonOf({ target }) {
  const button = target instanceof Element ? target.closest("[data-command]") : null;
  return button instanceof HTMLElement ? button.dataset : undefined;
}

listenToKeys(
  queue,
  (command, event) => commands[command]?.(event),
  (event) => {
    if (placeOfFocus() === "readings") record.focus();
    if (placeOfFocus() === "field") editor.checkShown(event);
  },
);
// A button leaves the focus in the field that it is about.
document.addEventListener("mousedown", (event) => buttonOf(event) && event.preventDefault());
document.addEventListener("click", (event) => {
  const { command = "", argument } = buttonOf(event) ?? {};
  // The second click of a double one would land on whatever has taken the button's place.
  if (!command || (event.detail > 1 && !/^(zoom|previous|next|undo|redo)/.test(command))) return;
  queue.add(() => commands[command]?.(event, argument));
});
document.addEventListener("input", ({ target }) => target === record.current?.control && record.noteTyping(false));
document.addEventListener("focusin", ({ target }) => {
  const stop = record.stops.find((it) => it.control === target);
  if (stop && stop !== record.current) queue.add(() => editor.moveTo(stop.field.pointer));
  // A refusal must not cost what is being typed into the search box.
  if (target === list.search && record.typed)
    queue.follow(() => editor.leave().catch((cause) => record.showRefusal(cause)));
});
window.addEventListener("beforeunload", (event) => record.typed && event.preventDefault());

queue.add(async () => {
  await follower.update();
  const remembered = location.hash ? list.summary(Number(location.hash.slice(1))) : undefined;
  await editor.open(remembered?.id ?? list.first());
});
follower.follow(keepCurrent);
