import assert from "node:assert/strict";
import { test } from "node:test";
import { PASSWORD, assertSays, example, inspect, start } from "../harness.js";

const press = (page, name) => page.getByRole("button", { name }).click();

test("an admin adds a pipeline, gives it a token, and disables it and a person at once", async (t) => {
  const gate = await start(t);
  gate.addUser("root", "admin");
  gate.addUser("dana", "auditor");
  const [page, dana] = [await gate.signIn("root"), await gate.signIn("dana")];
  await page.getByRole("link", { name: "Users" }).click();
  await page.getByLabel("Name").fill("airflow");
  await page.getByLabel("Role").selectOption("pipeline");
  await press(page, "Add the user");
  await press(page, "Make a token");
  const headers = { authorization: `Bearer ${await page.locator(".hash").innerText()}` };
  await inspect(page, "desktop-new-token");
  const status = async () => (await fetch(`${gate.url}/api/v1/loads`, { headers })).status;
  assert.equal(await status(), 200);
  await page.getByText("Disable this user").click();
  await press(page, "Yes, disable them");
  await assertSays(page, /This user is disabled/);
  assert.equal(await status(), 401);

  await page.goto("/users/dana");
  await page.getByLabel("Role").selectOption("reviewer");
  await press(page, "Change the role");
  await assertSays(page, /The role was changed/);
  assert.equal((await dana.goto("/upload")).status(), 200);
  await page.getByText("Disable this user").click();
  await press(page, "Yes, disable them");
  await assertSays(page, /This user is disabled/);
  await dana.reload();
  await assertSays(dana, /Sign in/);
  await press(page, "Enable them again");
  await inspect(page, "desktop-user");
  await gate.signIn("dana");
});

test("a user chooses their time zone and password, without JavaScript", async (t) => {
  const gate = await start(t);
  gate.addUser("dana", "engineer")("feed", "apply", example("settlement/feed.toml"));
  const [page, elsewhere] = [await gate.signIn("dana", { javaScriptEnabled: false }), await gate.signIn("dana")];
  await page.getByRole("link", { name: "dana" }).click();
  await page.getByLabel("Time zone").selectOption("Asia/Tokyo");
  await press(page, "Save the time zone");
  for (const [current, said] of [["not my password", /not your current password/], [PASSWORD, /Your password was changed/]]) {
    await page.getByLabel("Current password").fill(current);
    await page.getByLabel("New password").fill("another long password");
    await press(page, "Change the password");
    await assertSays(page, said);
  }
  await page.goto("/feeds/vendor_settlement");
  const applied = gate.sql("SELECT to_char(applied_at AT TIME ZONE 'Asia/Tokyo', 'FMDD Mon YYYY, HH24:MI') FROM loadgate.feed_versions");
  await assertSays(page, new RegExp(`${applied} JST`));
  await elsewhere.reload();
  await assertSays(elsewhere, /Sign in/);
  await gate.signIn("dana", { password: "another long password" });
});

test("a restored database says on every page that it is paused, until an admin resumes it", async (t) => {
  const gate = await start(t);
  gate.addUser("root", "admin");
  gate.sql("INSERT INTO loadgate.pause VALUES (now())");
  const page = await gate.signIn("root");
  await assertSays(page, /Paused after a restore/);
  await inspect(page, "desktop-paused");
  await page.getByRole("button", { name: /^Resume/ }).click();
  await page.getByText("Paused after a restore").waitFor({ state: "detached" });
});
