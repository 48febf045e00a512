// Uses the review page in Chromium as a person would: `node drive.js SCENE ADDRESS`.
// tests/e2e/review/browser.rs makes the documents, starts the program and looks at what it wrote.

import assert from "node:assert/strict";
import { createRequire } from "node:module";

const { MEDIALENS_TEST_PAGE_TOOLS, MEDIALENS_TEST_CHROMIUM } = process.env;
const { chromium } = createRequire(`${MEDIALENS_TEST_PAGE_TOOLS}/`)("playwright-core");
const [scene, address] = process.argv.slice(2);

const browser = await chromium.launch({
  executablePath: MEDIALENS_TEST_CHROMIUM,
  args: ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"],
});
const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
// Only to keep a broken test from hanging.
page.setDefaultTimeout(120_000);
const mishaps = [];
page.on("pageerror", (error) => mishaps.push(error.message));
page.on(
  "request",
  (request) => /^blob:|^data:/.test(request.url()) || request.url().startsWith(address) || mishaps.push(request.url()),
);

const field = (pointer) => page.locator(`textarea[name="${pointer}"]`);
const shown = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const settled = () => page.locator('body[aria-busy="false"] #stage[aria-busy="false"]').waitFor();
const focused = () => page.evaluate(() => document.activeElement.name);

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await settled();
}

async function isOver(selector, word) {
  const [box, own] = [
    await page.locator(selector).boundingBox(),
    await page.getByText(word, { exact: true }).boundingBox(),
  ];
  return Math.abs(box.x - own.x) < 3 && Math.abs(box.y - own.y) < 3;
}

const scenes = {
  async clickAndAccept() {
    assert.equal(await focused(), "/supplier");
    await shown(".is-current .why", "Not found in the input's text");
    await field("/number").click();
    await settled();
    assert.ok(await isOver(".sheet .lit", "004170"));

    await field("/total").click();
    await shown("#checks .bad", "net + tax == total");
    await page.locator(".word", { hasText: "119,00" }).click();
    await shown("#checks .good", "net + tax == total");
    await press("Enter");
    assert.equal(await field("/total").inputValue(), "119");
    assert.equal(await focused(), "/supplier");
    await press("Enter");
    await shown("#progress", "no doubts left");
  },

  async keyboard() {
    assert.equal(await page.locator("#name").textContent(), "in/<img src=x onerror=alert(1)>.txt");
    assert.equal(await field("/shop").inputValue(), "<b>Kiosk</b>");
    assert.equal(await page.locator("body img[src=x], #fields textarea b").count(), 0);

    assert.equal(await focused(), "/total");
    await page.keyboard.type("sevn");
    await press("Enter");
    await shown("#message.is-refusal", "is not a number");
    await press("Escape", "ArrowUp");
    assert.equal(await page.locator(".line.lit").textContent(), "Cake 4.50");
    await press("Alt+x", "Control+z");
    assert.equal(await field("/items/1/name").inputValue(), "Cake");

    // No pause: what is typed while the form is redrawn must not be lost.
    await page.keyboard.press("Alt+n");
    await page.keyboard.type("Jam\n1,25\n");
    await press("ArrowUp", "ArrowUp", "ArrowUp");
    assert.equal(await focused(), "/items/1/price");
    await field("/total").focus();
    await press("Alt+w", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight");
    assert.equal(await field("/total").inputValue(), "7.75");
    await press("Enter");

    await shown(".remark.bad", "It failed");
    await page.keyboard.type("Stall\n\n3\n");
    await shown("#progress", /^2 records · no doubts left$/);
    await press("Control+k");
    await page.keyboard.type("JAM");
    assert.equal(await page.locator(".record").count(), 1);
    await page.getByRole("button", { name: "Finish" }).click();
    await shown("#over[open]", "The review is over");
  },
};

try {
  await page.goto(address);
  await settled();
  await scenes[scene]();
  assert.deepEqual(mishaps, []);
} finally {
  await browser.close();
}
