import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSays, example, inspect, start } from "../harness.js";

const HEADER = "vendor_id,settlement_date,amount,currency_code,description\n";
const file = (...rows) => HEADER + rows.map(([day, amount, text]) => `V1,2026-05-0${day},${amount},USD,${text}\n`).join("");
const upload = (name, text) => ({ name, mimeType: "text/csv", buffer: Buffer.from(text) });

async function opened(t) {
  const gate = await start(t);
  const run = gate.addUser("author", "engineer");
  gate.addUser("checker", "reviewer");
  run("feed", "apply", example("settlement/feed.toml"));
  return { gate, run };
}

test("a doubt is put to a reviewer, each choice shows its outcome, and a double click acts once", async (t) => {
  const { gate, run } = await opened(t);
  run("submit", "vendor_settlement", gate.write("a.csv", file([1, "60.00", "rent"], [1, "25.00", "power"])));
  const totalled = file([1, "60.00", "rent"], [1, "30.00", "power"], [1, "10.00", "tea"], [1, "100.00", "Итого"]);
  assert.equal(run("submit", "vendor_settlement", gate.write("b.csv", totalled)).status, 4);
  const page = await gate.signIn("checker");
  await page.goto("/?date=2026-05-01");
  await assertSays(page, /may still change/);
  await inspect(page, "desktop-home-in-doubt");
  await page.goto("/reviews/1");
  await assertSays(page, /Line 5, "Итого", equals the sum.*It is right.*Reports then hold 200.00 USD.*Reports then hold 285.00 USD/);
  await inspect(page, "desktop-review-doubt");

  await page.getByLabel(/^Comment/).fill("Asked the vendor.");
  // Each press reaches the server twice, since a browser may drop the first of two quick ones.
  await page.route("**/reviews/1", async (route) => {
    if (route.request().method() !== "POST") return route.continue();
    await route.fetch({ maxRedirects: 0 });
    return route.continue();
  });
  await page.getByRole("button", { name: "Only comment" }).dblclick();
  await assertSays(page, /Asked the vendor/, ".conversation");
  assert.equal(gate.sql("SELECT count(*) FROM loadgate.review_comments"), "1");
});

test("files go to the feed that was chosen when they were sent", async (t) => {
  const { gate, run } = await opened(t);
  run("feed", "apply", gate.write("other.toml", "name = 'other'\ncolumns = [{ name = 'settlement_date', role = 'date' }, { name = 'amount', role = 'amount' }]"));
  const page = await gate.signIn("author");
  await page.goto("/upload");
  await assertSays(page, /Drop one or several here/);
  await page.getByLabel("Feed").selectOption("vendor_settlement");
  await page.getByLabel(/^File/).setInputFiles([1, 2, 3].map((day) => upload(`${day}.csv`, file([day, `${day}.00`, "a"]))));
  await page.route("**/upload*", async (route) => {
    await page.getByLabel("Feed").selectOption("other", { force: true });
    await route.continue();
  });
  await page.getByRole("button", { name: "Send the file" }).click();
  await assertSays(page, /3.csv Counted/, ".uploads");
  assert.equal(gate.sql("SELECT feed, count(*) FROM reporting.manifest GROUP BY 1"), "vendor_settlement|3");
});

test("Add a feed warns of a wrong total, asks about signs, and lets a rule be undone", async (t) => {
  const { gate } = await opened(t);
  const page = await gate.signIn("author");
  const readAgain = () => page.getByRole("button", { name: "Read the sample again" }).click();
  const rows = ["Sale;60.00", "Refund;15.00", "Chargeback;5.00"].map((row) => `2026-05-01;${row}\n`).join("");
  await page.goto("/new-feed");
  await page.getByLabel("A sample file").setInputFiles(upload("shop.csv", `2026-05-01;Report;12\nDate;Type;Amount\n${rows};Summe 1.5.2026;45.00\n;Thank you;\n`));
  await page.getByRole("button", { name: "Read the sample" }).click();
  await assertSays(page, /What is a row whose "Type" is "Chargeback"/);
  await page.getByLabel('A row marked "Chargeback" is').selectOption("debit");
  await readAgain();
  await assertSays(page, /gives the total as 45.00, but the rows come to 40.00.*"Type" contains "Summe" and "Date" is blank/);
  await inspect(page, "desktop-draft-rules");
  await page.getByLabel("Line 6", { exact: true }).selectOption("skip");
  await readAgain();
  await assertSays(page, /Total that would count 40.00/);
  await inspect(page, "desktop-draft-skipped");
});
