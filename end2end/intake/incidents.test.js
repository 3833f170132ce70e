import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSays, inspect, start } from "../harness.js";

const total = (vendor, date) => `SELECT sum(amount_total) FROM reporting.daily_totals WHERE vendor = '${vendor}' AND business_date = '${date}'`;

test("the demo shows both incidents, and neither has doubled a number", async (t) => {
  const gate = await start(t, "demo");
  assert.equal(gate.sql(total("VND-4182", "2026-05-30")), "4000.00");
  assert.equal(gate.sql("SELECT count(*), sum(amount) FROM reporting.card_sales WHERE sale_date < '2025-01-01'"), "4|24344.34");
  const page = await gate.signInAs("reviewer");
  await page.goto("/arrivals?q=retry_0214");
  await page.getByRole("link", { name: "retry_0214" }).click();
  await assertSays(page, /Retry, not counted again.*had it read again.*Waiver 1/);
  await page.getByRole("link", { name: "See the reading before" }).click();
  await assertSays(page, /Refused.*have lacked it since.*earlier reading/);

  await page.goto("/reviews");
  await page.getByRole("link", { name: "card_sales_20241111.csv" }).click();
  await assertSays(page, /Perhaps an old file sent anew\. It repeats the 4 rows of "card_sales_20241109.csv"/);
  await inspect(page, "desktop-flagged-review");
  await page.getByRole("link", { name: "See the other file" }).click();
  await assertSays(page, /Counted.*9 Nov 2024/);
});

test("an engineer waives a lost key in the browser, and is told when the waiver can end", async (t) => {
  const gate = await start(t, "demo");
  const page = await gate.signInAs("engineer", { javaScriptEnabled: false });
  await page.goto("/arrivals?vendor=VND-7730");
  await page.getByRole("link", { name: "VND-7730_" }).click();
  await page.getByRole("link", { name: "See the feed's waivers" }).click();
  await assertSays(page, /VND-7730's files lack their key/);
  await page.getByLabel("Last day").fill("2999-01-01");
  await page.getByRole("button", { name: "Grant the waiver" }).click();
  await assertSays(page, /Say why the key may be missing/, "label[for=comment]");
  await page.getByLabel("Why the key").fill("Agreed with their accounts team.");
  await page.getByRole("button", { name: "Grant the waiver" }).click();
  await assertSays(page, /VND-7730 Granted by demo-engineer.*In force 1 Jan 2999/);
  assert.equal(gate.sql("SELECT amount_total FROM reporting.daily_totals WHERE vendor = 'VND-7730'"), "703.25");

  const keyed = "vendor_id,settlement_date,invoice_number,amount,currency_code,description\nVND-7730,2026-05-31,F-1,5.00,GBP,x\n";
  await page.getByRole("link", { name: "Upload a file" }).click();
  await page.getByLabel(/^File/).setInputFiles({ name: "keyed.csv", mimeType: "text/csv", buffer: Buffer.from(keyed) });
  await page.getByRole("button", { name: "Send the file" }).click();
  await page.getByRole("link", { name: "Settlements" }).click();
  await assertSays(page, /VND-7730's key is back/);
  await page.getByRole("row", { name: "VND-7730" }).getByRole("button", { name: "End it now" }).click();
  await assertSays(page, /VND-7730 Granted by demo-engineer.*Ended/);

  await page.goto("/arrivals?q=VND-2207_20260529");
  await page.getByRole("link", { name: "VND-2207_20260529.csv" }).click();
  await page.getByText("Read this file again").click();
  await page.locator("#reopen").fill("Trying again.");
  await page.getByRole("button", { name: "Reopen it" }).click();
  await assertSays(page, /Refused.*demo-engineer had it read again on .*Trying again/);
});
