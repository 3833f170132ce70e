// The binary under test, and the databases that it runs on.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import path from "node:path";
import { createInterface } from "node:readline";

export const root = path.join(import.meta.dirname, "..");
export const binary = process.env.LOADGATE_BIN ?? path.resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/loadgate");

/** Starts `loadgate serve` or `loadgate demo`. Its announcement comes once it listens. */
export function serve(command, env, ...options) {
  const server = spawn(binary, [command, "--json", "--listen", "127.0.0.1:0", ...options], { env, stdio: ["ignore", "pipe", "inherit"] });
  const announcement = createInterface(server.stdout)[Symbol.asyncIterator]().next().then((first) => {
    const announced = JSON.parse(first.value);
    assert.ok(announced.url, announced.error);
    return announced;
  });
  return { server, announcement };
}

export function psql(url, query) {
  return execFileSync("psql", ["-XAt", url, "-c", query], { encoding: "utf8" }).trim();
}

/** A new database beside the one at `url`. */
export function cloneDatabase(url, template, name = `test_${randomUUID().slice(0, 8)}`) {
  psql(url, `CREATE DATABASE ${name} TEMPLATE ${template}`);
  return { url: url.replace("/postgres?", `/${name}?`), remove: () => psql(url, `DROP DATABASE ${name} WITH (FORCE)`) };
}
