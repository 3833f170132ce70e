import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PASSWORD, assertSays, example, start } from "../harness.js";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** With the site that is shipped, but for its addresses. Returns a function that sends a request through it. */
async function startNginx(t, port, upstream) {
  const cwd = mkdtempSync(path.join(tmpdir(), "loadgate-nginx-"));
  const certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 -keyout loadgate.key -out loadgate.crt";
  execFileSync("openssl", certificate.split(" "), { cwd, stdio: "ignore" });
  const site = readFileSync(path.join(import.meta.dirname, "../../deploy/nginx.conf"), "utf8")
    .replace("listen 443", `listen 127.0.0.1:${port}`).replace("http://127.0.0.1:3000", upstream).replaceAll(/\/etc\/ssl\/\w+/g, cwd);
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`).join(" ");
  writeFileSync(path.join(cwd, "nginx.conf"), `daemon off; master_process off; pid pid; events {} http { access_log off; ${scratch} ${site} }`);
  const nginx = spawn("nginx", ["-p", cwd, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  t.after(async () => {
    nginx.kill();
    await once(nginx, "exit");
    rmSync(cwd, { recursive: true });
  });
  const ca = readFileSync(path.join(cwd, "loadgate.crt"));
  async function send(options, body) {
    const [response] = await once(request({ host: "127.0.0.1", port, ca, ...options }).end(body), "response");
    return response.resume();
  }
  for (let tries = 0; tries < 100 && !(await send({ path: "/readyz" }).catch(() => null)); tries++) await sleep(100);
  return send;
}

test("behind nginx, cookies are secure, forms pass, and the trail names the client", async (t) => {
  const port = await freePort();
  const baseURL = `https://127.0.0.1:${port}`;
  const gate = await start(t, "serve", `public_url = "${baseURL}/"\ntrusted_proxies = ["127.0.0.1"]`);
  assert.ok(gate.setup_url.startsWith(`${baseURL}/setup?`));
  const send = await startNginx(t, port, gate.url);
  gate.addUser("maker", "engineer")("feed", "apply", example("settlement/feed.toml"));

  const page = await gate.signIn("maker", { baseURL, ignoreHTTPSErrors: true });
  const [cookie] = await page.context().cookies();
  assert.deepEqual([cookie.name, cookie.secure, cookie.httpOnly], ["__Host-loadgate_session", true, true]);
  await page.goto("/upload");
  // Past nginx's own limit of a megabyte.
  const buffer = Buffer.from(readFileSync(example("settlement/settlement.csv"), "utf8") + "\n".repeat(2_000_000));
  await page.getByLabel(/^File/).setInputFiles({ name: "large.csv", mimeType: "text/csv", buffer });
  await page.getByRole("button", { name: "Send the file" }).click();
  await assertSays(page, /Counted/);

  // A browser without Sec-Fetch-Site, at an address of its own, that claims another.
  async function signIn(origin) {
    const headers = { origin, "x-forwarded-for": "203.0.113.7", "content-type": "application/x-www-form-urlencoded" };
    const form = new URLSearchParams({ name: "maker", password: PASSWORD }).toString();
    return (await send({ method: "POST", path: "/sign-in", localAddress: "127.0.0.9", headers }, form)).statusCode;
  }
  assert.deepEqual([await signIn("https://elsewhere.example"), await signIn(baseURL)], [403, 303]);
  assert.equal(gate.sql("SELECT body::json #>> '{after,address}' FROM loadgate.audit_events ORDER BY seq DESC LIMIT 1"), "127.0.0.9");
});
