import assert from "node:assert/strict";
import { test } from "node:test";

import { assertSays, example, inspect, start } from "../harness.js";

const file = (...notes) => "vendor_id,settlement_date,amount,currency_code,description\n" + notes.map((note, place) => `V1,2026-05-30,${place + 1}.50,USD,${note}\n`).join("");

test("a file with card numbers and a person's name are erased by two people", async (t) => {
  const gate = await start(t);
  const run = gate.addUser("engineer", "engineer");
  gate.addUser("reviewer", "reviewer");
  assert.equal(run("feed", "apply", example("settlement/feed.toml")).status, 0);
  assert.equal(run("submit", "vendor_settlement", gate.write("raw.csv", file("4111111111111111", "5555555555554444", "378282246310005"))).status, 3);
  assert.equal(run("submit", "vendor_settlement", gate.write("clean.csv", file("Paid to Erika Mustermann", "Rent", "Tea"))).status, 0);

  const page = await gate.signIn("engineer");
  await page.goto("/open?kind=QUARANTINE");
  await page.getByRole("link", { name: /"raw.csv" was refused for its card numbers/ }).click();
  await assertSays(page, /this one ends in 1111/);
  assert.equal(await page.getByRole("link", { name: "Download the original file" }).count(), 0);
  await inspect(page, "desktop-cards");
  await page.locator("#erase").fill("The till exported card numbers.");
  await page.getByRole("button", { name: "Propose the erasure" }).click();
  await assertSays(page, /What would go/);

  await page.goto("/search?q=Erika+Mustermann");
  await page.getByRole("link", { name: "Erase this text" }).click();
  await page.getByLabel("Why").fill("Erika Mustermann has asked");
  await page.getByRole("button", { name: "Propose to erase the text" }).click();
  await assertSays(page, /The comment holds what is to be erased/);
  await inspect(page, "desktop-erase");
  await page.getByLabel("Why").fill("Privacy request 114");
  await page.getByRole("button", { name: "Propose to erase the text" }).click();
  await assertSays(page, /The text: Erika Mustermann/);

  const second = await gate.signIn("reviewer");
  for (const review of [1, 2]) {
    await second.goto(`/reviews/${review}`);
    await inspect(second, "desktop-erasure");
    await second.getByRole("button", { name: "Approve: erase it for good" }).click();
    await assertSays(second, /Receipt for erasure/);
  }
  await inspect(second, "desktop-erasure-receipt");
  await second.goto("/arrivals/2");
  await assertSays(second, /Review 2 has erased this file's bytes/);
  await assertSays(second, /Paid to \[erased\]/);
  await inspect(second, "desktop-erased");
});

test("Add a feed offers to leave personal columns out, and an admin gives a restricted feed by name", async (t) => {
  const gate = await start(t);
  const run = gate.addUser("admin", "admin");
  gate.addUser("clerk", "reviewer");
  const page = await gate.signIn("admin");
  await page.goto("/new-feed");
  const wages = "Date,Amount,Employee name,IBAN\n2026-05-29,2100.50,Ann Smith,DE02120300000000202051\n2026-05-29,2400.25,Bob Jones,DE02120300000000202051\n";
  await page.locator("input[type=file]").setInputFiles({ name: "wages.csv", mimeType: "text/csv", buffer: Buffer.from(wages) });
  await page.locator("form.panel button.primary").first().click();
  await assertSays(page, /These columns look personal: "Employee name", "IBAN"/);
  await inspect(page, "desktop-draft-personal");
  await page.getByRole("link", { name: "Leave them out" }).click();
  await page.getByRole("button", { name: "Edit it as text" }).click();
  const text = await page.locator("textarea").inputValue();
  assert.doesNotMatch(text, /name = "iban"/);
  await page.locator("textarea").fill(`restricted = true\n${text}`);
  await page.locator("main button.primary").click();
  await assertSays(page, /wages is saved. It is restricted/);
  assert.equal(run("feed", "get", "wages").status, 1);

  await page.goto("/users/clerk");
  await page.getByLabel("All that are not restricted", { exact: true }).check();
  await page.getByLabel("wages (restricted)").check();
  await page.getByRole("button", { name: "Save their feeds" }).click();
  await inspect(page, "desktop-user-restricted");
  assert.equal((await (await gate.signIn("clerk")).goto("/feeds/wages")).status(), 200);
});
