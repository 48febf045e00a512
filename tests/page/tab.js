// One tab of the review page, and what a person does in it.

import assert from "node:assert/strict";

/** Longer than the page takes a person to need for a look. */
const GLANCE_MS = 350;

export class Tab {
  constructor(page) {
    this.page = page;
  }

  field(pointer) {
    return this.page.locator(`textarea[name="${pointer}"]`);
  }

  word(text) {
    return this.page.locator(".word").getByText(text, { exact: true });
  }

  shows(selector, hasText) {
    return this.page.locator(selector, { hasText }).first().waitFor();
  }

  texts(selector) {
    return this.page.locator(selector).allTextContents();
  }

  async holds(pointer, value) {
    const has = ([name, text]) => document.getElementsByName(name)[0]?.value === text;
    await this.page.waitForFunction(has, [pointer, value]);
  }

  async hasFocus(name) {
    assert.equal(await this.page.evaluate(() => document.activeElement.name || document.activeElement.id), name);
  }

  /** Whether the box that is lit lies on this word. */
  async lights(text) {
    const { x, y } = await this.word(text).boundingBox();
    const isThere = ([left, top]) => {
      const box = document.querySelector(".sheet .lit")?.getBoundingClientRect();
      return box && Math.abs(box.x - left) < 3 && Math.abs(box.y - top) < 3;
    };
    await this.page.waitForFunction(isThere, [x, y]);
  }

  settled() {
    return this.page.locator('body[aria-busy="false"] #stage[aria-busy="false"]').waitFor();
  }

  async look() {
    await this.settled();
    await this.page.waitForTimeout(GLANCE_MS);
    await this.settled();
  }

  /** After a look, and with no pause between the keys. */
  async press(...keys) {
    await this.look();
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settled();
  }

  /** As a key repeats when it is held. */
  async hold(modifier, key) {
    await this.look();
    await this.page.keyboard.down(modifier);
    for (let count = 0; count < 6; count += 1) {
      await this.page.keyboard.down(key);
      await this.settled();
    }
    await this.page.keyboard.up(key);
    await this.page.keyboard.up(modifier);
  }

  async type(text) {
    await this.page.keyboard.type(text);
    await this.settled();
  }

  async click(locator) {
    await this.look();
    await (typeof locator === "string" ? this.page.getByRole("button", { name: locator }).first() : locator).click();
    await this.settled();
  }

  open(name) {
    return this.click(this.page.locator(`.record[title="in/${name}"]`));
  }

  /** Types over a value, without saving it. */
  async fill(pointer, text) {
    await this.field(pointer).click();
    await this.page.keyboard.press("Control+a");
    await this.type(text);
  }

  /** The same, and saves it by leaving the field. */
  async correct(pointer, text) {
    await this.fill(pointer, text);
    await this.page.keyboard.press("ArrowUp");
    await this.settled();
  }

  /** Holds back each request that `matches` until the promise that `until` gives is over. */
  delay(matches, until) {
    return this.page.route("**/records/**", async (route) => {
      if (matches(route.request())) await until();
      await route.continue();
    });
  }

  /** It gives what is named as not in the output. */
  async finish() {
    await this.click("Finish");
    await this.shows("#ending[open]", "The review is over");
    assert.equal(await this.page.locator("#output.bad, #ending .bad").count(), 0);
    return this.texts("#ending li");
  }
}
