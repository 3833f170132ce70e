import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSays, inspect, start } from "../harness.js";

const FEED = `name = "shop"
columns = [
  { name = "day", role = "date" }, { name = "order", role = "key" },
  { name = "amount", role = "amount" }, { name = "currency", role = "currency" },
]
delivery = { pattern = "growing" }
review = { two_approvers_above = "100" }`;
const TOTAL = "SELECT sum(amount) FROM reporting.shop";

async function shop(t) {
  const gate = await start(t);
  const engineer = gate.addUser("maker", "engineer");
  for (const name of ["checker", "second"]) gate.addUser(name, "reviewer");
  assert.equal(engineer("feed", "apply", gate.write("feed.toml", FEED)).status, 0);
  const send = (name, amounts) => {
    const rows = amounts.map((amount, place) => `2026-05-01,W-${place},${amount},GBP\n`);
    return engineer("submit", "shop", gate.write(name, "day,order,amount,currency\n" + rows.join(""))).status;
  };
  return { gate, send };
}

for (const javaScriptEnabled of [true, false]) {
  test(`two approvers tick a row and overtake an older file, JavaScript ${javaScriptEnabled ? "on" : "off"}`, async (t) => {
    const { gate, send } = await shop(t);
    const look = async (page, name) => javaScriptEnabled && inspect(page, name);
    assert.equal(send("morning.csv", ["10.00", "20.00"]), 0);
    assert.equal(send("noon.csv", ["100.00", "20.00"]), 4);
    assert.equal(send("afternoon.csv", ["11.00", "20.00", "300.00"]), 4);
    assert.equal(send("evening.csv", ["11.00", "20.00", "300.00", "9000.00"]), 4);

    const checker = await gate.signIn("checker", { javaScriptEnabled });
    await checker.goto("/reviews/several");
    await look(checker, "desktop-several-rivals");
    await checker.goto("/reviews/2");
    await assertSays(checker, /"afternoon.csv" came first.*waits in their place/);
    await checker.getByLabel("Leave out line 5").check();
    await checker.getByLabel("Comment").fill("W-3 is a test order");
    await checker.getByRole("button", { name: /^Approve/ }).click();
    await assertSays(checker, /nothing was approved yet.*If approved 331.00 GBP/);
    await checker.getByRole("button", { name: /^Approve/ }).click();

    const second = await gate.signIn("second", { javaScriptEnabled });
    await second.goto("/reviews/2");
    await assertSays(second, /checker approved it, without line 5.*Left out.*W-3 9000.00/);
    await second.getByLabel(/as overtaken: "noon.csv"/).check();
    await second.getByLabel("Comment").fill("Agreed");
    await look(second, "desktop-review-rivals");
    await second.getByRole("button", { name: /^Approve/ }).click();
    await assertSays(second, /second approved it as a replacement, without line 5/);
    assert.equal(gate.sql(TOTAL), "331.00");

    await second.goto("/reviews/1");
    await assertSays(second, /"evening.csv" was approved in its place/);
    await look(second, "desktop-review-overtaken");
    await second.goto("/arrivals/4?load=4");
    await assertSays(second, /It counts without line 5/);
    await look(second, "desktop-arrival-without-line");
  });
}

test("rows of a counted file are withdrawn by ticking them", async (t) => {
  const { gate, send } = await shop(t);
  send("morning.csv", ["11.00", "7.00", "3.00"]);
  const checker = await gate.signIn("checker");
  await checker.goto("/arrivals/1");
  for (const line of [3, 4]) await checker.getByLabel(`Leave out line ${line}`).check();
  await checker.getByText("Leave out single lines").click();
  await checker.getByLabel("What is wrong with them").fill("Both were refunded");
  await inspect(checker, "desktop-arrival-ticks");
  await checker.getByRole("button", { name: "Propose to leave them out" }).click();
  await assertSays(checker, /Net change −10.00 GBP.*This takes away 2 rows, and leaves 1 row/);
});
