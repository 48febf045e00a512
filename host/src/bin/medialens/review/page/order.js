// What a person is shown first: the least confident record, and in it the least confident value.

/** @import { Field, Summary } from "./api.js" */

/** @typedef {{field: Field, row: Field | null}} Placed */

/**
 * The ids of the records with doubts, then of those that failed, then of the rest.
 * @param {Summary[]} summaries
 */
export function byNeed(summaries) {
  const rank = (/** @type {Summary} */ it) => (it.doubts ? it.confidence : it.state === "failed" ? 2 : 3);
  return summaries.toSorted((a, b) => rank(a) - rank(b)).map((it) => it.id);
}

/**
 * The list after a split or a join. No row moves, and a new one follows the one that it came from.
 * @param {number[]} shown
 * @param {number[]} ofRun
 */
export function withNewRecords(shown, ofRun) {
  const [known, kept] = [new Set(shown), new Set(ofRun)];
  const merged = shown.filter((id) => kept.has(id));
  ofRun.forEach((id, at) => {
    if (!known.has(id)) merged.splice(merged.indexOf(ofRun[at - 1] ?? -1) + 1, 0, id);
  });
  return merged;
}

/**
 * The doubt to look at next. A row is finished before it is left.
 * @template {Placed} Stop
 * @param {Stop[]} stops
 * @param {Stop} [current]
 */
export function nextDoubt(stops, current) {
  const after = current ? stops.indexOf(current) + 1 : 0;
  const open = [...stops.slice(after), ...stops.slice(0, after)].filter((it) => it.field.reasons.length > 0);
  return open.find((it) => it.row && it.row === current?.row) ?? leastConfident(open);
}

/**
 * Of equals, the first.
 * @template {Placed} Stop
 * @param {Stop[]} stops
 * @returns {Stop | undefined}
 */
export function leastConfident(stops) {
  return stops.reduce((least, it) => (least && least.field.confidence <= it.field.confidence ? least : it), stops[0]);
}

/**
 * Where each reason is said: at the current field if that has it, and else at the first that does.
 * @template {Placed} Stop
 * @param {Stop[]} stops
 * @param {Stop} [current]
 */
export function placeReasons(stops, current) {
  /** @type {Map<string, Stop>} */
  const places = new Map();
  for (const stop of current ? [current, ...stops] : stops) {
    for (const reason of stop.field.reasons) places.set(reason, places.get(reason) ?? stop);
  }
  return places;
}
