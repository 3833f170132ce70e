import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSays, inspect, start } from "../harness.js";

const statement = (day, opening, amount) =>
  `:20:X\n:25:NL91ABNA0417164300\n:60F:C2605${day}EUR${opening},\n:61:2605${day}C${amount},NTRFNONREF\n:86:Café\n:62F:C2605${day}EUR${opening + amount},\n`;

test("a bank's file is known unasked, and its breaks end by the missing statement or an explanation", async (t) => {
  const gate = await start(t);
  const run = gate.addUser("engineer", "engineer");
  const page = await gate.signIn("engineer");
  await page.goto("/new-feed");
  await page.locator("input[type=file]").setInputFiles({ name: "bank.sta", mimeType: "text/plain", buffer: Buffer.from(statement("05", 1000, 250), "latin1") });
  await page.getByRole("button", { name: "Read the sample" }).click();
  await assertSays(page, /250\.00.*Bank statements in MT940/);
  await inspect(page, "desktop-draft-bank");
  await page.getByRole("button", { name: /^Save/ }).click();
  await page.waitForURL(/feeds\/mt940/);

  const send = (...figures) => assert.equal(run("submit", "mt940", gate.write("bank.sta", Buffer.from(statement(...figures), "latin1"))).status, 0);
  send("05", 1000, 250);
  send("07", 1356, 44);
  send("08", 1500, 300);
  await page.goto("/?date=2026-05-07");
  await page.getByRole("link", { name: /do not follow on/ }).click();
  await assertSays(page, /The statement of 7 May opens 106\.00 EUR above where 5 May closed\. One for 6 May may be missing\./);
  await page.getByRole("link", { name: /opens 106/ }).click();
  await inspect(page, "desktop-balances-broken");

  send("06", 1250, 106);
  await page.reload();
  await page.getByRole("link", { name: /answer it/ }).click();
  await page.getByRole("link", { name: "Tick all" }).click();
  await page.getByLabel("Why").fill("The bank moved <b>the account</b>");
  await page.getByRole("button", { name: "Answer the ticked items" }).click();
  await page.goto("/balances");
  await assertSays(page, /follows on from the one before.*<b>the account<\/b>/);
  await inspect(page, "desktop-balances");
  await page.goto("/?date=2026-05-07");
  await assertSays(page, /You can rely on this day's number.*complete: the balances follow on/);
  await inspect(page, "desktop-home-complete");
});
