// A real OpenID provider. It has no exchange of its own, so the two grants are registered with it.
import { once } from "node:events";
import http from "node:http";
import { Client, ClientCredentialsProvider, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { exportJWK, generateKeyPair, jwtVerify, SignJWT } from "jose";
import Provider, { errors } from "oidc-provider";
import { forThisTest } from "../support/server.js";

export const SCOPES = "stock:read stock:write";
const EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const ON_BEHALF = "urn:ietf:params:oauth:grant-type:jwt-bearer";

/** `rotate` gives it a new key in place of the old. `granted` has the parameters of each token that it gave. */
export async function startIssuer({ seconds = 600 } = {}) {
  const issuer = { granted: [] };
  const server = http.createServer((request, response) => void issuer.handle(request, response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  issuer.url = `http://127.0.0.1:${server.address().port}`;
  issuer.close = () => server.close().closeAllConnections();
  const sign = (claims) =>
    new SignJWT({ iss: issuer.url, exp: Date.now() / 1000 + seconds, jti: crypto.randomUUID(), ...claims })
      .setProtectedHeader({ alg: "RS256", kid: issuer.kid })
      .sign(issuer.key);
  issuer.sign = async (claims) => ({ authorization: `Bearer ${await sign(claims)}` });
  issuer.headersOf = async (id, resource, scope) => {
    const body = new URLSearchParams({ grant_type: "client_credentials", resource, ...(scope && { scope }) });
    const headers = { authorization: `Basic ${btoa(`${id}:secret`)}` };
    const reply = await fetch(`${issuer.url}/token`, { method: "POST", body, headers });
    return { authorization: `Bearer ${(await reply.json()).access_token}` };
  };
  /** The official client, which finds this issuer from the server's challenge. */
  issuer.signIn = async (url) => {
    const authProvider = new ClientCredentialsProvider({
      clientId: "desk",
      clientSecret: "secret",
      expectedIssuer: issuer.url,
    });
    const client = forThisTest(new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } }));
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { authProvider }));
    return client;
  };
  issuer.rotate = async () => {
    const { privateKey, publicKey } = await generateKeyPair("RS256", { extractable: true });
    Object.assign(issuer, { key: privateKey, kid: crypto.randomUUID() });
    const client = (id, secret = "secret") => ({
      client_id: id,
      client_secret: secret,
      grant_types: ["client_credentials", EXCHANGE, ON_BEHALF],
      redirect_uris: [],
      response_types: [],
    });
    const provider = new Provider(issuer.url, {
      clients: [client("desk"), client("dock"), client("mcp", "the secret/of:mcp")],
      jwks: { keys: [{ ...(await exportJWK(privateKey)), kid: issuer.kid }] },
      cookies: { keys: ["unused"] },
      ttl: { ClientCredentials: seconds },
      features: {
        devInteractions: { enabled: false },
        clientCredentials: { enabled: true },
        resourceIndicators: {
          getResourceServerInfo: (_ctx, audience) => ({ scope: SCOPES, audience, accessTokenFormat: "jwt" }),
        },
      },
    });
    async function exchange(ctx) {
      const { subject_token, assertion, audience, scope } = ctx.oidc.params;
      const { sub } = (await jwtVerify(subject_token ?? assertion, publicKey)).payload;
      if (sub === "barred") throw new errors.InvalidRequest(`No exchange for ${subject_token}`);
      ctx.body = { access_token: await sign({ sub, aud: audience, scope }), token_type: "Bearer", expires_in: seconds };
    }
    provider.registerGrantType(EXCHANGE, exchange, ["subject_token", "subject_token_type", "audience", "scope"]);
    provider.registerGrantType(ON_BEHALF, exchange, ["assertion", "requested_token_use", "scope"]);
    provider.on("grant.success", (ctx) => issuer.granted.push({ ...ctx.oidc.params }));
    issuer.handle = provider.callback();
  };
  await issuer.rotate();
  return forThisTest(issuer);
}
