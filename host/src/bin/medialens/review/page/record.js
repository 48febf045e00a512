// The open record as it is drawn: its form, which field is the current one, and what is typed there.

import { ask, Refusal } from "./api.js";
import { find } from "./dom.js";
import { drawForm, markChecked, markCurrent } from "./form.js";
import { offerButtons } from "./offers.js";
import { complain, say, showNotices } from "./status.js";

/** @import { Edit, Field, Form, Preview } from "./api.js" */
/** @import { Stop } from "./form.js" */
/** @import { Viewer } from "./viewer.js" */

export const TYPE_FIELD = "/document_type";

export class OpenRecord {
  #viewer;
  /** @type {Form | undefined} */
  form;
  /** @type {Stop[]} */
  stops = [];
  /** @type {Stop | undefined} */
  current;
  /** @type {Edit | undefined} What is typed or picked, and not yet saved. */
  typed;
  /** @type {HTMLTextAreaElement | undefined} The field that had the focus when the form was drawn anew. */
  #replaced;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
  }

  /**
   * The focus stays where it is if that is outside the fields.
   * @param {Form} form
   */
  draw(form) {
    const focused = document.activeElement;
    const hasFocus = !focused?.closest("#records, #top, .bar");
    this.#replaced = focused instanceof HTMLTextAreaElement && form.id === this.form?.id ? focused : undefined;
    [this.form, this.typed, this.stops] = [form, undefined, drawForm(form)];
    this.#viewer.open(form);
    showNotices(form.notices, form);
    markChecked(this.stops, form.notices);
    find("undo", HTMLButtonElement).classList.toggle("is-idle", !form.can_undo);
    find("redo", HTMLButtonElement).classList.toggle("is-idle", !form.can_redo);
    find("join", HTMLElement).hidden = !form.can_join;
    find("exclude", HTMLElement).hidden = !form.can_exclude;
    find("type", HTMLElement).hidden = !this.stops.some((it) => it.field.pointer === TYPE_FIELD);
    this.go(this.stopAt(form.focus), hasFocus);
  }

  /** @param {Stop | undefined} stop */
  go(stop, takesFocus = true) {
    this.current = stop;
    markCurrent(this.stops, stop);
    if (takesFocus && document.activeElement !== stop?.control) {
      this.focus();
      if (stop?.control instanceof HTMLTextAreaElement) this.#select(stop.control);
    }
    for (const part of stop ? [stop.why, stop.control] : []) part.scrollIntoView({ block: "nearest" });
    this.#point(stop?.field);
    say(stop?.field.description ?? "");
    this.#label();
  }

  focus() {
    (this.current?.control ?? find("panel", HTMLElement)).focus({ preventScroll: true });
  }

  /**
   * The first stop in what a pointer leads to, or else in what is around that.
   * @param {string | null} pointer
   * @returns {Stop | undefined}
   */
  stopAt(pointer) {
    if (!pointer) return this.stops[0];
    const inside = this.stops.find((stop) => `${stop.field.pointer}/`.startsWith(`${pointer}/`));
    return inside ?? this.stopAt(pointer.slice(0, pointer.lastIndexOf("/")));
  }

  /**
   * Puts text into the current field, without saving it.
   * @param {string} text
   * @param {boolean} isPrinted
   */
  put(text, isPrinted) {
    const control = this.current?.control;
    if (!(control instanceof HTMLTextAreaElement)) return say("Choose a field first, and then its words.");
    control.value = text;
    return this.noteTyping(isPrinted);
  }

  /**
   * Shows what the text of the current field would come to, and what the checks would say of it.
   * @param {boolean} isPrinted
   */
  noteTyping(isPrinted) {
    const { form, current } = this;
    if (!form || !(current?.control instanceof HTMLTextAreaElement)) return;
    const [field, text] = [current.field.pointer, current.control.value];
    this.typed = { action: "type", field, text, is_printed: isPrinted, revision: form.revision };
    this.#label();
    this.#preview(form, this.typed);
  }

  /**
   * Says why the typed text is not taken, with a button for each reading of it.
   * @param {unknown} error
   */
  showRefusal(error) {
    const { form, typed } = this;
    const offers = error instanceof Refusal ? error.offers : [];
    complain(error, form && typed ? offerButtons(offers, { ...form, field: typed.field }) : []);
  }

  /** Stops what is typed from being previewed, since it is being saved. */
  takeTyped() {
    this.typed &&= { ...this.typed };
    return this.typed;
  }

  /**
   * @param {Form} form
   * @param {Edit} typed
   */
  async #preview(form, typed) {
    try {
      /** @type {Preview} */
      const { text, notices } = await ask(`records/${form.id}/preview`, typed);
      if (this.typed !== typed) return;
      showNotices(notices);
      markChecked(this.stops, notices);
      say(text ? `Enter saves this as ${text}` : "Enter saves this as empty");
    } catch (error) {
      if (this.typed === typed) this.showRefusal(error);
    }
  }

  /**
   * All of a value, so that typing replaces it. A caret that the person has placed stays there.
   * @param {HTMLTextAreaElement} control
   */
  #select(control) {
    const old = this.#replaced;
    if (old?.name !== control.name) return control.select();
    this.#replaced = undefined;
    return old.value === control.value
      ? control.setSelectionRange(old.selectionStart, old.selectionEnd)
      : control.select();
  }

  /** @param {Field | undefined} field */
  async #point(field) {
    this.#viewer.point(field?.evidence ?? null);
    const place = field?.is_changed && (await this.#viewer.placeOf(field.pointer));
    if (place && this.current?.field === field) this.#viewer.point(place);
  }

  #label() {
    const verb = this.current?.field.reasons.length ? "Accept" : "Next";
    find("verb", HTMLElement).textContent = this.typed ? "Save" : verb;
  }
}
