import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSays, example, inspect, start } from "../harness.js";

async function withSample(t, file, options) {
  const gate = await start(t);
  gate.addUser("author", "engineer");
  const page = await gate.signIn("author", options);
  await page.goto("/feeds");
  await page.getByRole("link", { name: "Add a feed" }).click();
  await page.getByLabel("A sample file").setInputFiles(file);
  await page.getByRole("button", { name: "Read the sample" }).click();
  return { gate, page };
}

const text = "Date;Type;Gross;Fee;Net;Café\n03/04/2026;Sale;100,00;-3,00;97,00;a\n04/04/2026;Sale;50,00;-2,00;48,00;b\n04/04/2026;Payout;145,00;0,00;145,00;\n";
const fees = { name: "card fees.csv", mimeType: "text/csv", buffer: Buffer.from(text, "latin1") };

for (const javaScriptEnabled of [true, false]) {
  test(`a feed is made from a sample without any TOML, JavaScript ${javaScriptEnabled ? "on" : "off"}`, async (t) => {
    const { gate, page } = await withSample(t, fees, { javaScriptEnabled });
    const readAgain = () => page.getByRole("button", { name: "Read the sample again" }).click();
    const look = (name) => javaScriptEnabled && inspect(page, `desktop-draft-${name}`);
    await assertSays(page, /How are the dates in "Date" written.*Which figure should reporting add up.*windows-1252.*Line 4 says "Payout"/);
    assert.equal(await page.getByRole("button", { name: "Save the feed" }).count(), 0);
    await look("questions");
    await page.getByRole("link", { name: "day first: 03/04/2026 is 3 April 2026" }).click();
    await page.getByRole("link", { name: /^"Gross"/ }).click();
    await page.getByLabel("Currency, such as").fill("EUR");
    await page.getByLabel("Leave out the rows").selectOption({ label: "Type" });
    await page.getByLabel("…says").fill("Payout");
    await readAgain();
    await assertSays(page, /Total that would count 150.00 EUR Rows 2 in 2 parts Days 3–4 Apr 2026/);

    await page.getByLabel("Gross").selectOption("detail");
    await page.getByLabel("Net", { exact: true }).selectOption("amount");
    await page.getByRole("button", { name: "Save the feed" }).click();
    await assertSays(page, /nothing was saved.*Total that would count 145.00 EUR/);
    await look("read");
    await page.getByLabel("The feed's name").fill("cards");
    await page.getByLabel("Its name on pages").fill("Card fees");
    await page.getByRole("button", { name: "Save the feed" }).click();

    await page.getByRole("link", { name: "Upload a file" }).click();
    await page.getByLabel(/^File/).setInputFiles(fees);
    await page.getByRole("button", { name: "Send the file" }).click();
    await assertSays(page, /2 new rows, 145.00 EUR, now count/);
    await look("split-arrival");
    assert.equal(gate.sql("SELECT sum(net), min(date), (SELECT count(*) FROM loadgate.samples) FROM reporting.cards"), "145.00|2026-04-03|0");
  });
}

test("a known format is recognised, also on a phone", async (t) => {
  const { page } = await withSample(t, example("../fixtures/files/adyen.csv"), { viewport: { width: 375, height: 740 } });
  await assertSays(page, /73.50 EUR.*Loadgate knows this format: Adyen/);
  await inspect(page, "phone-draft-preset");
  await page.getByRole("link", { name: "Choose the columns yourself" }).click();
  await assertSays(page, /Which figure should reporting add up/);
  await inspect(page, "phone-draft-columns");
  await page.goBack();
  await page.getByRole("button", { name: "Save the feed" }).click();
  await assertSays(page, /One file counts for each vendor and batch/);
});

test("a changed layout is mended from the refused file's page, which also has a text for the vendor", async (t) => {
  const gate = await start(t);
  const run = gate.addUser("author", "engineer");
  run("feed", "apply", example("settlement/feed.toml"));
  run("submit", "vendor_settlement", example("settlement/settlement.csv"));
  for (const day of ["02", "03"]) {
    run("submit", "vendor_settlement", gate.write(`june-${day}.csv`, `Lieferant;Datum;Betrag;Waehrung;Text\nVND-4182;${day}/06/2026;12,50;USD;sale ${day}\n`));
  }
  const page = await gate.signIn("author");
  await page.goto("/arrivals/2");
  await page.getByLabel("How dates are written").selectOption({ index: 1 });
  await page.getByRole("button", { name: "Read them again with these choices" }).click();
  await assertSays(page, /june-02.csv.*2 Jun 2026.*12\.50.*june-03.csv/, "#mend");
  await page.getByText("A text for its vendor").click();
  await inspect(page, "desktop-mend");
  await page.locator("#mend button[value=save]").click();
  await page.waitForLoadState();
  assert.equal(gate.sql("SELECT sum(amount) FROM reporting.vendor_settlement"), "4025.00");
});
