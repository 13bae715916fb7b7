import { generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { describe, expect, test } from "vitest";
import { startProxy } from "../support/proxy.js";
import { run } from "../support/project.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, dial, errorCodeOf, STATELESS, textOf } from "../support/wire.js";
import { SCOPES, startIssuer } from "./issuer.js";
import { freePort } from "./programs.js";
import { handleIn, reach, useService, WITH_TASKS } from "./service.js";

const service = useService();
const GUARDED = ["--groups", "all"];

async function start(args = []) {
  const [issuer, port] = [await startIssuer(), await freePort()];
  const url = `http://127.0.0.1:${port}/mcp`;
  const flags = ["--port", String(port), "--auth-issuer", issuer.url, "--auth-audience", url, ...GUARDED, ...args];
  const server = forThisTest(await listen(service.server, "http", flags));
  const headersOf = (id, scope, resource = url) => issuer.headersOf(id, resource, scope);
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

  const client = await issuer.signIn(url);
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
    ...["%70ayroll/a", "payroll%2Fa", "x/../payroll/a"].map((rest) => [
      "resources/read",
      { uri: `service://files/${rest}` },
      "stock:read",
    ]),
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

describe("tokens of other issuers' shapes", () => {
  const PUBLIC = "https://mcp.example.com/mcp";
  async function startWith(flags) {
    const issuer = await startIssuer();
    const args = ["--auth-issuer", issuer.url, "--public-url", PUBLIC, ...GUARDED, ...flags];
    const { url } = forThisTest(await listen(service.server, "http", args));
    const headersWith = (claims) => issuer.sign({ sub: "ada", ...claims });
    const mayPurge = async (claims) =>
      (await (await dial(url, { headers: await headersWith(claims) })).toolNames()).includes("purge");
    return { url, mayPurge, statusOf: async (claims) => (await post(url, await headersWith(claims))).status };
  }

  test("an ID token is refused", async () => {
    const { statusOf } = await startWith(["--auth-audience", "app"]);
    expect(await statusOf({ aud: "app" })).toBe(200);
    for (const mark of [{ nonce: "n" }, { at_hash: "h" }, { token_use: "id" }, { typ: "ID" }, { tid: "t" }])
      expect(await statusOf({ aud: "app", ...mark }), JSON.stringify(mark)).toBe(401);
  });

  test("Entra", async () => {
    const flags = ["--auth-audience", "app", "--auth-scope-prefix", "api://app/", "--auth-scope-claims", "roles"];
    const { url, mayPurge } = await startWith(flags);
    expect(await (await fetch(new URL("/.well-known/oauth-protected-resource/mcp", url))).json()).toMatchObject({
      resource: PUBLIC,
      scopes_supported: ["api://app/stock:read", "api://app/stock:write"],
    });
    const entra = { aud: "app", azp: "client", tid: "tenant", ver: "2.0" };
    expect(await mayPurge({ ...entra, scp: SCOPES })).toBe(true);
    expect(await mayPurge({ ...entra, roles: SCOPES.split(" ") })).toBe(true);
    expect(await mayPurge({ ...entra, scp: "stock:read" })).toBe(false);
  });

  test("Cognito", async () => {
    const flags = ["--auth-audience", "client", "--auth-audience-claim", "client_id", "--auth-scope-prefix", "mcp/"];
    const { mayPurge, statusOf } = await startWith(flags);
    const cognito = { token_use: "access", client_id: "client", auth_time: 1, scope: "mcp/stock:read mcp/stock:write" };
    expect(await mayPurge(cognito)).toBe(true);
    expect(await statusOf({ ...cognito, client_id: "another" })).toBe(401);
  });
});

test("--public-docs opens /docs, and nothing else", async () => {
  const { url } = await start(["--public-docs"]);
  expect(await (await fetch(new URL("/docs/", url))).text()).toContain("purge");
  expect((await post(url)).status).toBe(401);
});

test("an issuer behind a proxy is reached through it", async () => {
  const issuer = await startIssuer();
  const proxy = await startProxy();
  const flags = ["--auth-issuer", issuer.url, "--auth-audience", "app", ...GUARDED];
  const { url } = forThisTest(await listen(service.server, "http", flags, { env: proxy.env }));
  expect((await post(url, await issuer.sign({ sub: "ada", aud: "app" }))).status).toBe(200);
  expect(proxy.hosts).toContain(new URL(issuer.url).host);
});
