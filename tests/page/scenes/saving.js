// Only what the person meant is saved, and no decision is lost.

import assert from "node:assert/strict";

const isSave = (request) => request.method() === "POST" && !request.url().endsWith("preview");

/** A promise, and what fulfils it. */
function gate() {
  const result = {};
  result.promise = new Promise((resolve) => Object.assign(result, { resolve }));
  return result;
}

export async function slipInDate(tab) {
  for (const slip of ["31.04.26", "30/02/26", "31 April 26", "32/01/26"]) {
    await tab.fill("/date", slip);
    await tab.press("Enter");
    await tab.shows("#message.is-refusal", `“${slip}” is not a date.`);
  }
  await tab.correct("/date", "30.04.26");
  await tab.finish();
}

export async function wholeAmount(tab) {
  for (const text of ["1.500", "12.000", ",5", "1.5k EUR", "--5", "12 apples EUR"]) {
    await tab.fill("/total", text);
    await tab.press("Enter");
    await tab.shows("#message.is-refusal", `“${text}”`);
  }
  for (const word of ["2026-03-16", "T-5520"]) {
    await tab.click(tab.field("/total"));
    await tab.click(tab.word(word));
    await tab.press("Enter");
    await tab.shows("#message.is-refusal", `“${word}”`);
  }
  await tab.press("Escape", "Escape");
  await tab.holds("/total", "9.00");

  await tab.fill("/total", "1.500");
  await tab.press("Enter");
  assert.deepEqual(await tab.texts("#message button"), ["1.50Alt 1", "1500.00Alt 2"]);
  await tab.press("ArrowRight", "Enter");
  await tab.holds("/total", "1500.00");
  await tab.fill("/items/1/price", "12.000");
  await tab.shows("#message button", "12000.00");
  await tab.press("Alt+2");
  await tab.finish();
}

export async function tabKey(tab) {
  await tab.click(tab.field("/items/0/name"));
  await tab.press("Tab");
  await tab.type("15");
  await tab.press("Tab", "Tab", "Tab", "Tab", "Tab");
  await tab.type("7.75");
  await tab.press("Tab");
  await tab.hasFocus("confirm");
  await tab.shows("#progress", "no doubts left");
  await tab.finish();
}

export async function wordBeforeField(tab) {
  await tab.hasFocus("/total");
  await tab.click(tab.word("4.50"));
  await tab.click(tab.field("/shop"));
  await tab.shows("#message", "“4.50” is not saved");
  await tab.holds("/total", "9.00");
  await tab.click(tab.word("Cake"));
  await tab.press("Tab", "Shift+Tab");
  await tab.holds("/shop", "Kiosk");
  await tab.click(tab.word("Order"));
  await tab.press("Enter");
  await tab.finish();
}

export async function unfinishedRow(tab) {
  await tab.correct("/items/0/price", "2.50");
  await tab.correct("/items/1/name", "Pie");
  await tab.click("Add a row");
  await tab.open("torn.pdf");
  await tab.correct("/shop", "Stall");
  await tab.correct("/date", "2026-03-15");
  await tab.correct("/total", "3");
  await tab.click("Add a row");
  await tab.open("a.txt");
  assert.deepEqual(await tab.finish(), [
    "in/a.txt: Row 3 of the items is not in the output, since it has no name.",
    "in/torn.pdf: Row 1 of the items is not in the output, since it has no name.",
  ]);
}

export async function undoInSearch(tab) {
  await tab.correct("/shop", "Stall");
  await tab.press("Control+k");
  await tab.type("xyz");
  await tab.press("Control+z");
  assert.notEqual(await tab.page.locator("#search").inputValue(), "xyz");
  await tab.press("Control+a");
  await tab.type("stall");
  await tab.hasFocus("search");
  await tab.press("Enter");
  await tab.finish();
}

export async function slowSaves(tab) {
  await tab.delay(isSave, () => tab.page.waitForTimeout(400));
  await tab.look();
  await tab.page.keyboard.type("7.75\n");
  await tab.page.keyboard.press("Control+k");
  await tab.type("b.txt");
  assert.equal(await tab.page.locator("#search").inputValue(), "b.txt");
  await tab.press("Enter");

  await tab.fill("/shop", "Stall");
  await tab.page.keyboard.press("Tab");
  await tab.page.keyboard.type("2026-03-16");
  await tab.page.keyboard.press("Backspace");
  await tab.type("5");
  await tab.finish();
}

export async function undoAndRedo(tab) {
  await tab.type("7.75\n");
  await tab.shows("#name", "b.txt");
  await tab.press("Control+z");
  await tab.shows("#name", "a.txt");
  await tab.shows("#message", "Undid changing the total from 9.00 to 7.75.");
  await tab.type("7.5\n");

  await tab.shows("#name", "b.txt");
  await tab.correct("/shop", "Stall");
  await tab.click(tab.field("/items/0/name"));
  await tab.hold("Alt", "x");
  await tab.holds("/items/0/name", "Cake");
  await tab.hold("Control", "z");
  await tab.shows("#message", "Undid removing row 1 of the items.");
  await tab.press("Control+z", "Control+z", "Control+z");
  await tab.shows("#message", "There is nothing of yours to undo in this record.");
  await tab.shows("#name", "b.txt");
  await tab.press("Control+y", "Control+Shift+z");
  await tab.shows("#message", "Redid removing row 1 of the items.");
  await tab.finish();
}

