// A real OpenID Connect provider on loopback. Whoever `next` names is the one who signs in.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const SECRET = "a secret for tests";

export async function startProvider(t, people, { shortIdTokens = true } = {}) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => server.close().closeAllConnections();
  t.after(stop);
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const own = {
    next: null,
    stop,
    config: `[single_sign_on]
      issuer = "${issuer}"
      client_id = "loadgate"
      client_secret = "${SECRET}"
      roles = { finance = "reviewer", data = "engineer", "kim@example.com" = "auditor" }`,

    /** Once Loadgate's address is known. */
    admit(url) {
      const provider = new Provider(issuer, {
        clients: [{ client_id: "loadgate", client_secret: SECRET, redirect_uris: [`${url}/sign-in/sso/callback`] }],
        jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
        cookies: { keys: [SECRET] },
        claims: { email: ["email", "email_verified"], profile: ["groups", "roles", "updated_at"] },
        conformIdTokenClaims: shortIdTokens,
        features: { devInteractions: { enabled: false } },
        pkce: { required: () => true },
        ttl: Object.fromEntries(["Interaction", "Session", "Grant", "AccessToken", "IdToken"].map((kind) => [kind, 600])),
        findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email_verified: true, ...people[sub] }) }),
      });
      const answer = provider.callback();
      server.on("request", async (request, response) => {
        if (!request.url.startsWith("/interaction/")) return answer(request, response);
        if (!own.next) return provider.interactionFinished(request, response, { error: "access_denied" });
        const grant = new provider.Grant({ accountId: own.next, clientId: "loadgate" });
        grant.addOIDCScope("openid email profile");
        return provider.interactionFinished(request, response, { login: { accountId: own.next }, consent: { grantId: await grant.save() } });
      });
    },
  };
  return own;
}
