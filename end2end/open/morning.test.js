// A reviewer's journeys, beyond the plain approval.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSays, example, inspect, start } from "../harness.js";

const HEADER = "vendor_id,settlement_date,amount,currency_code,description\n";
const TOTAL = "SELECT sum(amount) FROM reporting.vendor_settlement";
const day = (date, ...lines) => HEADER + lines.map(([amount, text]) => `V1,${date},${amount},USD,${text}\n`).join("");
const press = (page, name) => page.getByRole("button", { name }).click();

async function opened(t) {
  const gate = await start(t);
  const run = gate.addUser("maker", "engineer");
  gate.addUser("first", "reviewer");
  gate.addUser("second", "reviewer");
  run("feed", "apply", example("settlement/feed.toml"));
  return { gate, run, send: (text) => run("submit", "vendor_settlement", gate.write("file.csv", text)).status };
}

test("every figure on the home page leads to its files", async (t) => {
  const gate = await start(t, "demo");
  const page = await gate.signInAs("reviewer", { javaScriptEnabled: false });
  await assertSays(page, /Yesterday.*number is not complete.*2 open reviews could still change it/);
  const journeys = [
    ["VND-2207", /−170.00/, /The total changes: 1 row added, 1 row changed in amount.*1,000.00 → 1,150.00/],
    ["VND-4182", /3 rows/, /VND-4182_\d+.csv.*Counted/],
    ["VND-4182", /1 repeated file/, /VND-4182_retry.*Retry, not counted again/],
    ["VND-7730", /1 refused file/, /VND-7730_\d+.csv.*The key invoice_number is gone/],
  ];
  for (const [vendor, figure, found] of journeys) {
    await page.goto("/");
    await page.getByRole("region", { name: "Sources" }).getByRole("row", { name: vendor }).getByRole("link", { name: figure }).click();
    await assertSays(page, found);
  }
  await page.goto("/");
  await page.getByRole("row", { name: "VND-4182" }).last().getByRole("link", { name: /^The last 14 days/ }).click();
  await assertSays(page, /Totals.*In detail.*VND-4182/);
});

test("of two reviewers who collide on one review, the second reads what the first did", async (t) => {
  const { gate, send } = await opened(t);
  send(day("2026-05-30", ["1.00", "a"]));
  send(day("2026-05-30", ["2.00", "b"]));
  const [first, second] = [await gate.signIn("first"), await gate.signIn("second")];
  for (const page of [first, second]) await page.goto("/reviews/1");
  await assertSays(first, /nothing in common with what counts, so perhaps it is an addition/);
  await press(first, "Approve: add its 1 row");
  await assertSays(first, /first approved it as an addition/);
  await press(second, "Approve: replace");
  await assertSays(second, /already approved\. Nothing was changed.*first approved it as an addition/);
  await inspect(second, "desktop-collision");
  assert.equal(gate.sql(TOTAL), "3.00");
});

test("a closed period is restated by two, and reopened by two, without JavaScript", async (t) => {
  const { gate, send } = await opened(t);
  send(day("2026-05-30", ["100.00", "a"]));
  const [first, second] = [await gate.signIn("first", { javaScriptEnabled: false }), await gate.signIn("second", { javaScriptEnabled: false })];
  await first.goto("/periods/close");
  await first.getByLabel("First day").fill("2026-05-01");
  await first.getByLabel("Last day").fill("2026-05-30");
  await press(first, "Apply");
  await press(first, /^Close/);
  assert.equal(send(day("2026-05-30", ["120.00", "a"])), 4);

  await first.goto("/reviews/1");
  await first.getByLabel(/^Comment/).fill("Is this the late fee?");
  await press(first, "Only comment");
  await press(first, "Approve, as the first of two: replace");
  await assertSays(first, /Awaits a second approval.*Is this the late fee\?.*You have approved this already/);
  assert.equal(gate.sql(TOTAL), "100.00");
  await second.goto("/reviews/1");
  await press(second, "Approve: replace");
  await second.goto("/closes/1");
  await assertSays(second, /Closed, and restated 100.00 USD 120.00 USD restated by review 1/);
  await second.getByText("Attach a file").click();
  await second.getByLabel("File to attach").setInputFiles({ name: "vendor <mail>.eml", mimeType: "text/html", buffer: Buffer.from("It is right.") });
  await second.getByRole("button", { name: "Attach it" }).click();
  await assertSays(second, /Attachments.*vendor <mail>\.eml/);
  const scripted = await gate.signIn("second");
  await scripted.goto("/closes/1");
  await inspect(scripted, "desktop-close-attached");

  await second.getByText(/^Reopen/).click();
  await second.getByLabel("Why").fill("More fees are coming.");
  await press(second, "Propose to reopen it");
  await first.goto("/reviews/2");
  await press(first, "Approve: reopen these days");
  await assertSays(first, /From then on, these days were open/);
});