export async function twoTabs(first, openTab) {
  const second = await openTab();
  await second.fill("/items/1/price", "4.75");
  await first.correct("/shop", "Stall");
  await first.click(first.page.locator(".remove").first());
  await second.press("ArrowUp");
  await second.holds("/shop", "Stall");
  await first.holds("/items/0/price", "4.75");

  await second.click(second.field("/shop"));
  await second.press("End");
  await first.correct("/date", "2026-03-15");
  await second.holds("/date", "2026-03-15");
  await second.type("s");
  await second.fill("/total", "8");
  await first.correct("/total", "7.75");
  await second.press("Enter");
  await second.shows("#message.is-refusal", "The total has just become 7.75 elsewhere");
  await second.press("Enter");
  await first.holds("/total", "8.00");
  await first.finish();
  await second.shows("#ending[open]", "The review has ended");
}

export async function ownUndo(first, openTab) {
  const second = await openTab();
  await first.correct("/shop", "Stall");
  await second.correct("/total", "7.75");
  await first.page.reload();
  await first.press("Control+z");
  await first.shows("#message", "Undid changing the shop from “Kiosk” to “Stall”.");
  await first.press("Control+z");
  await first.shows("#message", "nothing of yours");
  await first.finish();
}

export async function pickWhileLoading(tab) {
  const { promise, resolve } = gate();
  await tab.delay(
    (request) => request.url().includes("records/1/inputs"),
    () => promise,
  );
  await tab.page.keyboard.press("Alt+ArrowDown");
  await tab.shows("#name", "b.txt");
  await tab.field("/shop").click();
  for (const key of ["Alt+w", ...Array(6).fill("ArrowDown")]) await tab.page.keyboard.press(key);
  resolve();
  await tab.holds("/shop", "Thanks-b");
  await tab.press("Enter");
  await tab.finish();
}

export async function nothingSucceeded(tab) {
  await tab.press("Enter");
  await tab.hasFocus("/total");
  assert.match((await tab.finish())[0], /^in\/a.txt has no values/);
  await tab.shows("#ending", "out.xlsx is still the earlier one");
}

export async function replacedFile(tab) {
  await tab.holds("/shop", "Booth");
  await tab.correct("/total", "7.75");
  await tab.finish();
}

export async function doubleEnter(tab) {
  const { promise, resolve } = gate();
  await tab.delay(isSave, () => promise);
  await tab.look();
  await tab.page.keyboard.press("Enter");
  await tab.page.keyboard.press("Enter");
  resolve();
  await tab.shows("#name", "b.txt");
  await tab.shows("#message.is-refusal", "look at");
  await tab.finish();
  await tab.shows("#ending", "1 doubt is left");
}

export async function clickAndAccept(tab) {
  await tab.click(tab.field("/number"));
  await tab.lights("004170");
  await tab.click(tab.field("/total"));
  await tab.shows(".notice.bad", "The net and the tax add up to 119.00, which is 72.00 less than the total.");
  await tab.click(tab.word("119,00"));
  await tab.shows(".notice.good", "The checks pass.");
  await tab.press("Enter");
  await tab.holds("/total", "119.00");
  await tab.hasFocus("/supplier");
  await tab.shows(".is-current .why", "This is not printed in the document");
  await tab.press("Enter");
  await tab.shows("#progress", "no doubts left");
  await tab.click(tab.field("/total"));
  await tab.lights("119,00");
}

export async function keyboard(tab) {
  assert.deepEqual(await tab.texts("#name"), ["in/<img src=x onerror=alert(1)>.txt"]);
  await tab.holds("/shop", "<b>Kiosk</b>");
  assert.equal(await tab.page.locator("body img[src=x], #fields textarea b").count(), 0);

  await tab.type("sevn\n");
  await tab.shows("#message.is-refusal", "is not a number");
  await tab.press("Escape", "ArrowUp");
  assert.deepEqual(await tab.texts(".line.lit"), ["Cake 1 4.50"]);
  await tab.press("Alt+x", "Control+z");
  await tab.holds("/items/1/name", "Cake");

  // No pause: what is typed while the form is redrawn must not be lost.
  await tab.page.keyboard.press("Alt+n");
  await tab.type("Jam\n2\n1,25\n");
  await tab.hasFocus("/total");
  await tab.press("Alt+w", ...Array(5).fill("ArrowDown"), "ArrowRight");
  await tab.holds("/total", "7.75");
  await tab.press("Enter");

  await tab.shows(".notice.bad", "This could not be read");
  await tab.look();
  await tab.type("Stall\n2026-03-15\n\n3\n");
  await tab.shows("#progress", /^2 records · no doubts left$/);
  await tab.press("Control+k");
  await tab.type("JAM");
  assert.equal(await tab.page.locator(".record").count(), 1);
  await tab.finish();
}
