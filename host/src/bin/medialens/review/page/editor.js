// The decisions about the open record, and the way from one doubt to the next.

import { ask, Refusal } from "./api.js";
import { find } from "./dom.js";
import { leastConfident, nextDoubt } from "./order.js";
import { say } from "./status.js";
import { tab } from "./tab.js";

/** @import { Decided, Edit, Form } from "./api.js" */
/** @import { List } from "./list.js" */
/** @import { OpenRecord } from "./record.js" */

/** Nobody has seen a value that has been in sight for less. A key that bounces comes sooner. */
const GLANCE_MS = 300;

/** After these the record is as good as new, and the person stays in it. */
const RESHAPING = ["split", "join", "read_as", "include"];

/** A key or a click came before the person could see what it would act on. */
export class TooSoon extends Error {}

export class Editor {
  #record;
  #list;
  #update;
  /** When the record came into sight, and when the page last put a value before the person. */
  #shownAt = { record: 0, value: 0 };
  /** @type {Set<string>} The notices of this record at which Enter has stopped. */
  #met = new Set();
  /** @type {number | undefined} The record that the latest decision has just led away from. */
  #left;

  /**
   * @param {OpenRecord} record
   * @param {List} list
   * @param {() => Promise<void>} update Brings the list up to date.
   */
  constructor(record, list, update) {
    this.#record = record;
    this.#list = list;
    this.#update = update;
  }

  /** @param {number | undefined} id */
  async open(id) {
    if (id === undefined) return;
    const message = await this.leave();
    this.#enter(await ask(`records/${id}?${new URLSearchParams({ tab })}`));
    if (message) say(message);
  }

