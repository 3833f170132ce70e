import assert from "node:assert/strict";
import { test } from "node:test";
import { PASSWORD, assertSays, download, example, inspect, start } from "../harness.js";

const SCREENS = {
  desktop: {},
  dark: { colorScheme: "dark" },
  phone: { viewport: { width: 375, height: 740 } },
};

test("every page of the demo is accessible on a desktop, in the dark and on a phone", async (t) => {
  const gate = await start(t, "demo");
  const arrival = (where) => `/arrivals/${gate.sql(`SELECT min(arrival_id) FROM reporting.manifest WHERE ${where}`)}`;
  const review = (state) => `/reviews/${gate.sql(`SELECT min(id) FROM loadgate.reviews WHERE state = '${state}'`)}`;
  const pages = {
    "sign-in": "/sign-in",
    home: "/",
    "home-incident": "/?date=2024-11-09",
    open: "/open",
    answers: "/answers",
    answer: "/answers/1",
    checklist: "/periods/close",
    periods: "/periods",
    users: "/users",
    user: "/users/demo-pipeline",
    balances: "/balances",
    inboxes: "/inboxes",
    ties: "/ties",
    totals: "/totals",
    search: "/search?q=stripe",
    account: "/account",
    rejected: review("REJECTED"),
    correction: `/reviews/${gate.sql("SELECT max(id) FROM loadgate.reviews")}`,
    arrivals: "/arrivals",
    "no-match": "/arrivals?q=nothing",
    counted: arrival("status = 'ACCEPTED'"),
    retry: arrival("status = 'DUPLICATE_RETRY'"),
    quarantined: arrival("reason = 'BAD_VALUE'"),
    stale: arrival("reason = 'DATE_MISMATCH'"),
    keyless: arrival("vendor = 'VND-7730'"),
    waived: arrival("key_status = 'WAIVED'"),
    flagged: arrival("reason = 'SUSPECT_REPLAY'"),
    reviews: "/reviews",
    review: review("OPEN"),
    approved: review("APPROVED"),
    upload: "/upload",
    feeds: "/feeds",
    feed: "/feeds/vendor_settlement",
    "edit-feed": "/feeds/vendor_settlement/edit",
    "new-feed": "/new-feed",
    audit: "/audit",
    evidence: "/audit/evidence",
    alerts: "/alerts",
    channels: "/channels",
    calendar: "/calendar",
    delivery: "/calendar/day?feed=card_sales&vendor=Harbour+Street&date=2024-11-10",
  };
  for (const [screen, options] of Object.entries(SCREENS)) {
    const page = await gate.signInAs("admin", options);
    for (const [title, address] of Object.entries(pages)) {
      assert.equal((await page.goto(address)).status(), 200, address);
      await inspect(page, `${screen}-${title}`);
      const cutOff = (lists) => lists.filter((list) => list.scrollWidth > list.clientWidth).map((list) => list.ariaLabel);
      assert.deepEqual(await page.locator(".scroll:has(> .cards)").evaluateAll(cutOff), [], `${screen}-${title} hides a column`);
    }
  }
});

test("the printed link creates the first admin, once", async (t) => {
  const gate = await start(t);
  const page = await gate.open();
  await page.goto(gate.setup_url);
  await page.getByLabel("Name").fill("first");
  await page.getByLabel("Password").fill("short");
  await page.getByRole("button").click();
  await assertSays(page, /at least 10 characters/, "[role=alert]");
  await inspect(page, "desktop-setup");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button").click();
  await assertSays(page, /Nothing has arrived for this day/);
  for (const empty of ["", "arrivals", "reviews", "open", "answers", "periods", "upload", "feeds"]) {
    await page.goto(`/${empty}`);
    await inspect(page, `desktop-empty-${empty}`);
  }
  assert.equal((await page.goto(gate.setup_url)).status(), 404);
  await assertSays(page, /has been used/);
});

test("a vendor's text stays text, search finds its file, and its fingerprint copies", async (t) => {
  const gate = await start(t);
  gate.addUser("sender", "engineer")("feed", "apply", example("settlement/feed.toml"));
  const page = await gate.signIn("sender", { permissions: ["clipboard-read", "clipboard-write"] });
  const hostile = "<img src=x onerror=alert(1)>";
  const buffer = Buffer.from(`vendor_id,settlement_date,amount,currency_code,description\n${hostile},2026-05-30,-1234.5,USD,=1+1\n`);
  await page.goto("/upload");
  await page.getByLabel(/^File/).setInputFiles({ name: `${hostile}.csv`, mimeType: "text/csv", buffer });
  await page.getByRole("button", { name: "Send the file" }).click();
  await assertSays(page, /Counted.*−1,234.50 USD.*<img src=x onerror=alert\(1\)>/);
  assert.equal(await page.title(), `${hostile}.csv · Loadgate`);

  const fingerprint = gate.sql("SELECT content_fingerprint FROM reporting.manifest");
  await page.getByRole("button", { name: "Copy the fingerprint" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), fingerprint);

  const saved = async (name) => (await download(page, page.getByText(name, { exact: true }))).bytes;
  assert.deepEqual(await saved("Download the original file"), buffer);
  assert.match(String(await saved("Download as CSV")), /,-1234.50,USD,'=1\+1\n$/);

  for (const [search, found] of [[fingerprint.slice(0, 8), 1], ["ONERROR", 1], ["%", 0]]) {
    await page.goto("/arrivals");
    await page.getByLabel("File name or fingerprint").fill(search);
    await Promise.all([page.waitForNavigation(), page.keyboard.press("Enter")]);
    assert.equal(await page.locator("tbody tr").count(), found, search);
  }

  await page.goto("/audit");
  assert.match(String(await saved("Export CSV")), /^\uFEFFseq,at,actor,action.*file_exported/s);
  assert.equal(JSON.parse(String(await saved("Export JSONL")).split("\n")[0]).prev, "0".repeat(64));
});

test("a feed's edit keeps what was typed when it is refused, and its page shows what changed", async (t) => {
  const gate = await start(t);
  gate.addUser("author", "engineer")("feed", "apply", example("settlement/feed.toml"));
  const page = await gate.signIn("author", { javaScriptEnabled: false });
  await page.goto("/feeds/vendor_settlement/edit");
  const toml = await page.getByLabel("The feed file").inputValue();
  await page.getByLabel("The feed file").fill(`${toml}[delivery]\nspilt = true\n`);
  await page.getByRole("button", { name: "Save as version 2" }).click();
  await assertSays(page, /unknown field spilt/, "[role=alert]");
  const kept = await page.getByLabel("The feed file").inputValue();
  await page.getByLabel("The feed file").fill(kept.replace("spilt", "split"));
  await page.getByRole("button", { name: "Save as version 2" }).click();
  await assertSays(page, /Version 2 \(current\) by author/);
  assert.deepEqual((await page.locator("ins").allTextContents()).map((line) => line.trim()), ["+ [delivery]", "+ split = true"]);
});
