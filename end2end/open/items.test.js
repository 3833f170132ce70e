import assert from "node:assert/strict";
import { test } from "node:test";
import { applyFilters, assertSays, inspect, start } from "../harness.js";

const FEED = `name = "sales"
columns = [{ name = "day", role = "date" }, { name = "amount", role = "amount" }, { name = "currency", role = "currency", value = "EUR" }]
[review]
two_approvers_above = "100"
`;
const press = (page, name) => page.getByRole("button", { name }).click();

test("like items are answered together, a large answer waits, and an answer is taken back, without JavaScript", async (t) => {
  const gate = await start(t);
  const run = gate.addUser("engineer", "engineer");
  gate.addUser("reviewer", "reviewer");
  run("feed", "apply", gate.write("feed.toml", FEED));
  for (const rows of ["2026-05-01,30", "2026-05-04,30", "2026-05-04,9000\n2026-05-04,n/a"]) {
    run("submit", "sales", gate.write("file.csv", `day,amount\n${rows}\n`));
  }
  const page = await gate.signIn("engineer", { javaScriptEnabled: false });
  await page.getByRole("navigation").getByRole("link", { name: "Needs you" }).click();
  await page.getByLabel("To", { exact: true }).fill("2026-05-04");
  await applyFilters(page);
  await assertSays(page, /3 open items, with 9,060.00 EUR at stake.*Refused file.*Missing file.*Missing file/);

  await page.getByLabel("Kind").selectOption("ABSENT");
  await applyFilters(page);
  await page.getByRole("link", { name: "Tick all" }).click();
  await press(page, "Answer the ticked items");
  await assertSays(page, /Say why no file is owed/, "[role=alert]");
  await page.getByLabel("Why").fill("Closed at the weekend");
  await press(page, "Answer the ticked items");
  await assertSays(page, /In force.*2 missing files are excused.*Closed at the weekend/);
  assert.equal(run("check", "sales", "--date", "2026-05-02").status, 0);

  await page.goto("/arrivals/3");
  await page.getByRole("link", { name: /answer it/ }).click();
  await page.getByLabel("Why").fill("Sent by mistake");
  await press(page, "Answer the ticked items");
  await assertSays(page, /Awaits a second person/);
  const second = await gate.signIn("reviewer");
  await second.goto("/answers/2");
  await inspect(second, "desktop-answer-waiting");
  await second.getByRole("link", { name: /until review 1/ }).click();
  await inspect(second, "desktop-review-answer");
  await press(second, /^Approve/);
  assert.equal(run("check", "sales", "--date", "2026-05-04").status, 0);

  await page.goto("/calendar?through=2026-05-04");
  await page.getByRole("link", { name: /^Excused: .*2 May 2026/ }).click();
  await page.getByRole("link", { name: /take that back/ }).click();
  await page.getByText("Take this answer back").click();
  await page.getByLabel("Why").fill("They were open after all");
  await press(page, "Take it back");
  await assertSays(page, /Taken back.*They were open after all/);
  assert.equal(run("check", "sales", "--date", "2026-05-02").status, 3);

  await second.goto("/answers");
  await second.getByText("Answer ahead").click();
  await second.getByLabel("First day").fill("2026-12-24");
  await second.getByLabel("Last day").fill("2026-12-26");
  await second.getByLabel("Why").fill("Christmas");
  await inspect(second, "desktop-answer-ahead");
  await press(second, "Answer for these days");
  await assertSays(second, /In force.*Every vendor is excused from 24 Dec 2026 through 26 Dec 2026/);
});
