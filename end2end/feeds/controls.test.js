import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertSays, example, inspect, start } from "../harness.js";

const FEED = readFileSync(example("settlement/feed.toml"), "utf8");
const press = (page, name) => page.getByRole("button", { name }).click();

test("a change to a guarded feed meets a colleague's, waits for a second person, and is told on Home", async (t) => {
  const gate = await start(t);
  const dana = gate.addUser("dana", "engineer");
  gate.addUser("lee", "reviewer");
  dana("feed", "apply", example("settlement/feed.toml"));
  dana("submit", "vendor_settlement", example("settlement/settlement.csv"));
  const page = await gate.signIn("dana");
  await page.goto("/feeds/vendor_settlement/edit");
  dana("feed", "apply", gate.write("feed.toml", `${FEED}[review]\nhold_changes = true\ntwo_approvers_above = "1000"`));
  const signed = FEED.replace('role = "amount"', 'role = "amount", sign = { from = "currency_code", is = ["USD"] }');
  await page.getByLabel("The feed file").fill(signed);
  for (let tries = 0; tries < 2; tries++) {
    await press(page, /Save as|Propose the change/);
    await assertSays(page, /dana changed this feed.*− hold_changes = true/);
  }
  await inspect(page, "desktop-feed-conflict");
  await page.getByLabel(/keeps all that should stay/).check();
  await press(page, /Propose the change/);
  await assertSays(page, /You sent or proposed this/);

  const lee = await gate.signIn("lee");
  await lee.goto("/reviews/1");
  await assertSays(lee, /It weakens a control.*settlement.csv.*4,000.00.*4,000.00/);
  await inspect(lee, "desktop-feed-change");
  await press(lee, "Approve: make it version 3 of the feed");
  await assertSays(lee, /files were read under the new version/);
  await lee.goto("/");
  await assertSays(lee, /Controls were weakened.*by dana, approved by lee/);
  await inspect(lee, "desktop-home-weakened");
});

test("Add a feed guards its own review settings", async (t) => {
  const gate = await start(t);
  gate.addUser("dana", "engineer");
  const page = await gate.signIn("dana");
  await page.goto("/new-feed");
  await page.locator("input[type=file]").setInputFiles(example("settlement/settlement.csv"));
  await page.locator("form[enctype] button").click();
  await page.waitForURL(/draft/);
  await page.getByLabel(/Two approvers above/).fill("500");
  await page.locator("button[value=save]").click();
  await assertSays(page, /two_approvers_above = "500.00" hold_changes = true/);
});

test("an admin limits a user to one feed, and the user makes and revokes a token", async (t) => {
  const gate = await start(t);
  const root = gate.addUser("root", "admin");
  gate.addUser("lee", "reviewer");
  root("feed", "apply", example("settlement/feed.toml"));
  root("feed", "apply", gate.write("payroll.toml", FEED.replace("vendor_settlement", "payroll")));
  const admin = await gate.signIn("root");
  await admin.goto("/users/lee");
  await admin.getByLabel("vendor_settlement").check();
  await press(admin, "Save their feeds");
  await assertSays(admin, /Their feeds were saved/);

  const lee = await gate.signIn("lee");
  await lee.goto("/account");
  await press(lee, "Make a token");
  const headers = { authorization: `Bearer ${await lee.locator("code.hash").innerText()}` };
  const status = async (feed) => (await fetch(`${gate.url}/api/v1/feeds/${feed}/excuses`, { headers })).status;
  assert.deepEqual([await status("vendor_settlement"), await status("payroll")], [200, 404]);
  await lee.goto("/account");
  await assertSays(lee, /expires .* last used/);
  await inspect(lee, "desktop-account");
  await lee.getByRole("button", { name: "Revoke this token" }).last().click();
  await assertSays(lee, /The token was revoked/);
  assert.equal(await status("vendor_settlement"), 401);
});
