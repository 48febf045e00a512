// The open record: where the focus is, what has been typed, and the decisions that follow.

import { ask } from "./api.js";
import { find } from "./dom.js";
import { drawForm } from "./form.js";
import { complain, followOutput, say, showChecks } from "./status.js";

/** @import { Decided, Edit, Form, Preview } from "./api.js" */
/** @import { Stop } from "./form.js" */
/** @import { List } from "./list.js" */
/** @import { Viewer } from "./viewer.js" */

export class Editor {
  #list;
  #viewer;
  #index = -1;
  /** @type {Form | undefined} */
  #form;
  /** @type {Stop[]} */
  #stops = [];
  /** @type {Stop | undefined} */
  #current;
  /** @type {Edit | undefined} What is typed and not yet saved. */
  #typed;
  /** @type {number[]} The record of each decision made here, so that undo can go back to it. */
  #history = [];

  /**
   * @param {List} list
   * @param {Viewer} viewer
   */
  constructor(list, viewer) {
    this.#list = list;
    this.#viewer = viewer;
  }

  get hasUnsaved() {
    return this.#typed !== undefined;
  }

  /** @param {number | undefined} index */
  async open(index) {
    if (index === undefined) return;
    await this.save();
    this.#draw(await ask(`records/${index}`), index);
    find("fields", HTMLElement).scrollTop = 0;
    this.#go(this.#stops.find(isOpen) ?? this.#stops[0]);
  }

