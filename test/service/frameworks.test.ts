// The server inside another program's web framework, and on web runtimes.
import { once } from "node:events";
import path from "node:path";
import { createAdaptorServer } from "@hono/node-server";
import express from "express";
import { Hono } from "hono";
import { beforeAll, describe, expect, test } from "vitest";
import { serveOn, WEB_RUNTIMES } from "../server/web-runtimes.js";
import { mockApi } from "../support/mock-api.js";
import { build, makeFolder, toolwright } from "../support/project.js";
import { forThisTest } from "../support/server.js";
import { dial, HANDSHAKE, STATELESS, textOf } from "../support/wire.js";
import { startIssuer } from "./issuer.js";
import { freePort } from "./programs.js";

const FILES = {
  "specs/all.yaml": `
server: { targets: [node, fetch], middleware: [../around.ts] }
config:
  issuer: { type: string, env: ISSUER, default: none }
  api: { type: string, env: API, default: none }
  secret?: { type: string, env: SECRET, secret: true }
credentials:
  api: { grant: token-exchange, tokenUrl: "{config.issuer}/token", clientId: mcp, clientSecret: "{config.secret}" }
tools:
  show: { description: Show., hints: [read-only], input: { mark?: { type: string, aliases: [sign] } } }
  ask: { description: Ask., hints: [read-only], http: { url: "{config.api}/users/{principal.id}", auth: api } }
`,
  "handlers/show.ts": "export default ({ mark = '' }, { principal }) => principal.id + mark;",
  "around.ts": 'export default async ({ name }, next) => (name === "show" ? `<${await next()}>` : next());',
};
let project, createServer;
beforeAll(async () => {
  project = await build(FILES);
  ({ createServer } = await import(path.join(project.dir, "generated/server.ts")));
});

const ping = (url, headers) =>
  new Request(url, {
    method: "POST",
    body: '{"jsonrpc":"2.0","id":1,"method":"ping"}',
    headers: { "content-type": "application/json", ...headers },
  });

const MOUNTS = {
  Hono: (server) => createAdaptorServer(new Hono().all("/api/mcp", (c) => server.fetch(c.req.raw))),
  "an Express route": (server) => express().all("/api/mcp", server.handleRequest),
  "an Express route behind its JSON parser": (server) =>
    express().use(express.json()).all("/api/mcp", server.handleRequest),
  "an Express mount": (server) => express().use("/api", server.handleRequest),
};

test.for(Object.keys(MOUNTS))("under a path of %s, a client finds the issuer, signs in and calls", async (name) => {
  const [issuer, port] = [await startIssuer(), await freePort()];
  const url = `http://127.0.0.1:${port}/api/mcp`;
  const server = createServer({ auth: { issuer: issuer.url, audience: url }, env: { MCP_LOG_LEVEL: "warn" } });
  const listener = MOUNTS[name](server).listen(port, "127.0.0.1");
  forThisTest({ close: () => (listener.close().closeAllConnections(), server.stop()) });
  await once(listener, "listening");

  const challenge = (await fetch(ping(url))).headers.get("www-authenticate");
  expect((await (await fetch(/resource_metadata="(.*?)"/.exec(challenge)[1])).json()).resource).toBe(url);
  const client = await issuer.signIn(url);
  expect(textOf(await client.callTool({ name: "show" }))).toBe("<desk>");

  const headers = await issuer.headersOf("dock", url);
  expect(textOf(await (await dial(url, { revision: HANDSHAKE, headers })).call("show"))).toBe("<dock>");
  expect((await fetch(ping(url, { ...headers, origin: "https://other.example.com" }))).status).toBe(403);
});

test("fetch is no loopback: it refuses all until it is told who may call", async () => {
  const statusWith = async (options, headers) =>
    (await createServer({ env: {}, ...options }).fetch(ping("http://127.0.0.1/mcp", headers))).status;
  expect(await statusWith({})).toBe(403);
  expect(await statusWith({ allowUnauthenticated: true })).toBe(200);
  expect(await statusWith({ token: "a-token" })).toBe(401);
  expect(await statusWith({ token: "a-token" }, { authorization: "Bearer a-token" })).toBe(200);
});

describe.for(WEB_RUNTIMES)("on %s", (runtime) => {
  test("a caller signs in, and an API is called as that caller", async () => {
    const [issuer, api] = [await startIssuer(), await mockApi()];
    const env = {
      MCP_AUTH_ISSUER: issuer.url,
      MCP_AUTH_AUDIENCE: "mcp",
      ISSUER: issuer.url,
      API: api.url,
      SECRET: "the secret/of:mcp",
      NO_PROXY: "*",
    };
    const server = await serveOn(runtime, project.dir, env);
    expect((await fetch(ping(server.url))).status).toBe(401);
    const headers = await issuer.sign({ sub: "a/b", aud: "mcp" });
    const wire = await dial(server.url, { revision: STATELESS, headers });
    expect(textOf(await wire.call("show", { sign: "!" }))).toBe("<a/b!>");
    expect(textOf(await wire.call("ask")), server.stderr).toBe("{}");
    expect(api.last.url).toBe("/users/a%2Fb");
    expect(api.last.headers.authorization).toMatch(/^Bearer eyJ/);
    expect(api.last.headers.authorization).not.toBe(headers.authorization);
  });

  test("with no way to know its callers, it refuses them", async () => {
    expect((await fetch(ping((await serveOn(runtime, project.dir, {})).url))).status).toBe(403);
  });
});

test.for([
  ["command: [git, status]", "", /a\.yaml:6:5.*bad-target/],
  ["isolate: true", "", /a\.yaml:6:5.*bad-target/],
  ["outputFile: true", "", /a\.yaml:6:5.*bad-target/],
  ["input: { file: { type: string, path: read } }", "", /a\.yaml:6:5.*bad-target/],
  ["title: A", 'import fs from "node:fs";\nconsole.log(fs.readdirSync("."));', /a\.ts:1:\d+.*bad-target/],
])("what cannot work there is a located error: %s %s", ([line, code, error]) => {
  const cwd = makeFolder({
    "specs/a.yaml": `server: { targets: [node, fetch] }\ntools:\n  a:\n    description: A.\n    hints: [read-only]\n    ${line}\n`,
    "handlers/a.ts": `${code}\nexport default () => "a";`,
  });
  expect(toolwright(["generate"], { cwd })).toMatchObject({ status: 1, stderr: expect.stringMatching(error) });
});
