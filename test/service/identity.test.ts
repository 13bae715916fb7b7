import { once } from "node:events";
import http from "node:http";
import { Client, ClientCredentialsProvider, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import Provider from "oidc-provider";
import { expect, test } from "vitest";
import { run } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, dial, errorCodeOf, STATELESS, textOf } from "../support/wire.js";
import { freePort } from "./programs.js";
import { handleIn, reach, useService, WITH_TASKS } from "./service.js";

const service = useService();
const SCOPES = "stock:read stock:write";
const GUARDED = ["--groups", "all"];

/** A real OpenID provider. `rotate` gives it a new key in place of the old. */
async function startIssuer() {
  const issuer = {};
  const server = http.createServer((request, response) => void issuer.handle(request, response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  issuer.url = `http://127.0.0.1:${server.address().port}`;
  issuer.close = () => server.close().closeAllConnections();
  issuer.rotate = async () => {
    issuer.key = (await generateKeyPair("RS256", { extractable: true })).privateKey;
    issuer.kid = crypto.randomUUID();
    const client = (id) => ({
      client_id: id,
      client_secret: "secret",
      grant_types: ["client_credentials"],
      redirect_uris: [],
      response_types: [],
    });
    issuer.handle = new Provider(issuer.url, {
      clients: ["desk", "dock"].map(client),
      jwks: { keys: [{ ...(await exportJWK(issuer.key)), kid: issuer.kid }] },
      cookies: { keys: ["unused"] },
      ttl: { ClientCredentials: 600 },
      features: {
        devInteractions: { enabled: false },
        clientCredentials: { enabled: true },
        resourceIndicators: {
          getResourceServerInfo: (_ctx, audience) => ({ scope: SCOPES, audience, accessTokenFormat: "jwt" }),
        },
      },
    }).callback();
  };
  await issuer.rotate();
  return forThisTest(issuer);
}

async function start(args = []) {
  const [issuer, port] = [await startIssuer(), await freePort()];
  const url = `http://127.0.0.1:${port}/mcp`;
  const flags = ["--port", String(port), "--auth-issuer", issuer.url, "--auth-audience", url, ...GUARDED, ...args];
  const server = forThisTest(await listen(service.server, "http", flags));
  const headersOf = async (id, scope = "", resource = url) => {
    const body = new URLSearchParams({ grant_type: "client_credentials", resource, ...(scope && { scope }) });
    const reply = await fetch(`${issuer.url}/token`, {
      method: "POST",
      body,
      headers: { authorization: `Basic ${btoa(`${id}:secret`)}` },
    });
    return { authorization: `Bearer ${(await reply.json()).access_token}` };
  };
  const as = async (id, scope, options = WITH_TASKS) => dial(url, { ...options, headers: await headersOf(id, scope) });
  return { issuer, server, url, headersOf, as };
}

const post = (url, headers) =>
  fetch(url, {
    method: "POST",
    body: '{"jsonrpc":"2.0","id":1,"method":"ping"}',
    headers: { "content-type": "application/json", ...headers },
  });

test("the official client finds the issuer from a challenge, signs in and calls", async () => {
  const { issuer, url } = await start();
  const challenge = (await post(url)).headers.get("www-authenticate");
  const metadataUrl = url.replace("/mcp", "/.well-known/oauth-protected-resource/mcp");
  expect(challenge).toBe(`Bearer scope="${SCOPES}", resource_metadata="${metadataUrl}"`);
  expect(await (await fetch(metadataUrl)).json()).toMatchObject({
    resource: url,
    authorization_servers: [issuer.url],
    scopes_supported: SCOPES.split(" "),
  });

  const authProvider = new ClientCredentialsProvider({
    clientId: "desk",
    clientSecret: "secret",
    expectedIssuer: issuer.url,
  });
  const client = forThisTest(new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } }));
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { authProvider }));
  expect(textOf(await client.callTool({ name: "purge", arguments: { id: "all" } }))).toBe("all by desk");
});

test("only the issuer's live tokens for this audience pass, also after it changes its key", async () => {
  const { issuer, url, headersOf } = await start();
  const signed = async (claims, key = issuer.key, alg = "RS256") => {
    const jwt = new SignJWT({ iss: issuer.url, aud: url, sub: "desk", exp: Date.now() / 1000 + 60, ...claims });
    return { authorization: `Bearer ${await jwt.setProtectedHeader({ alg, kid: issuer.kid }).sign(key)}` };
  };
  expect((await post(url, await signed({}))).status).toBe(200);
  const refused = [
    await headersOf("desk", "", "https://other.example.com/mcp"),
    ...(await Promise.all(
      [{ exp: 1 }, { exp: undefined }, { iss: "https://other.example.com" }, { sub: undefined }].map((claims) =>
        signed(claims),
      ),
    )),
    await signed({}, (await generateKeyPair("RS256")).privateKey),
    await signed({}, new Uint8Array(32), "HS256"),
    {
      authorization: `Bearer ${new UnsecuredJWT({ iss: issuer.url, aud: url, sub: "desk" }).setExpirationTime("1h").encode()}`,
    },
    { authorization: "Bearer nonsense" },
  ];
  for (const headers of refused) {
    const reply = await post(url, headers);
    expect([reply.status, reply.headers.get("www-authenticate")]).toEqual([
      401,
      expect.stringContaining('error="invalid_token"'),
    ]);
  }

  const brief = await dial(url, { revision: STATELESS, headers: await signed({ exp: Date.now() / 1000 + 1 }) });
  expect((await brief.send("subscriptions/listen", { notifications: {} })).result.resultType).toBe("complete");

  const old = await headersOf("desk");
  await issuer.rotate();
  const fresh = await headersOf("desk");
  await expect.poll(async () => (await post(url, fresh)).status).toBe(200);
  expect((await post(url, old)).status).toBe(401);
});

