import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { assertSays, inspect, start } from "../harness.js";

const processor = readFileSync(new URL("../../examples/ties/processor.toml", import.meta.url), "utf8").split("[[ties]]")[0];
const bank = `name = "bank"
columns = [{ name = "day", role = "date" }, { name = "amount", role = "amount" }, { name = "currency", role = "currency" }, { name = "description" }]
[delivery]
split = true`;

test("a tie is previewed and saved, and its open money is matched and explained", async (t) => {
  const gate = await start(t);
  const run = gate.addUser("engineer", "engineer");
  for (const feed of [bank, processor]) assert.equal(run("feed", "apply", gate.write("feed.toml", feed)).status, 0);
  const send = (feed, text) => assert.equal(run("submit", feed, gate.write("file.csv", text)).status, 0);
  for (const [day, amount] of [[1, 5100], [2, 400], [3, 500], [4, 7000]]) {
    send("processor", `merchant,day,payout,amount,currency,kind\nSHOP,2026-05-0${day},PO-${day},${amount},EUR,sales\n`);
  }
  send("bank", "day,amount,currency,description\n2026-05-02,5100,EUR,PAYCO PO-1\n2026-05-04,900,EUR,PAYCO <b>two</b>\n2026-05-05,6985,EUR,PAYCO PO-4\n2026-05-05,-80,EUR,Rent\n");

  const page = await gate.signIn("engineer");
  await page.goto("/feeds/processor");
  await page.getByRole("link", { name: "Match its payouts to a bank" }).click();
  await page.getByRole("button", { name: "Continue" }).click();
  await page.getByLabel("Only rows whose column").selectOption("description");
  await page.getByLabel("Contains the text").fill("PAYCO");
  await page.getByLabel("The column that quotes the payout's number").selectOption("description");
  await page.getByRole("button", { name: "Preview" }).click();
  await assertSays(page, /Did not arrive: 2, Another amount: 1, Not claimed: 1, Matched: 1/);
  await inspect(page, "desktop-new-tie");
  await page.getByRole("button", { name: "Save this match" }).click();
  await page.waitForURL(/\/ties/);
  assert.equal(run("tie", "list").status, 0);

  await page.goto("/");
  await inspect(page, "desktop-home-tie");
  await page.goto("/open?kind=TIE");
  await assertSays(page, /500\.00 EUR should have reached/);
  await page.goto("/ties");
  await assertSays(page, /900\.00 EUR on 4 May 2026, 400\.00 EUR more: PAYCO <b>two<\/b>/);
  await inspect(page, "desktop-ties-open");
  await page.getByLabel(/^400\.00 EUR should/).check();
  await page.getByLabel(/^900\.00 EUR in bank/).first().check();
  await page.getByLabel("Note").fill("Paid together");
  await page.getByRole("button", { name: "Match the ticked items" }).click();
  await assertSays(page, /The payouts come to 400\.00 EUR and the rows to 900\.00 EUR/);
  await page.getByLabel(/^500\.00 EUR should/).check();
  await page.getByRole("button", { name: "Match the ticked items" }).click();
  await assertSays(page, /In force.*Paid together/);
  await page.goto("/ties?state=EXPLAINED");
  await assertSays(page, /Explanation 1, by engineer on .*Paid together/);

  await page.getByRole("link", { name: "Open", exact: true }).click();
  await page.getByLabel(/15\.00 EUR less/).check();
  await page.getByLabel("Note").fill("The bank's fee");
  await page.getByRole("button", { name: "Explain the ticked items" }).click();
  await page.goto("/ties?state=EXPLAINED");
  await assertSays(page, /All money is accounted for/);
  await inspect(page, "desktop-ties-explained");
  await page.getByRole("link", { name: /6,985\.00/ }).click();
  await assertSays(page, /PAYCO PO-4/);
});

test("payouts that are each short by the same fee offer a rule", async (t) => {
  const gate = await start(t);
  const run = gate.addUser("engineer", "engineer");
  const tied = readFileSync(new URL("../../examples/ties/processor.toml", import.meta.url), "utf8");
  for (const feed of [bank, tied]) assert.equal(run("feed", "apply", gate.write("feed.toml", feed)).status, 0);
  for (const day of [1, 2, 3]) {
    run("submit", "processor", gate.write("p.csv", `merchant,day,payout,amount,currency,kind\nSHOP,2026-05-0${day},PO-${day},${day}00,EUR,sales\n`));
    run("submit", "bank", gate.write("b.csv", `day,amount,currency,description\n2026-05-0${day + 1},${day * 100 - 6},EUR,PAYCO PO-${day}\n`));
  }
  const page = await gate.signIn("engineer");
  await page.goto("/ties");
  await inspect(page, "desktop-ties-fee");
  await page.getByRole("button", { name: "Make it a standing fee" }).click();
  await assertSays(page, /All money is accounted for.*Standing fees.*18\.00/);
});
