// Finding a record by its name, or by a value as it is printed.

/** @import { Summary } from "./api.js" */

/**
 * All that a record is found by.
 * @param {Pick<Summary, "name" | "values" | "printed" | "error">} summary
 */
export function searchText({ name, values, printed, error }) {
  const dates = [...values.matchAll(/(\d\d)(\d\d)-(\d\d)-(\d\d)/g)].flatMap(([, century, year, month, day]) =>
    [`${century}${year}`, year].flatMap((it) => [`${day}${month}${it}`, `${month}${day}${it}`]),
  );
  return fold([name, values, printed, error ?? "", ...dates].join(" "));
}

/**
 * Tells whether a record's `searchText` has every word of a query.
 * @param {string} query
 * @returns {(text: string) => boolean}
 */
export function matcher(query) {
  const terms = fold(query).split(/\s+/);
  return (text) => terms.every((term) => text.includes(term));
}

/**
 * The end of each name, as short as it can be and still differ from the others.
 * @param {string[]} names
 */
export function shortNames(names) {
  const endings = (/** @type {string} */ name) => name.split("/").map((_, at, all) => all.slice(-1 - at).join("/"));
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const ending of [...new Set(names)].flatMap(endings)) counts.set(ending, (counts.get(ending) ?? 0) + 1);
  return names.map((name) => endings(name).find((it) => it && counts.get(it) === 1) ?? name);
}

/**
 * Without case, accents and currency signs, and without the marks inside numbers and dates.
 * @param {string} text
 */
function fold(text) {
  const plain = text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\p{M}\p{Sc}]/gu, "");
  return plain.replace(/(?<=\d)[.,/'’-](?=\d)/g, "");
}
