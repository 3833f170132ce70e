import assert from "node:assert/strict";
import { test } from "node:test";

import { applyFilters, assertSays, download, inspect, start } from "../harness.js";

test("an auditor filters the trail, takes evidence away, and sees the last verification", async (t) => {
  const gate = await start(t, "demo");
  const run = gate.addUser("outsider", "auditor");
  const page = await gate.signInAs("auditor");
  await page.getByRole("link", { name: "Audit trail" }).click();
  await page.getByLabel("Action").selectOption("review_approved");
  await page.getByLabel("Vendor").fill("vnd-2207");
  await page.getByLabel("From (UTC)").fill("2020-01-01T07:18");
  await applyFilters(page);
  await assertSays(page, /an export is an extract.*demo-reviewer Approved the review \(replacement\). “The vendor confirmed/);
  assert.equal(await page.locator("tbody tr").count(), 1);
  assert.equal((await download(page, page.getByRole("button", { name: "Export for Excel" }))).name, "loadgate-audit-extract.xlsx");
  await page.getByRole("link", { name: /^review \d/ }).click();
  await assertSays(page, /Approved/);

  await page.goto("/audit");
  gate.write("trail.jsonl", (await download(page, page.getByRole("button", { name: "Export JSONL" }))).bytes);
  assert.equal(run("audit", "verify", "trail.jsonl").status, 0);
  await page.getByRole("link", { name: "Evidence", exact: true }).click();
  await page.getByLabel("Feed", { exact: true }).selectOption("vendor_settlement");
  await page.getByLabel(/^First day/).fill("2026-05-31");
  await page.getByLabel("Last day").fill("2026-05-01");
  await page.getByRole("button", { name: "Download the pack" }).click();
  await assertSays(page, /first day is after its last/, "[role=alert]");
  await page.getByLabel(/^First day/).fill("2026-04-01");
  const pack = await download(page, page.getByRole("button", { name: "Download the pack" }));
  assert.equal(pack.name, "evidence-vendor_settlement-2026-04-01-2026-05-01.zip");
  assert.match(String((await download(page, page.getByRole("button", { name: "Export CSV" }))).bytes), /^\uFEFFload_id,arrival_id,feed/);

  assert.equal(gate.admin("verify").status, 0);
  await page.goto("/audit?action=database_verified");
  await assertSays(page, /Verified on .* all loads against their files/);
  await inspect(page, "desktop-verified");
  gate.sql("SET session_replication_role = replica; UPDATE loadgate_rows.card_sales SET amount = 1 WHERE load_id = 1");
  assert.equal(gate.admin("verify").status, 3);
  await page.reload();
  await assertSays(page, /Verification found 2 faults.*Load 1: the stored rows differ/);
  await inspect(page, "desktop-not-verified");
});

test("the home page goes back to a past moment, and lists what has changed since", async (t) => {
  const gate = await start(t, "demo");
  const page = await gate.signInAs("reviewer", { javaScriptEnabled: false });
  // The hour that is skipped may end the day.
  const day = await page.locator("input[name=date]").first().inputValue();
  gate.sql("CREATE OR REPLACE FUNCTION loadgate.clock() RETURNS timestamptz LANGUAGE sql RETURN clock_timestamp() + interval '1 hour'");
  const before = (await page.getByRole("row", { name: /^VND-2207/ }).innerText()).match(/[\d,]+\.40/)[0];
  const after = (before.replace(",", "") - 170).toLocaleString("en", { minimumFractionDigits: 2 });
  await page.getByRole("link", { name: /−170.00/ }).click();
  await page.getByRole("button", { name: /^Approve/ }).click();
  await page.goto(`/?date=${day}`);
  await assertSays(page, new RegExp(`VND-2207 Settlements Counted arrived as expected ${after}`));
  await page.getByText("What did this day's report show earlier?").click();
  await page.getByLabel("As of (UTC)").fill(new Date(Date.now() + 120_000).toISOString().slice(0, 16));
  await page.getByRole("button", { name: "Go back to then" }).click();
  await assertSays(page, new RegExp(`as it stood on.*Counted, may change.*${before}.*Changed since.*Replaced approved by demo-reviewer.*−${before}.*\\+${after}`));
  for (const [screen, width] of [["desktop", 1280], ["phone", 375]]) {
    const scripted = await gate.signInAs("auditor", { viewport: { width, height: 800 } });
    await scripted.goto(page.url());
    await inspect(scripted, `${screen}-past`);
  }
});
