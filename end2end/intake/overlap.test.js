import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSays, inspect, start } from "../harness.js";

const file = (...rows) => "Day,Transaction id,Amount\n" + rows.map(([day, id, amount]) => `2026-05-0${day},${id},${amount}\n`).join("");

test("a vendor of increments is set up by picture, and a changed row is approved as an update", async (t) => {
  const gate = await start(t);
  const run = gate.addUser("author", "engineer");
  gate.addUser("checker", "reviewer");
  const first = file([1, "A", "10.00"], [2, "B", "1200.00"], [2, "C", "35.00"]);
  const page = await gate.signIn("author");
  await page.goto("/new-feed");
  await page.getByLabel("A sample file").setInputFiles({ name: "shop.csv", mimeType: "text/csv", buffer: Buffer.from(first) });
  await page.getByRole("button", { name: "Read the sample" }).click();
  await page.getByLabel("Some new rows each time").check();
  await page.getByRole("button", { name: "Read the sample again" }).click();
  await inspect(page, "desktop-draft-habits");
  await page.getByRole("button", { name: "Save the feed" }).click();
  await assertSays(page, /Each file holds some rows/);

  run("submit", "shop", gate.write("1.csv", first), gate.write("2.csv", file([2, "C", "35.00"], [2, "D", "7.00"], [3, "E", "4203.50"])));
  await page.goto("/arrivals/2");
  await assertSays(page, /1 row already counted. 2 new rows, 4,210.50, now count. What it brought 4,210.50 Rows 2 Its days: 3 parts/);
  await inspect(page, "desktop-arrival-overlap");
  await page.goto("/?date=2026-05-03");
  await assertSays(page, /You can rely on.*may still grow/);
  await inspect(page, "desktop-home-growing");

  assert.equal(run("submit", "shop", gate.write("3.csv", file([2, "B", "1250.00"], [2, "F", "900.00"]))).status, 4);
  const checker = await gate.signIn("checker");
  await checker.goto("/reviews/1");
  await assertSays(checker, /If it updates that 2,192.00.*1 row changed. The rest is new: 1 row/);
  await inspect(checker, "desktop-review-update");
  await checker.getByRole("button", { name: "Approve: update" }).click();
  await assertSays(checker, /approved it as an update/);
  assert.equal(gate.sql("SELECT sum(amount) FROM reporting.shop"), "6405.50");
});
