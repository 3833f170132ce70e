// Runs the browser tests, or the files that are named, with one PostgreSQL and one Chromium for all.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { chromium } from "playwright-core";
import { binary, cloneDatabase, psql, serve } from "./programs.js";

const quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

function findChromium() {
  const folders = process.env.PATH.split(path.delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((folder) => path.join(folder, name)));
  return process.env.CHROMIUM ?? candidates.find(existsSync);
}

async function stop(server) {
  server.kill();
  await once(server, "exit");
}

function testFiles() {
  const all = readdirSync(import.meta.dirname, { recursive: true });
  return all.filter((file) => file.endsWith(".test.js") && !file.startsWith("node_modules"));
}

// One Loadgate is there only to keep its private PostgreSQL up.
const folder = mkdtempSync(path.join(tmpdir(), "loadgate-test-"));
const env = { ...process.env, RUST_LOG: "error", DATABASE_URL: "", LOADGATE_DATA_DIR: folder };
const keeper = serve("serve", env);
const browser = await chromium.launchServer({ executablePath: findChromium(), args: quiet, host: "127.0.0.1" });
try {
  await keeper.announcement;
  const postgres = execFileSync(binary, ["database-url"], { env, encoding: "utf8" }).trim();
  psql(postgres, "ALTER SYSTEM SET fsync = off");
  psql(postgres, "SELECT pg_reload_conf()");
  // Each command leaves the template that its tests clone.
  for (const command of ["serve", "demo"]) {
    const first = serve(command, { ...env, DATABASE_URL: cloneDatabase(postgres, "template0", command).url });
    await first.announcement;
    await stop(first.server);
  }
  const files = process.argv.length > 2 ? process.argv.slice(2) : testFiles();
  const tests = spawn(process.execPath, ["--test", "--test-concurrency=2","--test-timeout=900000",  "--test-reporter=spec", ...files], {
    cwd: import.meta.dirname,
    env: { ...process.env, TEST_POSTGRES: postgres, TEST_CHROMIUM: browser.wsEndpoint() },
    stdio: "inherit",
  });
  process.exitCode = (await once(tests, "exit"))[0] ?? 1;
} finally {
  await browser.close();
  await stop(keeper.server);
  rmSync(folder, { recursive: true });
}
