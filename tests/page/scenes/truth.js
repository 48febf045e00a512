// The page claims only what is so.

import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";

const SENTENCE = "The net and the tax add up to 192.00, which is 1730.00 less than the total.";

export async function typoInLastDoubt(tab) {
  await tab.correct("/net", "160");
  await tab.correct("/tax", "32");
  await tab.fill("/total", "1922");
  await tab.press("Enter");
  await tab.press("Enter");
  const text = await tab.page.locator("body").innerText();
  assert.equal(text.split(SENTENCE).length, 2, "it is said once");
  assert.doesNotMatch(text, /==|checked/);
  await tab.finish();
  await tab.shows("#ending", "1 doubt is left");
}

export async function acceptCheck(tab) {
  await tab.shows(".notice.bad", SENTENCE);
  await tab.press("Alt+a");
  await tab.shows(".badge", "checked");
  await tab.finish();
}

export async function heldWorkbook(tab) {
  await tab.page.setViewportSize({ width: 800, height: 600 });
  writeFileSync("~$out.xlsx", "");
  await tab.correct("/total", "7.75");
  await tab.shows("#output.bad", "it is open in another program");
  const [finish, zoom, field] = await Promise.all(
    ["[data-command=finish]", "[data-command=zoomIn]", "#fields"].map((it) => tab.page.locator(it).boundingBox()),
  );
  assert.ok(finish.x + finish.width <= 800 && zoom.x + zoom.width <= field.x);

  await tab.click("Finish");
  await tab.shows("#ending[open]", "Your decisions are not in the output yet");
  rmSync("~$out.xlsx");
  await tab.click("Try again");
  await tab.shows("#ending[open]", "out.xlsx is up to date.");
}

export async function finishWithout(tab) {
  await tab.correct("/total", "7.75");
  await tab.click("Finish");
  await tab.click("Finish without it");
  await tab.shows("#ending[open]", "The review is over");
  await tab.shows("#ending .bad", "it is open in another program");
}
