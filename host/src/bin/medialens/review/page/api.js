// What the program answers, and the way to ask it. Addresses are relative, so they hold the token.

/**
 * @typedef {[left: number, top: number, right: number, bottom: number]} Box
 * @typedef {{rule: string, status: "passed" | "failed" | "skipped"}} Check
 * @typedef {{text: string, box?: Box}} Word
 * @typedef {{view: "picture" | "text" | "recording", pages: number | null}} Outline
 * @typedef {{name: string, is_behind: boolean, error: string | null}} Output
 * @typedef {{text: string, checks: Check[]}} Preview
 * @typedef {{field: string, form: Form, summaries: Summary[]}} Decided
 */

/**
 * @typedef {object} Evidence
 * @property {string} [source]
 * @property {number} [page]
 * @property {number} [line]
 * @property {string} [text]
 * @property {Box} [box]
 * @property {number} [time_s]
 */

/**
 * @typedef {object} Summary
 * @property {number} index
 * @property {string} name
 * @property {string | null} error
 * @property {number} doubts
 * @property {boolean} is_corrected
 * @property {boolean} is_duplicate
 * @property {string} values
 */

/**
 * @typedef {object} Form
 * @property {string} name
 * @property {number} revision
 * @property {string[]} sources
 * @property {number | null} page
 * @property {string | null} error
 * @property {string[]} remarks
 * @property {Check[]} checks
 * @property {boolean} can_undo
 * @property {Field | null} root
 */

/**
 * @typedef {object} Field
 * @property {string} pointer
 * @property {string} name
 * @property {string} description
 * @property {string} kind
 * @property {string} text
 * @property {string[]} choices
 * @property {string | null} doubt
 * @property {string | null} fault
 * @property {string | null} runner_up
 * @property {boolean} is_decided
 * @property {Evidence | null} evidence
 * @property {Field[] | null} children
 */

/**
 * @typedef {object} Edit
 * @property {"accept" | "type" | "runner_up" | "insert" | "remove" | "undo"} action
 * @property {string} [field]
 * @property {string} [text]
 * @property {boolean} [is_printed]
 */

/** What the program would not do, and what may have been meant. */
export class Refusal extends Error {
  /** @param {{message: string, readings?: string[]}} reply */
  constructor({ message, readings = [] }) {
    super(message);
    this.readings = readings;
  }
}

/**
 * Posts `body` if there is one.
 * @param {string} address
 * @param {object} [body]
 */
export async function request(address, body) {
  const headers = { "content-type": "application/json" };
  const options = body && { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(address, options).catch(() => {
    throw new Refusal({ message: "medialens is no longer running; run the same command again" });
  });
  if (response.ok) return response;
  throw new Refusal(response.status === 422 ? await response.json() : { message: await response.text() });
}

/**
 * @template T
 * @param {string} address
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function ask(address, body) {
  return (await request(address, body)).json();
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
