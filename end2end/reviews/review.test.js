import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSays, example, inspect, start } from "../harness.js";

const COUNTED = "SELECT string_agg(amount::text, ' ' ORDER BY source_line) FROM reporting.vendor_settlement";
const ORIGINAL = "1250.00 740.00 2010.00";
const correction = example("settlement/settlement-correction.csv");

async function settled(t) {
  const gate = await start(t);
  const engineer = gate.addUser("maker", "engineer");
  gate.addUser("checker", "reviewer");
  assert.equal(engineer("feed", "apply", example("settlement/feed.toml")).status, 0);
  assert.equal(engineer("submit", "vendor_settlement", example("settlement/settlement.csv")).status, 0);
  return { gate, submit: (file) => engineer("submit", "vendor_settlement", file).status };
}

for (const javaScriptEnabled of [true, false]) {
  test(`a second person approves a correction, JavaScript ${javaScriptEnabled ? "on" : "off"}`, async (t) => {
    const { gate, submit } = await settled(t);
    const maker = await gate.signIn("maker", { javaScriptEnabled });
    await maker.getByRole("link", { name: "Upload", exact: true }).click();
    await maker.getByLabel(/^File/).setInputFiles(correction);
    await maker.getByRole("button", { name: "Send the file" }).click();
    await assertSays(maker, /Awaits review.*rows differ from those of "settlement.csv"/);
    assert.equal(submit(correction), 4);
    await maker.getByRole("link", { name: "Open review 1" }).click();
    await assertSays(maker, /You sent or proposed this, so a second person must approve it/);
    assert.equal(await maker.getByRole("button", { name: "Approve" }).count(), 0);
    assert.equal(gate.sql(COUNTED), ORIGINAL);

    const checker = await gate.signIn("checker", { javaScriptEnabled });
    await checker.getByRole("navigation").getByRole("link", { name: "Needs you" }).click();
    await checker.getByRole("link", { name: /Review 1 awaits/ }).click();
    await assertSays(checker, /In reports now 4,000.00 USD If it replaces that 4,000.00 USD Net change 0.00 USD/);
    await assertSays(checker, /The total is the same, with other lines.*Changed −50.00 USD 2 .*1,250.00 → 1,200.00/);
    await checker.getByRole("button", { name: "Approve: replace" }).click();
    await assertSays(checker, /checker approved it as a replacement/);

    assert.equal(gate.sql(COUNTED), "1200.00 790.00 2010.00");
    assert.equal(submit(correction), 0);
  });
}

test("a rejection needs a reason, and changes no number", async (t) => {
  const { gate, submit } = await settled(t);
  assert.equal(submit(correction), 4);
  const page = await gate.signIn("checker");
  await page.goto("/reviews/1");
  await page.getByRole("button", { name: "Reject" }).click();
  await assertSays(page, /Say why you reject it/, "[role=alert]");
  await assertSays(page, /Say why you reject it/, "label[for=comment]");
  await page.getByLabel(/^Comment/).fill("Not what the invoice says.");
  await page.getByRole("button", { name: "Reject" }).click();
  await assertSays(page, /checker rejected it.*Not what the invoice says/);
  assert.equal(gate.sql(COUNTED), ORIGINAL);
  assert.equal(submit(correction), 3);
});

test("an approval of what is no longer the whole story is refused, and its comment kept as text", async (t) => {
  const { gate, submit } = await settled(t);
  assert.equal(submit(correction), 4);
  const page = await gate.signIn("checker");
  await page.goto("/reviews/1");
  const comment = "\n</textarea><script>alert(1)</script> &amp;";
  await page.getByLabel(/^Comment/).fill(comment);
  assert.equal(submit(example("settlement/settlement-retry.csv")), 0);

  const [response] = await Promise.all([page.waitForNavigation(), page.getByRole("button", { name: "Approve: replace" }).click()]);
  assert.equal(response.status(), 409);
  await assertSays(page, /changed since you saw it/, "[role=alert]");
  assert.equal(await page.getByLabel(/^Comment/).inputValue(), comment);
  assert.equal(gate.sql(COUNTED), ORIGINAL);
});

test("a review warns of a later file with its money, and of rows that only have other keys", async (t) => {
  const gate = await start(t);
  const engineer = gate.addUser("maker", "engineer");
  gate.addUser("checker", "reviewer");
  assert.equal(engineer("feed", "apply", example("incidents/vendor_settlement.toml")).status, 0);
  function submit(name, day, ...invoices) {
    const rows = invoices.map((invoice) => `VND-1,2026-05-${day},${invoice},${Number(invoice)}.00,USD,fee\n`);
    const file = gate.write(name, `vendor_id,settlement_date,invoice_number,amount,currency_code,description\n${rows.join("")}`);
    return engineer("submit", "vendor_settlement", file).status;
  }
  const statuses = [submit("first.csv", 28, "071"), submit("mended.csv", 28, "071", "072"), submit("next.csv", 29, "072"), submit("resaved.csv", 28, "71")];
  assert.deepEqual(statuses, [0, 4, 4, 4]);

  const page = await gate.signIn("checker");
  await page.goto("/reviews/1");
  await assertSays(page, /A later file may hold the same money.*"next.csv" \(VND-1, 29 May 2026\) has keys or rows of this one/);
  await inspect(page, "desktop-review-repeated");
  await page.goto("/reviews/3");
  await assertSays(page, /add its 1 row to the 1 row counted now.*Only the keys differ, on 1 row/);
  await inspect(page, "desktop-review-only-keys");
});

test("the decision stays in view beside a long diff, and its comment outlasts a filter", async (t) => {
  const gate = await start(t);
  const run = gate.addUser("maker", "engineer");
  gate.addUser("checker", "reviewer");
  run("feed", "apply", example("settlement/feed.toml"));
  for (const cents of ["10", "20"]) {
    const rows = Array.from({ length: 60 }, (_, row) => `V1,2026-05-30,${row}.${cents},USD,sale ${row}\n`);
    run("submit", "vendor_settlement", gate.write("day.csv", `vendor_id,settlement_date,amount,currency_code,description\n${rows.join("")}`));
  }
  const page = await gate.signIn("checker");
  await page.goto("/reviews/1");
  await page.locator("[data-scripted]").waitFor();
  await page.getByLabel(/^Comment/).fill("Half written");
  await page.getByRole("row").nth(45).scrollIntoViewIfNeeded();
  const { y, height } = await page.getByRole("button", { name: /^Approve: replace/ }).boundingBox();
  assert.ok(y > 0 && y + height < page.viewportSize().height, `the button is at ${y}`);

  await Promise.all([page.waitForURL(/change=added/), page.getByLabel("Show").selectOption("added")]);
  await assertSays(page, /No row matches the filter/);
  await page.locator("[data-scripted]").waitFor();
  assert.equal(await page.getByLabel(/^Comment/).inputValue(), "Half written");

  const phone = await gate.signIn("checker", { viewport: { width: 375, height: 740 }, javaScriptEnabled: false });
  await phone.getByRole("button", { name: "Menu" }).click();
  await phone.getByRole("navigation").getByRole("link", { name: "Reviews" }).click();
  await assertSays(phone, /Review 1/);
});
