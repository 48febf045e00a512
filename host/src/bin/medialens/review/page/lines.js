// The line of a text that evidence cites.

/** @import { Evidence } from "./api.js" */

/** What is left out to compare lines: first only spaces and the marks of a table, then all marks. */
const IGNORED = [/[\s|]/g, /[^\p{L}\p{N}]/gu];

/**
 * Gives the index of a cited line, or -1. Blank lines shift the numbers, so that goes by what the
 * line says, and by its number only among several that say the same.
 * @param {string[]} lines
 * @returns {(evidence: Evidence) => number}
 */
export function locator(lines) {
  const all = IGNORED.map((ignored) => ({ ignored, keys: lines.map((line) => line.replace(ignored, "")) }));
  return ({ text = "", line = 1 }) => {
    for (const { ignored, keys } of all) {
      const wanted = text.replace(ignored, "");
      const having = keys.flatMap((own, at) => (wanted && own.includes(wanted) ? at : []));
      const same = having.filter((at) => keys[at] === wanted);
      const [nearest] = (same.length ? same : having).sort((a, b) => Math.abs(a + 1 - line) - Math.abs(b + 1 - line));
      if (nearest !== undefined) return nearest;
    }
    return -1;
  };
}
