import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { assertSays, download, inspect, start } from "../harness.js";

const FEEDS = ["acquirer", "bank", "cards", "delivery", "eshop", "fuel", "gifts", "hotels", "invoices", "jobs", "kiosks", "leases"];
const MAY = "from=2026-05-01&to=2026-05-31";
const feed = (name) => `name = "${name}"
columns = [
  { name = "vendor", role = "vendor" }, { name = "day", role = "date" }, { name = "id", role = "key" },
  { name = "amount", role = "amount" }, { name = "currency", role = "currency" }, { name = "payee" },
]
delivery = { split = true }
expect = { days = ["fri"] }`;
const file = (rows) => "vendor,day,id,amount,currency,payee\n" + rows.map((row) => `Nord,2026-05-${row}\n`).join("");
const fridays = (place, days = ["01", "08", "15", "22", "29"]) =>
  days.flatMap((day) => [`${day},T${place}-${day},${1200 + place}.${day},EUR,Café Müller`, `${day},U${place}-${day},${place}7.${day},USD,Acme`]);

/** Each currency's sum in cents, from the sheet itself. */
function centsOf(workbook) {
  const program = `
import collections, decimal, io, re, sys, zipfile
book = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read()))
shared = re.findall("<t[^>]*>(.*?)</t>", book.read("xl/sharedStrings.xml").decode()) if "xl/sharedStrings.xml" in book.namelist() else []
text = lambda tag, inner: shared[int(inner)] if 't="s"' in tag else inner
rows = [[text(tag, re.sub("<.*?>", "", inner)) for tag, inner in re.findall("<c (.*?)>(.*?)</c>", row)]
        for row in re.findall("<row .*?</row>", book.read("xl/worksheets/sheet1.xml").decode())]
sums = collections.Counter()
for row in rows[1:]: sums[row[rows[0].index("currency")]] += decimal.Decimal(row[rows[0].index("amount")])
print("\\n".join(f"{currency}|{total:.2f}" for currency, total in sorted(sums.items())))`;
  return execFileSync("python3", ["-c", program], { input: workbook, encoding: "utf8" }).trim();
}

test("a month of a dozen feeds goes from a red checklist to a close, and a workbook that agrees with reporting", async (t) => {
  const gate = await start(t);
  const run = gate.addUser("sender", "engineer");
  gate.addUser("controller", "reviewer");
  const send = (name, rows) => run("submit", name, gate.write(`${name}.csv`, file(rows))).status;
  FEEDS.forEach((name, place) => {
    assert.equal(run("feed", "apply", gate.write("feed.toml", feed(name))).status, 0);
    assert.equal(send(name, fridays(place, name === "bank" ? ["01", "08", "22", "29"] : undefined)), 0);
  });
  assert.equal(send("cards", ["08,T2-08,1210.00,EUR,Café Müller", "08,U2-08,27.08,USD,Acme"]), 4);
  assert.equal(send("eshop", ["22,T4-22,1200.00,EUR,Café Müller", "22,U4-22,47.22,USD,Acme"]), 4);
  assert.equal(send("fuel", ["30,T5-29,1205.29,EUR,Café Müller", "30,T5-30,80.00,EUR,Acme"]), 4);
  send("gifts", ["31,G1,n/a,EUR,Acme"]);
  assert.equal(send("gifts", ["31,G1,15.00,EUR,Acme"]), 0);

  const page = await gate.signIn("controller");
  await page.goto(`/periods/close?${MAY}`);
  await assertSays(page, /Not ready to close.*bank ✗ 1 open item.*cards ✗.*eshop ✗.*fuel ✗.*acquirer ✓ Ready/);
  await inspect(page, "desktop-checklist");

  await page.goto("/reviews/several");
  await page.getByLabel(/cards/).check();
  await page.getByLabel(/eshop/).check();
  await inspect(page, "desktop-several");
  await page.getByRole("button", { name: "Approve the ticked ones" }).click();
  await assertSays(page, /Done: 2 of 2/);

  await page.goto("/reviews/3");
  await page.getByText("Approve only a part").click();
  await page.getByLabel("Leave out line 2").check();
  await page.getByRole("button", { name: "Work out the figures" }).click();
  await page.getByLabel("Comment").fill("Line 2 was paid on the 29th");
  await inspect(page, "desktop-leaving-out");
  await page.getByRole("button", { name: /^Approve/ }).first().click();
  assert.equal(gate.sql("SELECT sum(amount) FROM reporting.fuel WHERE day = '2026-05-30'"), "80.00");

  assert.match(run("quarantine", "list").stdout, /^No/);
  assert.equal(send("bank", fridays(1, ["15"])), 0);

  await page.goto("/feeds/bank/adjust");
  for (const [label, text] of [["vendor", "Nord"], ["day", "2026-05-29"], ["id", "FEE-5"], ["amount", "-12.50"], ["currency", "EUR"]]) {
    await page.locator(`#cell_${label}`).fill(text);
  }
  await page.getByLabel("Why").fill("The bank's fee is in no file");
  await inspect(page, "desktop-adjust");
  await page.getByRole("button", { name: "Propose the adjustment" }).click();
  await inspect(page, "desktop-review-adjustment");
  assert.equal(run("review", "approve", "4", "--version", "1").status, 0);

  await page.getByRole("searchbox").first().fill("1,205.29");
  await page.keyboard.press("Enter");
  await assertSays(page, /Left out by a reviewer.*Counts/);
  await inspect(page, "desktop-search");

  await page.goto(`/totals?${MAY}&by=vendor&compare=previous`);
  await inspect(page, "desktop-totals");
  await page.goto(`/periods/close?${MAY}`);
  await assertSays(page, /Ready to close/);
  await page.getByRole("button", { name: "Close 12 feeds, and record their totals" }).click();
  await assertSays(page, /Close of 1–31 May 2026/);
  await inspect(page, "desktop-close");

  const workbook = await download(page, page.getByRole("link", { name: "Download the workbook" }));
  const rows = FEEDS.map((name) => `SELECT currency, amount FROM reporting.${name}`).join(" UNION ALL ");
  assert.equal(centsOf(workbook.bytes), gate.sql(`SELECT currency, sum(amount) FROM (${rows}) counted GROUP BY 1 ORDER BY 1`));
  assert.match((await download(page, page.getByRole("button", { name: "Download the pack" }))).name, /^evidence-close/);
  assert.equal(gate.admin("verify").status, 0);

  await page.setViewportSize({ width: 375, height: 700 });
  for (const [name, path] of [["close", "/closes/1"], ["totals", `/totals?${MAY}&by=payee`], ["search", "/search?q=muller"]]) {
    await page.goto(path);
    await inspect(page, `phone-${name}`);
  }
});
