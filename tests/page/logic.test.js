// The parts of the review page that need no browser: `node --test logic.test.js`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { commandFor, isTyping, staysInValue } from "../../host/src/bin/medialens/review/page/keys.js";
import { locator } from "../../host/src/bin/medialens/review/page/lines.js";
import { byNeed, nextDoubt, placeReasons, withNewRecords } from "../../host/src/bin/medialens/review/page/order.js";
import { Queue } from "../../host/src/bin/medialens/review/page/queue.js";
import { matcher, searchText, shortNames } from "../../host/src/bin/medialens/review/page/search.js";

const stroke = (key, more) => ({ key, code: `Key${key.toUpperCase()}`, ...more });
const stop = (confidence, reasons, row = null) => ({ field: { confidence, reasons }, row });

test("a key means what it does where the focus is", () => {
  const places = ["field", "page", "readings", "search", "control"];
  const everywhere = (it) => places.map((place) => commandFor(it, place));
  assert.deepEqual(everywhere(stroke("Enter")), ["confirm", "confirm", "takeReading", "openFound", undefined]);
  assert.deepEqual(everywhere(stroke("z", { ctrlKey: true })), ["undo", "undo", "undo", undefined, "undo"]);
  assert.equal(commandFor(stroke("Z", { metaKey: true, shiftKey: true }), "field"), "redo");
  assert.equal(commandFor({ key: "≈", code: "KeyX", altKey: true }, "field"), "removeRow");
  assert.equal(commandFor(stroke("x", { altKey: true }), "search"), undefined);
});

test("AltGr and Shift type, and Ctrl does not", () => {
  const altGr = { key: "ł", code: "KeyL", altKey: true, ctrlKey: true };
  assert.equal(commandFor(altGr, "field"), undefined);
  assert.ok([altGr, stroke("A", { shiftKey: true }), stroke("Backspace"), stroke("𝔸")].every(isTyping));
  assert.ok(![stroke("c", { ctrlKey: true }), stroke("F5"), stroke("Enter")].some(isTyping));
});

test("an arrow leaves a value from its first or last line", () => {
  const at = (selectionStart, selectionEnd) =>
    ["ArrowUp", "ArrowDown"].map((key) => staysInValue(key, { value: "ab\ncd", selectionStart, selectionEnd }));
  assert.deepEqual(at(1, 1), [false, true]);
  assert.deepEqual(at(4, 4), [true, false]);
  assert.deepEqual(at(0, 5), [false, false]);
});

test("what is typed ahead is dropped after a failure, up to work that stands by itself", async () => {
  const [done, errors] = [[], []];
  const queue = new Queue(
    () => {},
    (error) => errors.push(error),
  );
  queue.follow(() => Promise.reject("refused"));
  queue.follow(() => done.push("ahead"));
  queue.add(() => done.push("search"));
  await queue.follow(() => done.push("query"));
  await queue.follow(() => Promise.reject("again"));
  await queue.follow(() => done.push("later"));
  assert.deepEqual([done, errors, queue.isBusy], [["search", "query", "later"], ["refused", "again"], false]);
});

test("records are listed by need, and new ones follow their origin", () => {
  const all = [
    { id: 0, doubts: 0, state: "passed", confidence: 1 },
    { id: 1, doubts: 0, state: "failed", confidence: 0.5 },
    { id: 2, doubts: 3, state: "doubtful", confidence: 0.7 },
    { id: 3, doubts: 1, state: "doubtful", confidence: 0.1 },
  ];
  assert.deepEqual(byNeed(all), [3, 2, 1, 0]);
  assert.deepEqual(withNewRecords([3, 2, 1, 0], [0, 2, 4, 5, 3]), [3, 2, 4, 5, 0]);
});

test("the least confident doubt is next, but a row is finished first", () => {
  const row = {};
  const stops = [stop(0.6, ["a"]), stop(0.1, []), stop(0.5, ["b"], row), stop(0.7, ["c"], row), stop(0.5, ["d"])];
  assert.equal(nextDoubt(stops), stops[2]);
  assert.equal(nextDoubt(stops, stops[2]), stops[3]);
  assert.equal(nextDoubt([stops[1]]), undefined);
});

test("a reason is said once, at the current field if that has it", () => {
  const stops = [stop(1, ["a"]), stop(1, ["a", "b"]), stop(1, ["b"])];
  assert.deepEqual(Object.fromEntries(placeReasons(stops, stops[2])), { a: stops[0], b: stops[2] });
});

test("a record is found by its values as anybody prints them", () => {
  const text = searchText({ name: "in/Müller.pdf", values: "2956.80 · 2026-03-20", printed: "scan.jpg", error: null });
  const finds = (query) => matcher(query)(text);
  const found = [
    "muller",
    "2,956.80",
    "2.956,80",
    "£2956.80",
    "2'956.8",
    "20/03/2026",
    "03/20/26",
    "2026-03",
    "SCAN 2956",
    "",
  ];
  assert.deepEqual(found.filter(finds), found);
  assert.deepEqual(["2957", "21/03/2026", "muller invoice"].filter(finds), []);
});

test("a name keeps as much of its path as tells it apart", () => {
  const names = ["in/2024/a.txt", "in/2025/a.txt", "in/b.txt", "in/b.txt", "a.txt"];
  assert.deepEqual(shortNames(names), ["2024/a.txt", "2025/a.txt", "b.txt", "b.txt", "a.txt"]);
});

test("a line that differs only by a sign or a point is another line", () => {
  const locate = locator(["Fee   10.00", "", "Fee   -10.00", "Fee   100.0", "Fee   10.00", "“Total” 7"]);
  const texts = ["| Fee | -10.00 |", "Fee 100.0", "Fee 10.00", '"Total" 7', "Nothing", ""];
  assert.deepEqual(
    texts.map((text) => locate({ text, line: 4 })),
    [2, 3, 4, 5, -1, -1],
  );
});