test("an issuer that cannot be reached is the server's fault, not the token's", async () => {
  const { issuer, server, url, headersOf } = await start();
  const headers = await headersOf("desk");
  issuer.close();
  expect((await post(url, headers)).status).toBe(503);
  await expect.poll(() => server.logged("auth.issuer-failed").length).toBe(1);
});

test("a caller lists and uses only what all of its scopes allow", async () => {
  const { as, headersOf, url } = await start(["--docs"]);
  const [none, reader, both] = await Promise.all(["", "stock:read", SCOPES].map((scope) => as("desk", scope)));
  const seenBy = async (wire) => [
    (await wire.toolNames()).includes("purge"),
    (await wire.request("resources/list")).resources.length,
    (await wire.request("prompts/list")).prompts.length,
    (await (await fetch(new URL("/docs/llms.txt", url), { headers: wire.headers })).text()).includes("purge"),
  ];
  expect(await Promise.all([none, reader, both].map(seenBy))).toEqual([
    [false, 1, 0, false],
    [false, 2, 0, false],
    [true, 2, 1, true],
  ]);
  expect((await none.request("tools/list")).cacheScope).toBe("private");

  const attempts = [
    ["tools/call", { name: "purge", arguments: { id: "x" } }, SCOPES],
    ["resources/read", { uri: "service://ledger" }, "stock:read"],
    ["prompts/get", { name: "audit" }, "stock:write"],
    [
      "completion/complete",
      { ref: { type: "ref/prompt", name: "audit" }, argument: { name: "a", value: "" } },
      "stock:write",
    ],
  ];
  for (const [method, params, scope] of attempts) {
    await expect(none.request(method, params)).rejects.toThrow("needs a token with these scopes");
    expect([none.lastStatus, none.lastHeaders.get("www-authenticate")]).toEqual([
      403,
      expect.stringContaining(`error="insufficient_scope", scope=${JSON.stringify(scope)}`),
    ]);
  }
  void none.send("subscriptions/listen", {
    notifications: { resourceSubscriptions: ["service://ledger", "service://board"] },
  });
  await expect
    .poll(() => none.notifications("subscriptions/acknowledged")[0]?.notifications)
    .toEqual({ resourceSubscriptions: ["service://board"] });

  // A session keeps no scope that its latest token lacks.
  const old = await as("desk", SCOPES, {});
  Object.assign(old.headers, await headersOf("desk"));
  await expect(old.request("resources/subscribe", { uri: "service://ledger" })).rejects.toThrow("scopes");
});

test("sessions, handles, request state and tasks belong to their caller", async () => {
  const { as, headersOf } = await start();
  const [desk, dock, old] = await Promise.all([as("desk", SCOPES), as("dock", SCOPES), as("desk", "", {})]);
  Object.assign(old.headers, await headersOf("dock"));
  await expect(old.request("ping")).rejects.toThrow("never existed");

  const session = handleIn(await desk.call("open"));
  expect(errorCodeOf(await dock.call("count", { session }))).toBe("no-session");
  expect([textOf(await desk.call("count")), textOf(await dock.call("count"))]).toEqual(["count 1", "count 1"]);

  const { requestState } = (await desk.send("tools/call", { name: "ask" })).result;
  await expect(dock.request("tools/call", { name: "ask", requestState })).rejects.toThrow("belongs to another");

  const { taskId } = await reach(desk, await desk.call("purge", { id: "x" }), "completed");
  for (const method of ["tasks/get", "tasks/cancel", "tasks/update"])
    await expect(dock.request(method, { taskId })).rejects.toThrow("never existed");
  await expect((await as("desk", "")).request("tasks/get", { taskId })).rejects.toThrow("scopes");
});

test("stdio and the command line hold every scope, and a socket that cannot check them does not start", async () => {
  const wire = await connect(service.server, { args: GUARDED });
  expect(textOf(await wire.call("purge", { id: "x" }))).toBe("x by anonymous");
  expect(run(service.server, [...GUARDED, "--yes", "purge", "--id", "x"]).status).toBe(0);
  const refusals = [
    [["--http", ...GUARDED], '"purge" has scopes, and this server has no way to check them'],
    [["--http", "--token", "a-long-token", ...GUARDED], "no way to check them"],
    [["--tcp", ...GUARDED], "no way to check them"],
    [["--http", "--auth-issuer", "https://id.example.com"], "go together"],
    [["--http", "--auth-issuer", "http://id.example.com", "--auth-audience", "x"], "takes an https URL"],
  ];
  for (const [args, message] of refusals)
    expect(run(service.server, [...args, "--port", "0"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
});
