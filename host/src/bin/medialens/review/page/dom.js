// The one way in which the page makes elements. Strings become text nodes, and never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string | null | false)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== null && child !== false));
  return element;
}

/**
 * Puts any number of children into an element. There may be too many to pass as arguments.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Iterable<Node | string>} children
 */
export function fill(parent, children) {
  const all = new DocumentFragment();
  for (const child of children) all.append(child);
  parent.replaceChildren(all);
  return parent;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`the page has no #${id}`);
}

/**
 * A button for one of the commands in app.js.
 * @param {{command: string, argument: string}} data
 * @param {string} label
 * @param {string} [key]
 */
export function commandButton(data, label, key) {
  const button = make("button", { type: "button", className: "chip" }, label, key ? make("kbd", {}, key) : null);
  Object.assign(button.dataset, data);
  return button;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
