import assert from "node:assert/strict";
import { test } from "node:test";

import { assertSays, inspect, start } from "../harness.js";

const fixed = "H20260530\nDINV-1 <b>Café</b>  C00125000\nDINV-2 Refund       D00000010\nT00124990\n";

async function giveSample(page, name, text) {
  await page.goto("/new-feed");
  await page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.getByRole("button", { name: "Read the sample" }).click();
}

test("JSON gets a proposal, and fixed width is marked on a ruler with a live preview", async (t) => {
  const gate = await start(t);
  gate.addUser("engineer", "engineer");
  const page = await gate.signIn("engineer");
  await giveSample(page, "sales.json", '[{"date":"2026-05-30","amount":{"value":12.5,"currency":"EUR"}},{"date":"2026-05-30","amount":{"value":1.25,"currency":"EUR"}}]');
  await assertSays(page, /Total that would count.*13\.75/);
  await page.locator("button[value=preview]").click();
  await page.getByRole("button", { name: "Save the feed" }).click();
  await assertSays(page, /format = "json"/);

  await giveSample(page, "bank.txt", fixed);
  await page.getByRole("link", { name: "Mark them on a ruler" }).click();
  await page.getByText("The preview follows what you type.").waitFor();
  const spans = [[1, 1, "record_type", "D"], [2, 9, "header_date", "H"], [2, 6, "key"], [8, 20, "detail"], [21, 21, "sign", "D"], [22, 29, "amount"], [2, 9, "trailer_total", "T"]];
  for (const [index, [first, last, use, text = ""]] of spans.entries()) {
    await page.getByLabel(`From ${index + 1}`).fill(String(first));
    await page.getByLabel(`To ${index + 1}`).fill(String(last));
    await page.getByLabel(`What it is ${index + 1}`).selectOption(use);
    await page.getByLabel(`Its text ${index + 1}`).fill(text);
  }
  await page.getByLabel("Amounts").selectOption("yes");
  await page.getByText("1,249.90").waitFor();
  await assertSays(page, /<b>Café<\/b>/);
  await inspect(page, "desktop-fixed-width");
  const [type, date] = await Promise.all([0, 1].map((place) => page.locator("#ruler mark").nth(place).boundingBox()));
  assert.equal(type.y, date.y, "the columns of one line stand side by side");
  await page.getByRole("button", { name: "Save the feed" }).click();
  await assertSays(page, /characters 22 to 29/);
});
