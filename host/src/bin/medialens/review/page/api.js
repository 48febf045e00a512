// What the program answers, and the way to ask it. Addresses are relative, so they hold the token.

/**
 * @typedef {[left: number, top: number, right: number, bottom: number]} Box
 * @typedef {{text: string, box?: Box}} Word
 * @typedef {{view: "picture" | "text" | "recording", pages: number | null}} Outline
 * @typedef {{text: string, has_failed: boolean}} Output
 * @typedef {{output: Output, missing: string[], open: number}} Report
 * @typedef {{label: string, edit: Edit}} Offer
 * @typedef {{tone: "bad" | "doubtful" | "plain" | "good", text: string, fields: string[], offers: Offer[]}} Notice
 * @typedef {{text: string, notices: Notice[]}} Preview
 * @typedef {{form: Form, message: string | null}} Decided
 */

/**
 * @typedef {object} Changes
 * @property {number} revision
 * @property {number[] | null} order
 * @property {Summary[]} summaries
 * @property {number} improved
 * @property {number} doubted
 * @property {Output} output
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
 * @property {number} id
 * @property {number} revision
 * @property {string} name
 * @property {"passed" | "doubtful" | "duplicate" | "failed" | "checked" | "excluded"} state
 * @property {string | null} error
 * @property {number} doubts
 * @property {number} confidence
 * @property {string} values
 * @property {string} printed
 */

/**
 * @typedef {object} Form
 * @property {number} id
 * @property {string} name
 * @property {number} revision
 * @property {string | null} focus
 * @property {string[]} sources
 * @property {number} main
 * @property {number[]} pages
 * @property {Notice[]} notices
 * @property {boolean} can_undo
 * @property {boolean} can_redo
 * @property {boolean} can_split
 * @property {boolean} can_join
 * @property {boolean} can_exclude
 * @property {Field | null} root
 */

/**
 * @typedef {object} Field
 * @property {string} pointer
 * @property {string} title
 * @property {string} description
 * @property {string} kind
 * @property {string} text
 * @property {string[]} reasons
 * @property {boolean} is_faulty
 * @property {boolean} is_blank
 * @property {boolean} is_decided
 * @property {boolean} is_changed
 * @property {number} confidence
 * @property {Offer[]} offers
 * @property {Offer[]} choices
 * @property {Evidence | null} evidence
 * @property {Field[] | null} children
 */

/**
 * An offer's edit may have more, which goes back as it came.
 * @typedef {object} Edit
 * @property {string} action
 * @property {string} [field]
 * @property {number} [revision] That of the form on which it was made.
 * @property {string} [text]
 * @property {boolean} [is_printed]
 * @property {string} [source]
 * @property {number} [page]
 */

/** What the program would not do, and what may have been meant. */
export class Refusal extends Error {
  /** @param {{message: string, offers?: Offer[], is_stale?: boolean}} reply */
  constructor({ message, offers = [], is_stale = false }) {
    super(message);
    this.offers = offers;
    this.isStale = is_stale;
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
    throw new Refusal({ message: "The review cannot be reached, so this is not saved." });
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