  /** Saves what is typed, or else accepts a doubtful value, and goes on to the next doubt. */
  async confirm() {
    const stop = this.#current;
    if (this.#typed) await this.save();
    else if (stop && isOpen(stop)) await this.#decide({ action: "accept", field: stop.field.pointer });
    await this.#advance();
  }

  /** Whatever leaves a field calls this first. If the text is refused, the person stays there. */
  async save() {
    if (this.#typed) await this.#decide(this.#typed);
  }

  /** @param {1 | -1} step */
  async step(step) {
    await this.save();
    this.#go(this.#stops[this.#position() + step] ?? this.#current);
  }

  /**
   * The pointer of the field that an element is the control of, unless that is the current one.
   * @param {EventTarget | null} control
   */
  otherField(control) {
    return this.#stops.find((stop) => stop.control === control && stop !== this.#current)?.field.pointer;
  }

  /** @param {string} pointer */
  async moveTo(pointer) {
    await this.save();
    this.#go(this.#stopAt(pointer));
  }

  refocus() {
    this.#current?.control.focus();
  }

  /**
   * Puts text into the current field, as if it were typed.
   * @param {string} text
   * @param {boolean} isPrinted
   */
  put(text, isPrinted) {
    const control = this.#current?.control;
    if (!(control instanceof HTMLTextAreaElement)) return;
    control.value = text;
    this.noteTyping(control, isPrinted);
  }

  /**
   * Types at the caret.
   * @param {string} text
   */
  write(text) {
    const control = this.#current?.control;
    if (!(control instanceof HTMLTextAreaElement)) return;
    control.setRangeText(text, control.selectionStart, control.selectionEnd, "end");
    this.noteTyping(control, false);
  }

  /**
   * Shows what the text would come to, and what the checks would say of it.
   * @param {EventTarget | null} control
   * @param {boolean} isPrinted
   */
  async noteTyping(control, isPrinted) {
    if (!(control instanceof HTMLTextAreaElement)) return;
    /** @type {Edit} */
    const typed = { action: "type", field: control.name, text: control.value, is_printed: isPrinted };
    this.#typed = typed;
    this.#label();
    try {
      /** @type {Preview} */
      const { text, checks } = await this.#post("/preview", typed);
      if (this.#typed !== typed) return;
      showChecks(checks);
      say(text ? `Will be saved as ${text}` : "Will be saved as empty");
    } catch (error) {
      if (this.#typed === typed) complain(error);
    }
  }

  /** Drops what is typed. */
  revert() {
    const pointer = this.#current?.field.pointer;
    if (this.#form) this.#draw(this.#form, this.#index);
    this.#go(this.#stopAt(pointer));
  }

  async takeRunnerUp(field = this.#current?.field.pointer) {
    if (this.#typed?.field !== field) await this.save();
    await this.#decide({ action: "runner_up", field });
    await this.#advance();
  }

  /**
   * At the end of the list that is named, or else below the current row.
   * @param {string} [named]
   */
  async addRow(named) {
    await this.save();
    const stop = named === undefined ? this.#current : this.#stopAt(named);
    const list = stop?.list ?? this.#stops.find((it) => it.list)?.list;
    if (!list?.children) return say("This record has no list.");
    const above = stop?.row ? list.children.indexOf(stop.row) : -1;
    await this.#decide({ action: "insert", field: `${list.pointer}/${above < 0 ? list.children.length : above + 1}` });
  }

  async removeRow(field = this.#current?.row?.pointer) {
    if (field === undefined) return say("Go to a field of the row first.");
    if (!`${this.#typed?.field}/`.startsWith(`${field}/`)) await this.save();
    await this.#decide({ action: "remove", field });
  }

  async undo() {
    if (this.#typed) return this.revert();
    const index = this.#history.at(-1) ?? this.#index;
    if (index !== this.#index) await this.open(index);
    await this.#decide({ action: "undo" });
    say("Undone.");
  }

  /** @param {Edit} edit */
  async #decide(edit) {
    /** @type {Decided} */
    const { field, form, summaries } = await this.#post("", edit);
    if (edit.action === "undo") this.#history.pop();
    else this.#history.push(this.#index);
    this.#list.update(summaries);
    this.#draw(form, this.#index);
    this.#go(this.#stopAt(field));
    followOutput();
  }

  async #advance() {
    const next = this.#stops.slice(this.#position() + 1).find(isOpen) ?? this.#stops.find(isOpen);
    if (next) return this.#go(next);
    const index = this.#list.nextOpen();
    if (index === undefined) say("Nothing is left to check in this list.");
    await this.open(index);
  }

  /**
   * @template T
   * @param {string} path
   * @param {Edit} edit
   * @returns {Promise<T>}
   */
  #post(path, edit) {
    return ask(`records/${this.#index}${path}`, { ...edit, revision: this.#form?.revision });
  }

  /**
   * @param {Form} form
   * @param {number} index
   */
  #draw(form, index) {
    [this.#form, this.#index, this.#typed] = [form, index, undefined];
    this.#stops = drawForm(form);
    this.#list.select(index);
    this.#viewer.open(index, form);
    showChecks(form.checks);
    find("undo", HTMLButtonElement).disabled = !form.can_undo && this.#history.length === 0;
  }

  /** @param {Stop | undefined} stop */
  #go(stop) {
    this.#current?.element.classList.remove("is-current");
    this.#current = stop;
    stop?.element.classList.add("is-current");
    if (stop && document.activeElement !== stop.control) {
      stop.control.focus({ preventScroll: true });
      if (stop.control instanceof HTMLTextAreaElement) stop.control.select();
      stop.control.scrollIntoView({ block: "nearest" });
    }
    this.#viewer.point(stop?.field.evidence ?? null);
    say(stop?.field.description ?? "");
    this.#label();
  }

  #label() {
    const verb = this.#current && isOpen(this.#current) ? "Accept" : "Next";
    find("verb", HTMLElement).textContent = this.#typed ? "Save" : verb;
  }

  #position() {
    return this.#current ? this.#stops.indexOf(this.#current) : -1;
  }

  /**
   * The first stop in what a pointer leads to, or else in what is around that.
   * @param {string | undefined} pointer
   * @returns {Stop | undefined}
   */
  #stopAt(pointer) {
    if (!pointer) return this.#stops[0];
    const inside = this.#stops.find((stop) => `${stop.field.pointer}/`.startsWith(`${pointer}/`));
    return inside ?? this.#stopAt(pointer.slice(0, pointer.lastIndexOf("/")));
  }
}

/** @param {Stop} stop */
function isOpen({ field }) {
  return field.doubt !== null || field.fault !== null;
}