  /** Draws the record as it is now. What is typed is dropped. */
  async reload() {
    const { form, current } = this.#record;
    if (!form) return;
    if (!this.#list.summary(form.id)) {
      this.#record.typed = undefined;
      await this.open(this.#list.first());
      return say("That record has been joined to another in another tab.");
    }
    const query = new URLSearchParams({ tab, field: current?.field.pointer ?? "", revision: String(form.revision) });
    this.#record.draw(await ask(`records/${form.id}?${query}`));
    if (this.#record.current?.field.text !== current?.field.text) this.#shownAt.value = performance.now();
  }

  /**
   * Fails unless the person has had a look at it.
   * @param {Event} event
   * @param {"record" | "value"} what
   */
  checkSeen({ timeStamp }, what) {
    if (timeStamp > Math.max(this.#shownAt.record, this.#shownAt[what]) + GLANCE_MS) return;
    throw new TooSoon(`This ${what} has only just come up, so look at it first.`);
  }

  /**
   * Fails if a key was pressed while another record was still open.
   * @param {Event} event
   */
  checkShown({ timeStamp }) {
    if (timeStamp < this.#shownAt.record) throw new TooSoon("This is another record, so type that again.");
  }

  /**
   * Saves what is typed, or else accepts a doubtful value, and goes on to the next doubt.
   * @param {Event} event
   */
  async confirm(event) {
    const { typed, current } = this.#record;
    if (typed) {
      await this.#save();
    } else if (current?.field.reasons.length) {
      this.checkSeen(event, current.field.is_blank ? "record" : "value");
      await this.decide({ action: "accept", field: current.field.pointer });
    } else {
      this.checkSeen(event, "value");
      return this.#advance(false);
    }
    await this.#advance(true);
  }

  /** If the text is refused, the person stays in its field. */
  async #save() {
    const typed = this.#record.takeTyped();
    if (typed) await this.decide(typed);
  }

  /** Saves what is typed. Words that were only clicked may have been meant for another field. */
  async leave() {
    const { typed, form, current } = this.#record;
    if (!typed?.is_printed || !form) return this.#save();
    this.#record.draw({ ...form, focus: current?.field.pointer ?? null });
    return `“${typed.text}” is not saved. Choose the field, click its words, and then press Enter.`;
  }

  /** @param {string} pointer */
  async moveTo(pointer) {
    const message = await this.leave();
    this.#record.go(this.#record.stopAt(pointer));
    if (message) say(message);
  }

  /**
   * It says whether there is a field in that direction.
   * @param {1 | -1} step
   */
  async step(step) {
    const message = await this.leave();
    const { stops, current } = this.#record;
    const next = current && stops[stops.indexOf(current) + step];
    this.#record.go(next ?? current);
    if (message) say(message);
    return next !== undefined;
  }

  /**
   * Makes an edit that was offered, or that has a key of its own.
   * @param {Edit} edit
   */
  async take(edit) {
    const { typed } = this.#record;
    const replacesTyped = edit.field && `${typed?.field}/`.startsWith(`${edit.field}/`);
    if (!replacesTyped) await this.leave();
    await this.decide(edit);
    if (RESHAPING.includes(edit.action) && this.#record.form) this.#enter(this.#record.form);
    else if (edit.action !== "remove") await this.#advance(true);
  }

  /**
   * At the end of the list that is named, or else below the current row.
   * @param {string} [named]
   */
  async addRow(named) {
    await this.leave();
    const stop = named === undefined ? this.#record.current : this.#record.stopAt(named);
    const list = stop?.list ?? this.#record.stops.find((it) => it.list)?.list;
    if (!list?.children) return say("This record has no list.");
    const above = stop?.row ? list.children.indexOf(stop.row) : -1;
    await this.decide({ action: "insert", field: `${list.pointer}/${above < 0 ? list.children.length : above + 1}` });
  }

  /** It goes back to another record only for the decision that has just led here. */
  async undo() {
    if (this.#record.typed) return this.reload();
    await this.open(this.#left);
    await this.decide({ action: "undo" });
  }

  async redo() {
    await this.leave();
    await this.decide({ action: "redo" });
  }

  /** @param {Edit} edit */
  async decide(edit) {
    const { form } = this.#record;
    if (!form) return;
    /** @type {Decided} */
    const decided = await ask(`records/${form.id}`, { revision: form.revision, ...edit, tab }).catch((cause) =>
      this.#refused(cause),
    );
    this.#left = undefined;
    await this.#update();
    if (decided.form.id === form.id) this.#record.draw(decided.form);
    else this.#enter(decided.form);
    if (decided.message) say(decided.message);
  }

  /**
   * What was typed on a form that is out of date is kept, to be saved over the new value or dropped.
   * @param {unknown} cause
   * @returns {Promise<never>}
   */
  async #refused(cause) {
    const { typed } = this.#record;
    if (cause instanceof Refusal && cause.isStale) {
      const id = this.#record.form?.id;
      await this.#update();
      await this.reload();
      if (typed?.text !== undefined && this.#record.form?.id === id && this.#record.form?.focus)
        this.#record.put(typed.text, typed.is_printed ?? false);
      this.#record.takeTyped();
    }
    this.#shownAt.value = performance.now();
    throw cause;
  }

  /** @param {Form} form */
  #enter(form) {
    this.#met.clear();
    this.#left = undefined;
    this.#record.draw(form);
    this.#list.select(form.id);
    history.replaceState(null, "", `#${form.id}`);
    find("fields", HTMLElement).scrollTop = 0;
    this.#record.current = undefined;
    if (!this.#goToOpen()) this.#record.go(this.#record.stops[0]);
    this.#shownAt.record = performance.now();
  }

  /** @param {boolean} hasDecided */
  async #advance(hasDecided) {
    if (this.#goToOpen()) return;
    const [id, next] = [this.#record.form?.id, this.#list.nextOpen()];
    const isOpen = this.#record.form?.notices.some((it) => it.tone === "bad");
    if (next === undefined)
      return say(isOpen ? "Only the note above is left." : "Nothing is left to check in this list.");
    await this.open(next);
    this.#left = hasDecided ? id : undefined;
  }

  /** To the next doubt, or else to a notice that has not been met. It says whether there is either. */
  #goToOpen() {
    const { stops, current, form } = this.#record;
    const doubt = nextDoubt(stops, current);
    const notice = form?.notices.find((it) => it.tone === "bad" && !this.#met.has(it.text));
    if (doubt) {
      this.#record.go(doubt);
    } else if (notice) {
      this.#met.add(notice.text);
      const fields = new Set(notice.fields);
      const read = stops.filter((it) => fields.has(it.field.pointer));
      // A sum comes after its parts, and is the likeliest to be what the person has to look at.
      this.#record.go(read.find((it) => it === current) ?? leastConfident(read.toReversed()) ?? current ?? stops[0]);
      say(fields.size ? "Correct a wrong value, or accept it if all are as printed." : "");
    }
    this.#shownAt.value = performance.now();
    return Boolean(doubt ?? notice);
  }
}