test("a file is withdrawn, and a repeated quarantine answered once", async (t) => {
  const { gate, send } = await opened(t);
  send(day("2026-05-30", ["100.00", "a"]));
  for (let run = 0; run < 3; run++) send(day("2026-05-31", ["oops", "a"]));
  const [first, second] = [await gate.signIn("first", { javaScriptEnabled: false }), await gate.signIn("second")];
  await first.goto("/arrivals/1");
  await first.getByText("Take these rows out of reports").click();
  await press(first, "Propose the withdrawal");
  await assertSays(first, /Say why it should cease to count/, "label[for=withdraw]");
  await first.locator("#withdraw").fill("A test file.");
  await press(first, "Propose the withdrawal");
  await second.goto("/reviews/1");
  await assertSays(second, /first proposes that these rows cease to count.*Net change −100.00 USD/);
  await inspect(second, "desktop-withdrawal");
  await press(second, "Approve: take 1 row out of reports");
  await assertSays(second, /no longer counted/);
  assert.equal(gate.sql(TOTAL), "");

  await first.goto("/open");
  await assertSays(first, /refused 3 times.*"oops" is not a number/);
  await first.getByLabel(/^Answer: "file.csv"/).check();
  await first.getByLabel("Why").fill("They will resend.");
  await press(first, "Answer the ticked items");
  await first.goto("/arrivals/2");
  await first.getByRole("link", { name: /see its answer/ }).click();
  await assertSays(first, /first: “They will resend/);
  await first.goto("/open");
  await assertSays(first, /Nothing needs you/);
});

test("dropped files are sent one by one, and the queue shows them by itself and moves by keys", async (t) => {
  const { gate } = await opened(t);
  const watcher = await gate.signIn("first");
  await watcher.goto("/reviews");
  await assertSays(watcher, /Nothing awaits review.*updates by itself/);

  const page = await gate.signIn("maker");
  await page.goto("/upload");
  await assertSays(page, /Drop one or several here/);
  const files = ["1.00", "2.00", "3.00", "x"].map((amount, place) => [`${place}.csv`, day("2026-05-30", [amount, "a"])]);
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of files) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
  await press(page, "Send the file");
  await assertSays(page, /0.csv Counted.*1.csv Awaits review.*2.csv Awaits review.*3.csv Refused/, ".uploads");
  await inspect(page, "desktop-uploaded");

  await assertSays(watcher, /1.csv.*overtaken.*2.csv/);
  await assertSays(watcher, /Reviews 2/, "#navigation");
  for (const key of ["j", "j", "k", "Enter"]) await watcher.keyboard.press(key);
  await assertSays(watcher, /Review 1 in .*A later file has overtaken this one.*Keys: n/);
  await watcher.getByLabel(/^Comment/).press("n");
  await watcher.getByRole("heading", { level: 1 }).click();
  await watcher.keyboard.press("n");
  await assertSays(watcher, /Review 2 in /);
});

test("pages hold up on a phone with long names, ten currencies and 10,000 open reviews", async (t) => {
  const { gate, run } = await opened(t);
  const long = "AVeryLongNameWithoutAnyPlaceToBreak".repeat(5);
  const currencies = ["USD", "EUR", "GBP", "JPY", "CHF", "SEK", "NOK", "DKK", "AUD", "CAD"];
  const file = (amount) => HEADER + currencies.map((currency) => `${long},2026-05-30,${amount},${currency},${long}\n`).join("");
  run("submit", "vendor_settlement", gate.write(`${long}.csv`, file("-123456789012.50")), gate.write(`${long}2.csv`, file("987654321098.25")));
  run("submit", "vendor_settlement", gate.write("a.csv", day("2026-05-30", ["1.00", "a"])), gate.write("b.csv", day("2026-05-30", ["2.00", "a"])));
  // Copies of the second review, each for a vendor of its own: real intake would take minutes, in which the planner's
  // statistics would be renewed.
  gate.sql(`
    INSERT INTO loadgate.slots OVERRIDING SYSTEM VALUE SELECT copy + 10, 1, 'copy ' || copy FROM generate_series(3, 10000) copy;
    INSERT INTO loadgate.reviews (feed_id, kind, maker_ids) SELECT feed_id, kind, maker_ids FROM loadgate.reviews, generate_series(3, 10000) WHERE id = 2;
    INSERT INTO loadgate.loads
    SELECT (jsonb_populate_record(load, jsonb_build_object(
        'id', copy + 10, 'review_id', copy, 'slot_id', copy + 10, 'vendor', 'W' || copy, 'vendor_key', 'W' || copy))).*
    FROM loadgate.loads load, generate_series(3, 10000) copy WHERE review_id = 2;
    DELETE FROM loadgate.kept_feeds;
    ANALYZE`);
  const page = await gate.signIn("first", { viewport: { width: 375, height: 740 } });
  const pages = { home: "/?date=2026-05-30", reviews: "/reviews", review: "/reviews/1", arrival: "/arrivals/1", audit: "/audit", alerts: "/alerts", calendar: "/calendar?through=2026-05-31" };
  for (const [name, address] of Object.entries(pages)) {
    assert.equal((await page.goto(address)).status(), 200);
    await inspect(page, `phone-strained-${name}`);
  }
  await page.goto(pages.home);
  await assertSays(page, /10000 open reviews could still change it/);
  await page.goto("/reviews");
  await page.getByRole("link", { name: "Next page" }).click();
  await assertSays(page, /Review 51 /);
});
