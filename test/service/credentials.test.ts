import { setTimeout as sleep } from "node:timers/promises";
import { decodeJwt } from "jose";
import { beforeAll, expect, test } from "vitest";
import { mockApi, sendJson } from "../support/mock-api.js";
import { build, makeFolder, run, toolwright } from "../support/project.js";
import { startProxy } from "../support/proxy.js";
import { forThisTest, listen } from "../support/server.js";
import { connect, dial, errorCodeOf, STATELESS, textOf } from "../support/wire.js";
import { startIssuer } from "./issuer.js";

const SECRET = "the secret/of:mcp";
const API = "https://api.example.com";
const FILES = {
  "specs/all.yaml": `
config:
  issuer: { type: string, env: ISSUER }
  api: { type: string, env: API }
  secret: { type: string, env: SECRET, secret: true }
x-client: &client { tokenUrl: "{config.issuer}/token", clientId: mcp, clientSecret: "{config.secret}" }
credentials:
  own: { <<: *client, grant: client-credentials, resource: "${API}", scopes: [stock:read] }
  exchanged: { <<: *client, grant: token-exchange, audience: "${API}", scopes: [tickets] }
  delegated: { <<: *client, grant: on-behalf-of, scopes: [api://desk/.default] }
upstreams:
  peer: { url: "{config.api}", auth: exchanged }
tools:
  own: { description: Ask., hints: [read-only], http: { url: "{config.api}", auth: own } }
  exchanged: { description: Ask., hints: [read-only], http: { url: "{config.api}", auth: exchanged } }
  delegated: { description: Ask., hints: [read-only], http: { url: "{config.api}", auth: delegated } }
  forward: { description: Ask., hints: [read-only], upstream: peer/show }
  show: { description: Show., hints: [read-only] }
  forward-token: { description: Ask., hints: [read-only], upstream: peer/token-id }
  token-id: { description: Show., hints: [read-only] }
  leak: { description: Leak., hints: [read-only] }
`,
  "handlers/show.ts": "export default (_input, { principal }) => principal.id;",
  "handlers/token-id.ts": "export default (_input, { principal }) => principal.claims.jti;",
  "handlers/leak.ts": `export default async (_input, ctx) => {
    const token = await ctx.token("exchanged");
    ctx.log("error", token);
    throw new Error(token + JSON.stringify(ctx.principal));
  };`,
};
let project;
beforeAll(async () => void (project = await build(FILES)));

const claimsOf = ({ headers }) => decodeJwt(headers.authorization.replace("Bearer ", ""));

async function start({ seconds, env, startApi = () => mockApi() } = {}) {
  const issuer = await startIssuer({ seconds });
  const api = await startApi(issuer);
  const options = { env: { ISSUER: issuer.url, API: api.url, SECRET, no_proxy: "*", ...env } };
  const flags = ["--auth-issuer", issuer.url, "--auth-audience", "mcp"];
  const server = forThisTest(await listen(project.server, "http", flags, options));
  const as = async (sub) => {
    const headers = await issuer.sign({ sub, aud: "mcp", exp: Date.now() / 1000 + 600 });
    return dial(server.url, { revision: STATELESS, headers });
  };
  return { issuer, api, server, as, options };
}

test("each grant gets its token from the issuer, and the API never sees the caller's own", async () => {
  const { issuer, api, as } = await start();
  const wire = await as("ada");
  for (const name of ["own", "exchanged", "delegated"]) expect((await wire.call(name)).isError).toBeUndefined();
  expect(api.requests.map(claimsOf)).toMatchObject([
    { sub: "mcp", aud: API, scope: "stock:read" },
    { sub: "ada", aud: API, scope: "tickets" },
    { sub: "ada", scope: "api://desk/.default" },
  ]);
  const own = wire.headers.authorization.replace("Bearer ", "");
  expect(issuer.granted.slice(1)).toMatchObject([
    { subject_token: own, subject_token_type: "urn:ietf:params:oauth:token-type:access_token" },
    { assertion: own, requested_token_use: "on_behalf_of" },
  ]);
  expect(JSON.stringify(api.requests)).not.toContain(own);
});

test("a token is fetched once for each caller, however many calls want it, and again when it expires", async () => {
  const { issuer, api, as } = await start({ seconds: 4 });
  const wires = [await as("ada"), await as("bo")];
  await Promise.all(Array.from({ length: 20 }, (_, index) => wires[index % 2].call("exchanged")));
  expect(api.requests.filter((request) => claimsOf(request).sub === "ada")).toHaveLength(10);
  expect(issuer.granted).toHaveLength(2);
  await sleep(4000);
  await wires[0].call("exchanged");
  expect(issuer.granted).toHaveLength(3);
});

