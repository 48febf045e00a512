// Records can be found, and their documents seen.

import assert from "node:assert/strict";

export async function finding(tab) {
  assert.deepEqual((await tab.texts(".record b")).sort(), ["2024/invoice.txt", "2025/invoice.txt", "m.eml"]);
  assert.deepEqual(await tab.texts(".name"), ["Invoice number", "Address", "Date", "Total"]);
  await tab.holds("/total", "2956.80");
  for (const [query, count] of Object.entries({ "2,956.80": 3, "2956.80": 3, "20/03/2026": 3, voucher: 1, 2957: 0 })) {
    await tab.page.locator("#search").fill(query);
    assert.equal(await tab.page.locator(".record").count(), count, query);
  }
  await tab.page.locator("#search").fill("");
  await tab.open("2025/invoice.txt");
  await tab.page.reload();
  await tab.shows("#name", "in/2025/invoice.txt");

  await tab.click(tab.field("/invoice_number"));
  await tab.press("ArrowDown", "ArrowDown");
  await tab.hasFocus("/date");
  await tab.finish();
}

export async function kindsOfFile(tab) {
  assert.doesNotMatch((await tab.texts("#stage"))[0], /</);
  await tab.click(tab.word("7.75"));
  await tab.press("Enter");
  await tab.shows("#name", "b.docx");
  await tab.shows("#stage .text img");
  await tab.open("c.eml");
  await tab.shows("#stage .sheet img");
  assert.equal((await tab.finish()).length, 2);
}
