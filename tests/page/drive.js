// Uses the review page in Chromium as a person would: `node drive.js SCENE ADDRESS`.
// The tests in tests/e2e/review/browser make the documents, start the program and read its workbook.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import * as abilities from "./scenes/abilities.js";
import * as saving from "./scenes/saving.js";
import * as showing from "./scenes/showing.js";
import * as truth from "./scenes/truth.js";
import { Tab } from "./tab.js";

const { MEDIALENS_TEST_PAGE_TOOLS, MEDIALENS_TEST_CHROMIUM } = process.env;
const { chromium } = createRequire(`${MEDIALENS_TEST_PAGE_TOOLS}/`)("playwright-core");
const [scene, address] = process.argv.slice(2);

const browser = await chromium.launch({
  executablePath: MEDIALENS_TEST_CHROMIUM,
  args: ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"],
});
const context = await browser.newContext({ viewport: { width: 1366, height: 768 } });
// Only to keep a broken test from hanging.
context.setDefaultTimeout(Number(process.env.MEDIALENS_TEST_PAGE_TIMEOUT_MS ?? 120_000));
const mishaps = [];
context.on("weberror", (error) => mishaps.push(error.error().message));
context.on(
  "request",
  (request) => /^blob:|^data:/.test(request.url()) || request.url().startsWith(address) || mishaps.push(request.url()),
);

async function openTab() {
  const tab = new Tab(await context.newPage());
  await tab.page.goto(address);
  await tab.settled();
  return tab;
}

try {
  await { ...abilities, ...saving, ...showing, ...truth }[scene](await openTab(), openTab);
  assert.deepEqual(mishaps, []);
} catch (error) {
  for (const page of context.pages()) console.error(await page.locator("body").innerText());
  console.error(mishaps);
  throw error;
} finally {
  await browser.close();
}