test("a token that the API refuses is replaced, once", async () => {
  const { issuer, api, as } = await start();
  const wire = await as("ada");
  await wire.call("own");
  const revoked = api.last.headers.authorization;
  api.answer = ({ headers }, response) => sendJson(response, {}, headers.authorization === revoked ? 401 : 200);
  await sleep(1100);
  expect((await wire.call("own")).isError).toBeUndefined();
  expect([issuer.granted.length, api.requests.length]).toEqual([2, 3]);
});

test("tokens are masked in results and the log, and a handler cannot find the caller's", async () => {
  const { api, as, server } = await start();
  api.answer = ({ headers }, response) => sendJson(response, headers);
  const [wire, barred] = [await as("ada"), await as("barred")];
  expect(textOf(await wire.call("exchanged"))).toContain("[secret]");
  await wire.call("leak");
  const refused = await barred.call("exchanged");
  expect([errorCodeOf(refused), textOf(refused)]).toEqual(["no-token", expect.stringContaining("No exchange for")]);
  await expect.poll(() => server.logged("credential.failed").length).toBe(1);
  expect(server.logged("call.failed")).toHaveLength(1);
  expect(JSON.stringify([wire.received, barred.received, server.stderr])).not.toContain("eyJ");
});

test("with no bearer token, an exchange fails and asks nobody", async () => {
  const { issuer, api, options } = await start();
  const wire = await connect(project.server, { ...options, args: ["--principal", '{"id":"ada"}'] });
  const result = await wire.call("exchanged");
  expect([errorCodeOf(result), textOf(result)]).toEqual(["no-token", expect.stringContaining("bearer token")]);
  expect([issuer.granted, api.requests]).toEqual([[], []]);
});

test("an upstream is called as each caller, through the proxy", async () => {
  const proxy = await startProxy();
  const startApi = async (issuer) => {
    const flags = ["--auth-issuer", issuer.url, "--auth-audience", API];
    return forThisTest(await listen(project.server, "http", flags, { env: { ISSUER: "x", API: "x", SECRET } }));
  };
  const { as, api } = await start({ startApi, env: proxy.env });
  for (const id of ["ada", "bo", "ada"]) expect(textOf(await (await as(id)).call("forward"))).toBe(id);
  expect(proxy.hosts).toContain(new URL(api.url).host);
});

test("two tokens of one caller each reach an upstream with their own calls", async () => {
  const startApi = async (issuer) => {
    const flags = ["--auth-issuer", issuer.url, "--auth-audience", API];
    return forThisTest(await listen(project.server, "http", flags, { env: { ISSUER: "x", API: "x", SECRET } }));
  };
  const { as } = await start({ startApi });
  const wires = [await as("ada"), await as("ada")];
  const seen = await Promise.all([0, 1, 0, 1].map(async (index) => textOf(await wires[index].call("forward-token"))));
  expect([seen[0] === seen[1], seen.slice(2)]).toEqual([false, seen.slice(0, 2)]);
});

test("a token that a cut has halved is masked too", async () => {
  const { api, as } = await start();
  api.answer = ({ headers }, response) => response.writeHead(500).end(" ".repeat(1900) + headers.authorization);
  expect(textOf(await (await as("ada")).call("own"))).toContain("Bearer [secret]");
});

test("import openapi signs in by an API's client-credentials flow", async () => {
  const [issuer, api] = [await startIssuer(), await mockApi()];
  const flows = { clientCredentials: { tokenUrl: `${issuer.url}/token`, scopes: {} } };
  const description = {
    openapi: "3.1.0",
    info: { title: "Stock", version: "1" },
    servers: [{ url: api.url }],
    components: { securitySchemes: { oauth: { type: "oauth2", flows } } },
    security: [{ oauth: [] }],
    paths: { "/bins": { get: { operationId: "bins", summary: "List the bins.", responses: {} } } },
  };
  const cwd = makeFolder({ "api.json": JSON.stringify(description) });
  for (const args of [["import", "openapi", "api.json"], ["generate"]])
    expect(toolwright(args, { cwd }).status).toBe(0);
  const help = run("dist/server.js", ["--help"], { cwd }).stdout;
  const [id, secret] = [/\w+_CLIENT_ID/, /\w+_CLIENT_SECRET/].map((name) => name.exec(help)[0]);
  const wire = await connect("dist/server.js", { cwd, env: { [id]: "mcp", [secret]: SECRET, no_proxy: "*" } });
  expect((await wire.call("bins")).isError).toBeUndefined();
  expect([issuer.granted.length, api.last.headers.authorization]).toEqual([1, expect.stringMatching(/^Bearer \S+/)]);
});
