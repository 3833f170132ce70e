import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSays, example, inspect, start } from "../harness.js";
import { startProvider } from "../provider.js";

async function setUp(t, people, options, settings = "") {
  const provider = await startProvider(t, people, options);
  const gate = await start(t, "serve", `${provider.config}\n${settings}`);
  provider.admit(gate.url);
  async function signOn(who, path = "/") {
    const page = await gate.open();
    await page.goto(path);
    provider.next = who;
    await page.getByRole("link", { name: "single sign-on" }).click();
    return page;
  }
  return { gate, provider, signOn };
}

test("a maker is the same person through single sign-on, and a colleague approves", async (t) => {
  const people = {
    1: { email: "Dana@example.com", groups: ["finance", "data"] },
    2: { email: "lee@example.com", groups: ["canteen", "finance"] },
  };
  const { gate, signOn } = await setUp(t, people);
  const dana = gate.addUser("dana", "engineer");
  gate.addUser("root@example.com", "admin");
  dana("feed", "apply", example("settlement/feed.toml"));
  assert.equal(dana("submit", "vendor_settlement", example("settlement/settlement.csv"), example("settlement/settlement-correction.csv")).status, 4);

  const early = await signOn("1");
  await assertSays(early, /must not have two accounts.*may be yours: dana, root@example.com/, "[role=alert]");
  await inspect(early, "desktop-single-sign-on");
  const admin = await gate.signIn("root@example.com");
  await admin.goto("/users/dana");
  await admin.getByLabel("Email").fill("dana@example.com");
  await admin.getByRole("button", { name: "Save the address" }).click();
  await assertSays(admin, /The email address was saved/);

  const maker = await signOn("1", "/reviews/1");
  await assertSays(maker, /You sent or proposed this/);
  const forced = await maker.request.post("/reviews/1", { form: { version: 1, action: "replacement" } });
  assert.equal(forced.status(), 403);

  await assertSays(await signOn("2"), /may be yours: root@example.com/);
  await admin.goto("/users");
  await admin.getByLabel("Name").fill("lee@example.com");
  await admin.getByLabel("Role").selectOption("auditor");
  await admin.getByRole("button", { name: "Add the user" }).click();
  await assertSays(admin, /The user was added/);
  const colleague = await signOn("2", "/reviews/1");
  await colleague.getByRole("button", { name: "Approve: replace" }).click();
  await assertSays(colleague, /lee@example.com approved it/);
  await colleague.goto("/account");
  await inspect(colleague, "desktop-account-without-password");
  assert.equal(await colleague.getByLabel("New password").count(), 0);
  assert.equal(gate.sql("SELECT max(expiry_date) > now() + interval '11 hours' FROM loadgate.sessions"), "t");
  await admin.reload();
  await inspect(admin, "desktop-linked-user");
  await admin.goto("/users");
  await inspect(admin, "desktop-users-with-email");
  assert.equal(gate.admin("verify").status, 0);
});

test("roles follow the groups, and every refusal says why", async (t) => {
  const people = {
    1: { email: "lee@example.com", groups: "data" },
    2: { email: "kim@example.com", email_verified: false, groups: ["finance"] },
    3: { email: "sam@example.com", email_verified: undefined, groups: ["finance"] },
  };
  const { gate, provider, signOn } = await setUp(t, people, { shortIdTokens: false }, "trust_unverified_email = true");
  for (const [groups, role] of [["data", "engineer"], [["finance"], "reviewer"]]) {
    people[1].groups = groups;
    await assertSays(await signOn("1"), /lee@example.com/, "header");
    assert.equal(gate.sql("SELECT role FROM loadgate.people"), role);
  }
  people[1].groups = [];
  await assertSays(await signOn("1"), /None of your groups has a role/);
  await assertSays(await signOn("2"), /has not verified your email address/);
  await assertSays(await signOn("3"), /sam@example.com/, "header");
  await assertSays(await signOn(null), /did not let you in \(access_denied\)/);

  // An answer that was meant for another browser.
  people[1].groups = ["finance"];
  provider.next = "1";
  const [own, other] = [await gate.open(), await gate.open()];
  let address = `${gate.url}/sign-in/sso`;
  while (!address.includes("/callback?")) address = new URL((await own.request.get(address, { maxRedirects: 0 })).headers().location, address).href;
  await other.request.get("/sign-in/sso", { maxRedirects: 0 });
  await other.goto(address);
  await assertSays(other, /did not begin in this browser/);

  provider.stop();
  await assertSays(await signOn("1"), /did not answer as it should/);
});

test("claims as Auth0, Google and Entra write them", async (t) => {
  const people = {
    auth0: { email: "ana@example.com", email_verified: "true", updated_at: "2026-05-30T07:18:00.000Z", roles: ["data"] },
    unverified: { email: "eve@example.com", email_verified: "false", roles: ["data"] },
    google: { email: "Kim@example.com" },
    entra: { email: "lee@example.com", email_verified: undefined, roles: ["finance"] },
  };
  const settings = 'groups_claim = "roles"\ntrust_unverified_email = true';
  const { gate, signOn } = await setUp(t, people, { shortIdTokens: false }, settings);
  for (const who of ["auth0", "google", "entra"]) {
    await (await signOn(who)).getByRole("button", { name: "Sign out" }).waitFor();
  }
  await assertSays(await signOn("unverified"), /has not verified your email address/, "[role=alert]");
  assert.equal(gate.sql("SELECT string_agg(role, ' ' ORDER BY name) FROM loadgate.people"), "engineer auditor reviewer");
});
