import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { assertSays, example, inspect, shownDay, start } from "../harness.js";

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

/** Alerts follow their causes by a few seconds. */
async function assertSoon(page, address, pattern) {
  for (let tries = 0; tries < 120; tries++) {
    await page.goto(address);
    if (pattern.test((await page.locator("main").innerText()).replace(/\s+/g, " "))) return;
    await sleep(500);
  }
  await assertSays(page, pattern);
}

function sender(gate) {
  const run = gate.addUser("sender", "engineer");
  run("feed", "apply", example("settlement/feed.toml"));
  return (vendor, date, amount) => {
    const file = gate.write(`${vendor}_${date}.csv`, `vendor_id,settlement_date,amount,currency_code,description\n${vendor},${date},${amount},USD,x\n`);
    assert.equal(run("submit", "vendor_settlement", file).status, 0);
  };
}

test("a missing file leads from the alert to the calendar, where a reviewer excuses it or retires the vendor", async (t) => {
  const gate = await start(t);
  const send = sender(gate);
  for (const days of [3, 2, 1]) send("Steady", daysAgo(days), days);
  send("Late & Co", daysAgo(3), 5);
  gate.addUser("reviewer", "reviewer");
  const page = await gate.signIn("reviewer");
  await assertSays(page, /Nothing counts for Late & Co.*Late & Co vendor_settlement Missing/);
  await assertSoon(page, "/alerts", /1 file missing/);
  await page.getByRole("link", { name: "See the open items" }).click();
  await assertSays(page, /No usable file has come from Late & Co/);
  await page.goto("/calendar");
  await page.getByRole("link", { name: `Missing: Late & Co, ${shownDay(daysAgo(2))}` }).click();
  await page.getByRole("button", { name: "Excuse these days" }).click();
  await assertSays(page, /Say why/, "[role=alert]");
  await inspect(page, "desktop-excuse");
  await page.getByLabel("Why").fill("Closed for stocktaking.");
  await page.getByLabel("Excuse it through").fill(daysAgo(1));
  await page.getByRole("button", { name: "Excuse these days" }).click();
  await assertSays(page, /In force.*is excused from .*reviewer.*Closed for stocktaking/);
  await inspect(page, "desktop-excused");
  await assertSoon(page, "/alerts", /No alert is open/);
  await assertSoon(page, "/", /You can rely on.*Excused/);

  await page.goto("/calendar");
  await inspect(page, "desktop-calendar-excused");
  await page.getByRole("link", { name: `Due: Late & Co, ${shownDay(daysAgo(0))}` }).click();
  await page.getByLabel("Why").fill("The contract has ended.");
  await page.getByRole("button", { name: "Retire the vendor" }).click();
  await assertSays(page, /In force.*is retired from/);
  await page.getByText("Take this answer back").click();
  await page.getByLabel("Why").fill("It was renewed.");
  await page.getByRole("button", { name: "Take it back" }).click();
  await assertSays(page, /Taken back.*It was renewed/);
  await page.goto("/calendar");
  await page.getByRole("link", { name: `Due: Late & Co, ${shownDay(daysAgo(0))}` }).waitFor();
  await page.getByRole("link", { name: `Counted: Steady, ${shownDay(daysAgo(2))}` }).click();
  await assertSays(page, new RegExp(`Steady_${daysAgo(2)}.csv`));
});

test("an unusual volume is answered, and an admin sees the channel that is down", async (t) => {
  const endpoint = createServer((request, response) => response.writeHead(503).end()).listen(0, "127.0.0.1");
  await once(endpoint, "listening");
  t.after(() => endpoint.close());
  const gate = await start(t, "serve", `[[channel]]\nname = "finance"\nkind = "slack"\nurl = "http://127.0.0.1:${endpoint.address().port}"`);
  const send = sender(gate);
  for (const weeks of [4, 3, 2, 1, 0]) send("V1", daysAgo(1 + 7 * weeks), weeks ? 4000 + weeks : 40000);
  gate.addUser("boss", "admin");
  const page = await gate.signIn("boss");
  await assertSoon(page, "/alerts", /not going out.*40,000.00 USD against a usual 4,002.50/);
  await page.goto("/open?kind=VOLUME&all_ticked=true");
  await inspect(page, "desktop-volume");
  await page.getByLabel("Why").fill("Year-end invoices.");
  await page.getByRole("button", { name: "Answer the ticked items" }).click();
  await assertSoon(page, "/alerts?ended=true", /1 unusual volume/);
  await page.getByRole("link", { name: "Channels", exact: true }).click();
  await assertSays(page, /finance.*Failing the endpoint answered 503/);
  await inspect(page, "desktop-failing-channel");
});
