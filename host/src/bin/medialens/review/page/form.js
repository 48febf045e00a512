// Draws a record's fields.

import { commandButton, fill, find, make, sentence } from "./dom.js";

/** @import { Field, Form } from "./api.js" */

/**
 * A place for the focus: a value, or the heading of a list.
 * @typedef {object} Stop
 * @property {Field} field
 * @property {HTMLElement} element
 * @property {HTMLElement} control
 * @property {Field | null} list The innermost list that it is or lies in.
 * @property {Field | null} row The innermost row that it lies in.
 */

/** @typedef {Pick<Stop, "list" | "row">} Around */

/**
 * @param {Form} form
 * @returns {Stop[]} In order.
 */
export function drawForm({ error, remarks, root }) {
  /** @type {Stop[]} */
  const stops = [];
  const advice = root ? "You can fill it in by hand." : "It cannot be filled in either.";
  fill(find("fields", HTMLElement), [
    ...(error ? [make("p", { className: "remark bad" }, `It failed: ${error}. ${advice}`)] : []),
    ...remarks.map((remark) => make("p", { className: "remark doubtful" }, sentence(remark))),
    ...(root ? parts(root, { list: null, row: null }, stops) : []),
  ]);
  return stops;
}

/**
 * An object without a heading of its own, or whatever else stands in its place.
 * @param {Field} field
 * @param {Around} around
 * @param {Stop[]} stops
 * @returns {HTMLElement[]}
 */
function parts(field, around, stops) {
  if (field.kind === "list" || !field.children) return [draw(field, around, stops)];
  return [reasons(field, null), ...field.children.map((child) => draw(child, around, stops))];
}

/**
 * @param {Field} field
 * @param {Around} around
 * @param {Stop[]} stops
 * @returns {HTMLElement}
 */
function draw(field, around, stops) {
  if (field.kind === "list") return list(field, around, stops);
  if (!field.children) return value(field, around, stops);
  const heading = make("div", { className: "heading", title: field.description }, make("b", {}, field.name));
  return fill(make("section", { className: "group" }), [heading, ...parts(field, around, stops)]);
}

/**
 * @param {Field} field
 * @param {Around} around
 * @param {Stop[]} stops
 */
function value(field, around, stops) {
  const control = make("textarea", { value: field.text, name: field.pointer, rows: 1, spellcheck: false });
  if (field.kind === "date") control.placeholder = "YYYY-MM-DD";
  const name = make("span", { className: "name", title: field.description || field.name }, field.name);
  const why = reasons(field, around.row && field.name);
  const label = make("label", {}, name, control);
  const element = make("div", { className: "field" }, label, why);
  element.classList.toggle("is-wide", field.kind === "text" && field.choices.length === 0);
  stops.push({ field, element, control, ...around });
  return marked(element, field);
}

/**
 * @param {Field} field
 * @param {Around} around
 * @param {Stop[]} stops
 */
function list(field, around, stops) {
  const control = make(
    "div",
    { className: "heading", title: field.description, tabIndex: 0 },
    make("b", {}, field.name),
    make("span", {}, field.text),
    commandButton("chip", { command: "addRow", argument: field.pointer }, "Add a row", make("kbd", {}, "Alt N")),
  );
  const element = make("section", { className: "group" });
  stops.push({ field, element, control, list: field, row: around.row });
  const rows = (field.children ?? []).map((row) => {
    const remove = commandButton("remove", { command: "removeRow", argument: row.pointer }, "×");
    remove.title = `Remove ${row.name} (Alt X)`;
    return fill(make("div", { className: "row" }), [...parts(row, { list: field, row }, stops), remove]);
  });
  return marked(fill(element, [control, reasons(field, null), ...rows]), field);
}

/**
 * Why it is doubted, and what it could be instead.
 * @param {Field} field
 * @param {string | null} name For where several fields share the space below them.
 */
function reasons({ pointer, doubt, fault, runner_up, choices }, name) {
  const say = (/** @type {string} */ why) => withCode(name ? `${name}: ${why}` : sentence(why));
  const take = { command: "takeRunnerUp", argument: pointer };
  return make(
    "div",
    { className: "why" },
    fault && make("p", { className: "fault" }, ...say(fault)),
    doubt && !fault ? make("p", {}, ...say(doubt)) : null,
    runner_up !== null && commandButton("chip", take, `Take ${runner_up}`, make("kbd", {}, "Alt R")),
    ...choices.slice(0, 24).map((argument) => commandButton("chip choice", { command: "choose", argument }, argument)),
  );
}

/**
 * The program quotes in backticks.
 * @param {string} message
 */
function withCode(message) {
  return message.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? make("code", {}, piece) : piece));
}

/**
 * @param {HTMLElement} element
 * @param {Field} field
 */
function marked(element, { doubt, fault, is_decided }) {
  element.classList.toggle("is-doubtful", doubt !== null);
  element.classList.toggle("is-faulty", fault !== null);
  element.classList.toggle("is-decided", is_decided);
  return element;
}
