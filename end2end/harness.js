// A real Loadgate for each test, on the PostgreSQL and in the Chromium that run.js has started.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { binary, cloneDatabase, psql, root, serve } from "./programs.js";

const axe = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

export const PASSWORD = "correct horse battery";

export function example(name) {
  return path.join(root, "examples", name);
}

/** Starts `loadgate serve` or `loadgate demo`, and stops it with the test. */
export async function start(t, command = "serve", config = "") {
  const folder = mkdtempSync(path.join(tmpdir(), "loadgate-test-"));
  const database = cloneDatabase(process.env.TEST_POSTGRES, command);
  const env = { ...process.env, RUST_LOG: "error", DATABASE_URL: database.url };
  writeFileSync(path.join(folder, "loadgate.toml"), config);
  const { server, announcement } = serve(command, env, "--config", path.join(folder, "loadgate.toml"));
  const exit = once(server, "exit");
  const browser = await chromium.connect(process.env.TEST_CHROMIUM);
  const faults = [];
  t.after(async () => {
    await browser.close();
    server.kill();
    await exit;
    rmSync(folder, { recursive: true });
    database.remove();
    assert.deepEqual(faults, []);
  });
  const announced = await announcement;

  const admin = (args, input) => execFileSync(binary, args, { env, input, encoding: "utf8" }).trim();
  const gate = {
    ...announced,

    /** Returns a function that runs the command line as the new user. */
    addUser(name, role) {
      admin(["user", "add", name, "--role", role, "--password-stdin"], PASSWORD);
      const client = { ...env, LOADGATE_URL: announced.url, LOADGATE_TOKEN: admin(["token", "create", name]) };
      return (...args) => spawnSync(binary, args, { env: client, encoding: "utf8", cwd: folder });
    },

    /** Into the folder in which commands run. Returns its name. */
    write(name, text) {
      writeFileSync(path.join(folder, name), text);
      return name;
    },

    sql(query) {
      return psql(database.url, query);
    },

    /** A command that goes to the database itself. */
    admin: (...args) => spawnSync(binary, args, { env, encoding: "utf8" }),

    /** One of the demo's generated users. */
    signInAs(role, options = {}) {
      const { name, password } = announced.users.find((user) => user.role === role);
      return gate.signIn(name, { password, ...options });
    },

    async open(options = {}) {
      const context = await browser.newContext({ baseURL: announced.url, viewport: { width: 1280, height: 800 }, ...options });
      const page = await context.newPage();
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("dialog", (dialog) => faults.push(`a script opened a dialog: ${dialog.message()}`));
      // A 409 or 422 is an answer that the tests ask for; a blocked script or a missing asset is not.
      page.on("console", (message) => {
        if (message.type() === "error" && message.location().url !== page.url() && !/status of 4(09|22)/.test(message.text())) {
          faults.push(message.text());
        }
      });
      return page;
    },

    async signIn(name, { password = PASSWORD, ...options } = {}) {
      const page = await gate.open(options);
      await page.goto("/");
      await page.getByLabel("Name").fill(name);
      await page.getByLabel("Password").fill(password);
      await page.getByRole("button", { name: "Sign in" }).click();
      await page.getByRole("button", { name: "Sign out" }).waitFor();
      return page;
    },
  };
  return gate;
}

export async function assertSays(page, pattern, selector = "main") {
  const said = async () => (await page.locator(selector).first().innerText()).replace(/\s+/g, " ");
  // An island may still be at work.
  for (let tries = 0; tries < 300 && !pattern.test(await said()); tries++) await sleep(100);
  assert.match(await said(), pattern);
}

/** Clicks, and returns the file's name and bytes. */
export async function download(page, control) {
  const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return { name: file.suggestedFilename(), bytes: await buffer(await file.createReadStream()) };
}

/** Holds the page to WCAG's automatic rules and to its window's width, and keeps a picture of it. */
export async function inspect(page, name) {
  await page.waitForLoadState("networkidle");
  await page.screenshot({ path: path.join(import.meta.dirname, "screenshots", `${name}.png`), fullPage: true });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth), `${name} scrolls sideways`);
  await page.evaluate(axe);
  const { violations } = await page.evaluate(() => window.axe.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21aa"] }));
  assert.deepEqual(violations.map((violation) => `${name}: ${violation.id} at ${violation.nodes[0].html}`), []);
}

/** A day as pages show it. */
export function shownDay(iso) {
  const [, day, month, year] = new Date(iso).toUTCString().split(" ");
  return `${Number(day)} ${month} ${year}`;
}

/** Sends the page's filters by keyboard, and waits for the result. */
export async function applyFilters(page) {
  await Promise.all([page.waitForNavigation(), page.getByRole("button", { name: "Apply" }).press("Enter")]);
}
