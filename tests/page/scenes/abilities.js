// What a person can do to whole records, and what their corrections do to others.

import assert from "node:assert/strict";

export async function leastConfident(tab) {
  assert.deepEqual(await tab.texts(".record b"), ["b.txt", "a.txt"]);
  await tab.hasFocus("/total");
  await tab.press("Enter");
  await tab.hasFocus("/date");
  await tab.shows(".is-current .why", "The date could also be 2026-03-04, so check which is right.");
  await tab.press("Alt+r");
  await tab.shows("#name", "a.txt");
  await tab.press("Enter");
  await tab.finish();
}

export async function split(tab) {
  await tab.correct("/supplier", "Larkfield");
  await tab.press("Alt+s");
  await tab.shows("#message.is-refusal", "Turn to the page on which the next document starts.");
  await tab.press("Alt+Period", "Alt+Period", "Alt+s");
  assert.deepEqual(await tab.texts(".record b"), ["a.pdf, pages 1-2", "a.pdf, page 3"]);
  await tab.press("Control+z");
  await tab.shows("#message", "Undid splitting at page 3.");
  assert.deepEqual(await tab.texts(".record b"), ["a.pdf"]);
  await tab.press("Control+y");
  await tab.open("a.pdf, page 3");
  await tab.correct("/supplier", "Yard Ltd");
  assert.deepEqual(await tab.finish(), []);
}

export async function join(tab, openTab) {
  const other = await openTab();
  await other.open("a.pdf, page 2");
  await other.fill("/total", "1");
  await tab.open("a.pdf, page 2");
  await tab.click("Join to the one before");
  await tab.shows("#name", "a.pdf, pages 1-2");
  await tab.shows("#progress", "2 records");
  await other.press("Enter");
  await other.shows("#message", "That record has been joined to another");
  await other.open("a.pdf, page 3");
  await tab.correct("/invoice_number", "LW-1");
  await tab.finish();
}

export async function changeType(tab) {
  await tab.open("a.pdf");
  await tab.correct("/items/0/description", "Returns");
  await tab.press("Alt+t");
  await tab.click("credit note");
  await tab.open("a.pdf");
  await tab.holds("/total", "-120.00");
  await tab.open("b.pdf");
  await tab.shows(".notice.bad", "This is a quotation, not an invoice.");
  await tab.press("Alt+1");
  await tab.holds("/total", "60.00");
  assert.deepEqual(await tab.finish(), []);
}

export async function leaveOut(tab) {
  for (const name of ["a.pdf", "b.pdf", "c.pdf"]) {
    await tab.open(name);
    await tab.press("Alt+l");
  }
  await tab.open("b.pdf");
  await tab.click("Put it back");
  await tab.shows("#progress", "2 left out");
  assert.deepEqual(await tab.finish(), ["in/a.pdf is left out.", "in/c.pdf is left out."]);
}

export async function duplicates(tab) {
  await tab.open("a.pdf");
  await tab.shows(".notice", "The file in/c.pdf is an exact copy");
  await tab.open("b.pdf");
  await tab.shows(".notice.bad", "This looks like the same document as in/a.pdf");
  await tab.press("Alt+k");
  await tab.open("c.pdf");
  await tab.click("Leave it out");
  assert.deepEqual(await tab.finish(), ["in/c.pdf is left out."]);
}

export async function improve(tab) {
  await tab.open("a.pdf");
  await tab.correct("/total", "11.25");
  await tab.open("b.pdf");
  await tab.shows("#improved", "Your decisions improved 2 other records.");
  await tab.holds("/total", "18.25");
  await tab.open("a.pdf");
  await tab.press("Control+z");
  await tab.page.locator("#improved").waitFor({ state: "hidden" });
  await tab.press("Control+y");
  await tab.finish();
}
