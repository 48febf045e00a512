// Draws a record's fields.

import { commandButton, fill, find, make } from "./dom.js";
import { addressed, offerButtons } from "./offers.js";
import { placeReasons } from "./order.js";

/** @import { Field, Form, Notice } from "./api.js" */

/**
 * A place for the focus: a value, or the heading of a list.
 * @typedef {object} Stop
 * @property {Field} field
 * @property {HTMLElement} element
 * @property {HTMLElement} control
 * @property {HTMLElement} why It holds the reasons and the offers.
 * @property {Field | null} list The innermost list that it is or lies in.
 * @property {Field | null} row The innermost row that it lies in.
 */

/** @typedef {Pick<Stop, "list" | "row"> & {form: Form, stops: Stop[]}} Context */

/**
 * @param {Form} form
 * @returns {Stop[]} In order.
 */
export function drawForm(form) {
  /** @type {Stop[]} */
  const stops = [];
  fill(find("fields", HTMLElement), form.root ? parts(form.root, { form, stops, list: null, row: null }) : []);
  return stops;
}

/**
 * Marks the current field, and says each reason once.
 * @param {Stop[]} stops
 * @param {Stop | undefined} current
 */
export function markCurrent(stops, current) {
  const places = placeReasons(stops, current);
  for (const stop of stops) {
    stop.element.classList.toggle("is-current", stop === current);
    stop.why.hidden = stop !== current && !stop.field.reasons.some((it) => places.get(it) === stop);
    stop.field.reasons.forEach((reason, at) => {
      stop.why.children[at]?.toggleAttribute("hidden", places.get(reason) !== stop);
    });
  }
}

/**
 * Marks the values that a failed check has read.
 * @param {Stop[]} stops
 * @param {Notice[]} notices
 */
export function markChecked(stops, notices) {
  const pointers = new Set(notices.flatMap((it) => it.fields));
  for (const { element, field } of stops) element.classList.toggle("is-in-check", pointers.has(field.pointer));
}

/**
 * An object without a heading of its own, or whatever else stands in its place.
 * @param {Field} field
 * @param {Context} context
 * @returns {HTMLElement[]}
 */
function parts(field, context) {
  if (field.kind === "list" || !field.children) return [draw(field, context)];
  const faults = field.reasons.map((reason) => make("p", { className: "remark bad" }, reason));
  return [...faults, ...field.children.map((child) => draw(child, context))];
}

/**
 * @param {Field} field
 * @param {Context} context
 * @returns {HTMLElement}
 */
function draw(field, context) {
  if (field.kind === "list") return list(field, context);
  if (!field.children) return value(field, context);
  const heading = make("div", { className: "heading", title: field.description }, make("b", {}, field.title));
  return fill(make("section", { className: "group" }), [heading, ...parts(field, context)]);
}

/**
 * @param {Field} field
 * @param {Context} context
 */
function value(field, { form, stops, list, row }) {
  const control = make("textarea", { value: field.text, name: field.pointer, rows: 1, spellcheck: false });
  if (field.kind === "date") control.placeholder = "YYYY-MM-DD";
  const name = make("span", { className: "name", title: field.description || field.title }, field.title);
  const why = reasons(field, form);
  const element = make("div", { className: "field" }, make("label", {}, name, control), why);
  element.classList.toggle("is-wide", field.kind === "text" && field.choices.length === 0);
  stops.push({ field, element, control, why, list, row });
  return marked(element, field);
}

/**
 * @param {Field} field
 * @param {Context} context
 */
function list(field, context) {
  const add = commandButton({ command: "addRow", argument: field.pointer }, "Add a row", "Alt N");
  const heading = [make("b", {}, field.title), make("span", {}, field.text), outOfTabOrder(add)];
  const control = make("div", { className: "heading", title: field.description, tabIndex: 0 }, ...heading);
  const [element, why] = [make("section", { className: "group" }), reasons(field, context.form)];
  context.stops.push({ field, element, control, why, list: field, row: context.row });
  const rows = (field.children ?? []).map((row) => {
    const argument = addressed({ action: "remove" }, { ...context.form, field: row.pointer });
    const cross = outOfTabOrder(commandButton({ command: "take", argument }, "×"));
    Object.assign(cross, { className: "remove", title: `Remove ${row.title.toLowerCase()} (Alt X)` });
    return fill(make("div", { className: "row" }), [...parts(row, { ...context, list: field, row }), cross]);
  });
  return marked(fill(element, [control, why, ...rows]), field);
}

/**
 * Why it is doubted, and what it could be instead.
 * @param {Field} field
 * @param {Form} form
 */
function reasons({ pointer, reasons, offers, choices }, { id, revision }) {
  const buttons = offerButtons([...offers, ...choices], { id, revision, field: pointer }).map(outOfTabOrder);
  return make("div", { className: "why" }, ...reasons.map((reason) => make("p", {}, reason)), ...buttons);
}

/**
 * Tab goes from field to field, since each button between them has a key.
 * @param {HTMLButtonElement} button
 */
function outOfTabOrder(button) {
  return Object.assign(button, { tabIndex: -1 });
}

/**
 * @param {HTMLElement} element
 * @param {Field} field
 */
function marked(element, { reasons, is_faulty, is_decided }) {
  element.classList.toggle("is-doubtful", reasons.length > 0);
  element.classList.toggle("is-faulty", is_faulty);
  element.classList.toggle("is-decided", is_decided);
  return element;
}
